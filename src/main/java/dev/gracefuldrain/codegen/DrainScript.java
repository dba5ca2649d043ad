package dev.gracefuldrain.codegen;

import dev.gracefuldrain.spec.DrainSpec;
import java.util.ArrayList;
import java.util.List;

/** The bash script that drains an instance. It holds only the step types that its spec uses. */
public final class DrainScript {
    private static final List<String> CORE = List.of(
            "shell.sh",
            "parameters.sh",
            "log.sh",
            "pids.sh",
            "clock.sh",
            "state.sh",
            "metadata.sh",
            "autoscaling.sh",
            "guard.sh",
            "heartbeat.sh",
            "steps.sh");

    private DrainScript() {}

    /** The script, with a placeholder for each of {@link DrainDocument}'s parameters. */
    public static String of(DrainSpec spec) {
        List<String> pieces = new ArrayList<>(CORE);
        spec.steps().forEach(step -> pieces.add(step.type() + ".sh"));
        if (!spec.after().isEmpty()) {
            pieces.add("after.sh");
        }
        pieces.addAll(List.of("probe.sh", "main.sh"));
        return ScriptPlan.of(spec) + ScriptPieces.join(pieces);
    }
}
