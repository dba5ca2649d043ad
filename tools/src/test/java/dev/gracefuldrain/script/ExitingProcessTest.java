package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.DrainScript;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.nio.file.Path;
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
        String functions = DrainScript.of(DrainSpec.of(DrainStep.auto())).replace("\nmain\n", "\n");
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults())) {
            Path script = TextFiles.write(machine.folder().resolve("reads.sh"), functions + EXIT_AFTER_ONE_READ);

            assertThat(machine.run(Command.of("bash", script.toString(), function))
                            .orThrow())
                    .isEqualToIgnoringNewLines("it ended");
        }
    }
}
