package dev.gracefuldrain.codegen;

import dev.gracefuldrain.spec.DrainSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The bash script that drains an instance, with a placeholder for each of {@link DrainDocument}'s parameters. Its head
 * is the environment's own. The rest is fixed, and holds only the step types that the spec uses.
 */
public final class DrainScript {
    private static final List<String> CORE = List.of(
            "shell.sh",
            "parameters.sh",
            "log.sh",
            "pids.sh",
            "clock.sh",
            "state.sh",
            "takeover.sh",
            "outcome.sh",
            "metadata.sh",
            "autoscaling.sh",
            "evidence.sh",
            "heartbeat.sh",
            "table.sh",
            "catalog.sh",
            "steps.sh",
            "loop.sh",
            "probe.sh");

    /** A fleet has many environments, and few combinations of step types. */
    private static final Map<List<String>, String> PACKED = new ConcurrentHashMap<>();

    private DrainScript() {}

    /** Returns the script for a person to read. */
    public static String of(DrainSpec spec) {
        return head(spec) + fixedPart(pieces(spec));
    }

    /** Returns the same script with its fixed part packed, which is how it fits an SSM document. */
    static String packed(DrainSpec spec) {
        return head(spec) + "\npacked='"
                + PACKED.computeIfAbsent(pieces(spec), all -> ScriptPacker.pack(fixedPart(all))) + "'\n"
                + ScriptPieces.join(List.of("unpack.sh"));
    }

    private static String head(DrainSpec spec) {
        return ScriptPlan.of(spec) + ScriptPieces.join(List.of("placeholders.sh"));
    }

    private static List<String> pieces(DrainSpec spec) {
        List<String> pieces = new ArrayList<>(CORE);
        spec.steps().stream().map(step -> step.type() + ".sh").distinct().forEach(pieces::add);
        if (!spec.after().isEmpty()) {
            pieces.add("after.sh");
        }
        return pieces;
    }

    private static String fixedPart(List<String> pieces) {
        return ScriptPieces.join(pieces) + CatalogTable.TEXT + ScriptPieces.join(List.of("main.sh"));
    }
}
