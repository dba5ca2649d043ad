package dev.gracefuldrain.rehearsal;

import com.google.common.base.Suppliers;
import dev.gracefuldrain.codegen.DrainScript;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Asks the script itself whether this machine has a Python for it. With no parameters it does nothing else. */
final class UsablePython {
    private static final String LACKS_IT = "has no usable Python";

    private final Supplier<String> answer;

    UsablePython(InstanceOptions options) {
        answer = Suppliers.memoize(() -> {
            try (LocalInstance machine = LocalInstance.start(options)) {
                Path script = TextFiles.write(
                        machine.folder().resolve("script"),
                        DrainScript.of(DrainSpec.of(DrainStep.auto())).text());
                return machine.run(Command.of("bash", script.toString())).stdout();
            }
        });
    }

    void require() {
        if (answer.get().contains(LACKS_IT)) {
            throw ScenarioStopped.skipped(
                    "this machine " + LACKS_IT + ";" + answer.get().strip().replaceFirst(".*;", ""));
        }
    }
}
