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
        String functions = DrainScript.of(DrainSpec.of(DrainStep.auto())).replace("\nmain\n", "\n");
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults())) {
            Path script = TextFiles.write(machine.folder().resolve("pace.sh"), functions + SETTLE);

            assertThat(machine.run(Command.of("bash", script.toString(), nanoseconds))
                            .orThrow())
                    .isEqualToIgnoringNewLines(pauseMillis);
        }
    }
}
