package dev.gracefuldrain.script;

import dev.gracefuldrain.codegen.DrainScript;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.nio.file.Path;

/** Runs a test's own lines in place of the drain script's main, on an instance of their own. */
final class ScriptFunctions {
    private ScriptFunctions() {}

    static String outputOf(String lines, String argument) {
        String functions = DrainScript.of(DrainSpec.of(DrainStep.auto())).replace("\nmain\n", "\n");
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults())) {
            Path script = TextFiles.write(machine.folder().resolve("lines.sh"), functions + lines);
            return machine.run(Command.of("bash", script.toString(), argument)).orThrow();
        }
    }
}
