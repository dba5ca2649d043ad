package dev.gracefuldrain.spec;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class TimingTest {
    @Property(seed = "1")
    void noLimitOfAwsEverEndsADrainBeforeItsOwn(
            @ForAll @IntRange(min = 1, max = 35 * 3600) int timeout, @ForAll @IntRange(max = 12 * 3600) int after) {
        Timing timing = Timing.of(Duration.ofSeconds(timeout), Optional.empty(), Duration.ofSeconds(after));
        long heartbeat = timing.heartbeatTimeout().toSeconds();

        assertThat(heartbeat).isBetween(30L, 7200L);
        assertThat(timing.stepTimeout().toSeconds())
                .isGreaterThan(timeout + after + 25L)
                .isLessThan(Math.min(172_800, 100 * heartbeat));
        assertThat(timing.heartbeatInterval().toSeconds() * 4).isLessThan(heartbeat);
    }

    @Property(seed = "2")
    void aDurationReadsBackAsItIsShown(@ForAll @IntRange(max = 200_000) int seconds) {
        assertThat(Durations.parse("timeout", Durations.format(Duration.ofSeconds(seconds))))
                .hasSeconds(seconds);
    }
}
