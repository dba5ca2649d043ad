package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.spec.DrainSpec;
import java.util.List;
import java.util.stream.Stream;

/** The script that drains an instance, with a placeholder for each of {@link DrainDocument}'s parameters. */
public final class DrainScript {
    private static final List<String> PLACEHOLDERS = Stream.of(
                    CommandParameters.GROUP,
                    CommandParameters.GROUP_BASE64,
                    CommandParameters.HOOK,
                    CommandParameters.MODE,
                    CommandParameters.DEADLINE)
            .map(ScriptFile::placeholder)
            .toList();

    private DrainScript() {}

    public static ScriptFile of(DrainSpec spec) {
        String settings = ScriptSettings.of(ScriptProgram.TERMINATE, spec, spec.steps());
        return new ScriptFile(ScriptProgram.TERMINATE, settings, PLACEHOLDERS, ScriptFile.STEP_FAILED, "");
    }
}
