package dev.gracefuldrain.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({"90s,PT1M30S", "1h30m,PT1H30M", "1d,PT24H", "1D 12h,PT36H", "7d30m,PT168H30M", "P1DT1S,PT24H1S"})
    void readsWhatPeopleWrite(String text, Duration meant) {
        assertThat(Durations.parse("timeout", text)).isEqualTo(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"d", "1h1d", "1d1d", "1.5d", "1d30", "99999999999999999999d"})
    void refusesTheRest(String text) {
        assertThatThrownBy(() -> Durations.parse("timeout", text)).isInstanceOf(InvalidValueException.class);
    }
}
