package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollPaceTest {
    private static final String SETTLE = """
            for _ in {1..10}; do pace_exit_polls "$1"; done
            echo "$exit_poll_ms"
            """;

    /** A cost of 0 is a kernel that does not count CPU time. */
    @ParameterizedTest
    @CsvSource({"1000, 5", "200000, 20", "9000000000, 25", "0, 15"})
    void thePauseFollowsWhatAPollCostsWithinItsBounds(String nanoseconds, String pauseMillis) {
        assertThat(ScriptFunctions.outputOf(SETTLE, nanoseconds)).isEqualToIgnoringNewLines(pauseMillis);
    }
}
