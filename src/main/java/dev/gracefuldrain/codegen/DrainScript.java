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

    /** Past this, the comments give way, so that the user's own lines keep their room in SSM's 64 KB. */
    private static final int LONGEST_WITH_COMMENTS = 50_000;

    private DrainScript() {}

    /** The script, with a placeholder for each of {@link DrainDocument}'s parameters. */
    public static String of(DrainSpec spec) {
        List<String> pieces = new ArrayList<>(CORE);
        spec.steps().forEach(step -> pieces.add(step.type() + ".sh"));
        if (!spec.after().isEmpty()) {
            pieces.add("after.sh");
        }
        pieces.addAll(List.of("probe.sh", "main.sh"));
        String code = ScriptPieces.join(pieces);
        return ScriptPlan.of(spec)
                + (code.length() > LONGEST_WITH_COMMENTS
                        ? code.replaceAll("(?m)^ *# (?!----|shellcheck).*\n", "")
                        : code);
    }
}
