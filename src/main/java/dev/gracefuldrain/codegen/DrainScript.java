package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.ScriptExit;
import dev.gracefuldrain.spec.DrainSpec;
import java.util.ArrayList;
import java.util.List;

/**
 * The bash script that drains an instance, with a placeholder for each of {@link DrainDocument}'s parameters. Its head
 * is the environment's own. The rest is fixed, and holds only the step types that the spec uses.
 */
public final class DrainScript {
    private static final List<String> OWN =
            List.of("parameters.sh", "autoscaling.sh", "evidence.sh", "heartbeat.sh", "final.sh", "probe.sh");

    private DrainScript() {}

    /** Returns the script for a person to read. */
    public static String of(DrainSpec spec) {
        return head(spec) + fixedPart(spec).readable();
    }

    /** Returns the same script with its fixed part packed, which is how it fits an SSM document. */
    static String packed(DrainSpec spec) {
        return head(spec) + fixedPart(spec).packed();
    }

    private static String head(DrainSpec spec) {
        return ScriptPlan.of(DrainDocument.PURPOSE, spec, spec.steps(), ScriptExit.all())
                + ScriptPieces.join(List.of("placeholders.sh"));
    }

    private static FixedPart fixedPart(DrainSpec spec) {
        List<String> pieces = new ArrayList<>(OWN);
        spec.steps().stream().map(step -> step.type() + ".sh").distinct().forEach(pieces::add);
        // The auto step adds this one on an instance that has sqsd.
        if (pieces.contains("auto.sh")) {
            pieces.add("beanstalkWorker.sh");
        }
        if (!spec.after().isEmpty()) {
            pieces.add("after.sh");
        }
        return new FixedPart(pieces, "main.sh");
    }
}
