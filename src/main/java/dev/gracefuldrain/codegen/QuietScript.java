package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The script that drains the background workers of an instance that stays, and brings them back. It is the drain's own
 * code with a journal of its changes, and without the parts that talk to Auto Scaling.
 */
public final class QuietScript {
    static final String PURPOSE =
            "Lets this instance's background workers finish their jobs, and brings them back later.";

    /** Users keep the hooks in their own repositories, which may be linted. */
    private static final String UNUSED_SETTINGS =
            "\n# shellcheck disable=SC2034 # Some settings are only for a scale-in.";

    /** These steps drain nothing but requests, which an instance that stays goes on answering. */
    private static final Set<String> FOR_REQUESTS = Set.of("nginx", "port");

    /** Its own file waits only for the jobs that a stopped sqsd has left running. */
    private static final String SQSD_STEP = "beanstalkWorker";

    private static final List<String> OWN = Stream.of(
                    "termination", "spared", "journal", "refusals", SQSD_STEP, "handover", "resume")
            .map(name -> "undo/" + name + ".sh")
            .toList();

    /** The document allows only words and digits in them. */
    private static final String PLACEHOLDERS = "'{{ " + QuietCommand.MODE + " }}' '{{ " + QuietCommand.UNTIL + " }}'";

    private QuietScript() {}

    /** Returns the steps of this spec that may find a background worker. */
    public static List<DrainStep> stepsOf(DrainSpec spec) {
        return spec.steps().stream()
                .filter(step -> !FOR_REQUESTS.contains(step.type()))
                .toList();
    }

    /**
     * Returns the hook that runs before a deploy stops the workers.
     *
     * @param wait the longest wait for their jobs, where the spec's timeout is not shorter
     * @param resumeAfter how long after the hook's end they come back by themselves, if the deploy never finishes
     */
    public static String beforeDeploy(DrainSpec spec, Duration wait, Duration resumeAfter) {
        return head(spec, "predeploy " + wait.toSeconds() + " " + resumeAfter.toSeconds())
                + fixedPart(spec).readable();
    }

    /** Returns the hook that runs when a deploy has started the new code. It is the same for every spec. */
    public static String afterDeploy() {
        return ScriptPieces.text("undo/postdeploy.sh");
    }

    /** Returns the script of the SSM document for a person to read, with a placeholder for each parameter. */
    public static String of(DrainSpec spec) {
        return head(spec, PLACEHOLDERS) + fixedPart(spec).readable();
    }

    /** Returns the same script with its fixed part packed. */
    static String packed(DrainSpec spec) {
        return head(spec, PLACEHOLDERS) + fixedPart(spec).packed();
    }

    private static String head(DrainSpec spec, String arguments) {
        return ScriptPlan.of(
                        PURPOSE + UNUSED_SETTINGS,
                        spec.withAfter(List.of(), Duration.ZERO),
                        stepsOf(spec),
                        QuietCommand.exits())
                + "\n# The timer runs a copy of this script with other arguments.\n(($#)) || set -- " + arguments
                + "\n";
    }

    private static FixedPart fixedPart(DrainSpec spec) {
        Stream<String> steps = stepsOf(spec).stream()
                .map(DrainStep::type)
                .filter(type -> !type.equals(SQSD_STEP))
                .map(type -> type + ".sh");
        return new FixedPart(Stream.concat(steps, OWN.stream()).distinct().toList(), "undo/main.sh");
    }
}
