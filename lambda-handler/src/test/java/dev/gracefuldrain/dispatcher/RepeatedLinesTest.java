package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.contract.LoggedOutcome;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Which outcome lines of one instance count as one termination. */
class RepeatedLinesTest {
    @Test
    void aSpotDrainThatComesJustAfterTheReleaseIsTheSameTermination() {
        assertThat(shown(line(0, "drained", "first"), line(56, "drained", "spot")))
                .hasSize(1);
    }

    @Test
    void anInstanceThatWasFoundDeadDoesNotGoAgain() {
        assertThat(shown(line(0, "gone", ""), line(363, "gone", ""), line(363, "unconfirmed", "late")))
                .hasSize(1);
        assertThat(shown(line(363, "unconfirmed", "late"), line(0, "gone", ""))).hasSize(1);
    }

    @Test
    void anInstanceThatWentBackIntoServiceHasATerminationForEachHold() {
        assertThat(shown(line(0, "drained", "first"), line(300, "drained", "second")))
                .hasSize(2);
        assertThat(shown(line(0, "unconfirmed", "first"), line(300, "gone", "")))
                .hasSize(2);
    }

    private static List<LoggedOutcome> shown(LoggedOutcome... lines) {
        return LoggedOutcome.oneForEachTermination(List.of(lines));
    }

    private static LoggedOutcome line(long beganAtSecond, String outcome, String command) {
        Instant began = Instant.EPOCH.plusSeconds(beganAtSecond);
        return new LoggedOutcome(
                began.plusSeconds(5),
                "shop",
                "i-0",
                outcome,
                Optional.of(began),
                5,
                "",
                Optional.of(command).filter(id -> !id.isEmpty()),
                false);
    }
}
