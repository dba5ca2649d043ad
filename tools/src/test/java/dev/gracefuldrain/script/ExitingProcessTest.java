package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process may exit between two reads of one of its files. No real drain can be timed to that, so read is wrapped. */
class ExitingProcessTest {
    private static final String EXIT_AFTER_ONE_READ = """
            sleep 1h 2h 3h & victim=$!
            until [[ $(</proc/$victim/comm) == sleep ]]; do :; done
            read() {
              builtin read "$@"
              local status=$?
              { kill -s KILL "$victim" && wait "$victim"; } 2>/dev/null
              ((++reads < 20)) || { echo 'it never stops reading'; exit; }
              return "$status"
            }
            $1 "$victim" PATH
            echo 'it ended'
            """;

    @ParameterizedTest
    @ValueSource(strings = {"read_command", "read_variable", "has_pending_signal"})
    void readingEndsWhenTheProcessHasGone(String function) {
        assertThat(ScriptFunctions.outputOf(EXIT_AFTER_ONE_READ, function)).isEqualToIgnoringNewLines("it ended");
    }
}
