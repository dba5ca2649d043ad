package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The script that drains the background workers of an instance that stays, and brings them back. It is the drain's own
 * code with a journal of its changes, and without the parts that talk to Auto Scaling.
 */
public final class QuietScript {
    static final String PURPOSE =
            "Lets this instance's background workers finish their jobs, and brings them back later.";

    /** These steps drain nothing but requests, which an instance that stays goes on answering. */
    private static final Set<String> FOR_REQUESTS = Set.of("nginx", "port");

    private QuietScript() {}

    /** Returns the steps of this spec that may find a background worker. */
    public static List<DrainStep> stepsOf(DrainSpec spec) {
        return spec.steps().stream()
                .filter(step -> !FOR_REQUESTS.contains(step.type()))
                .toList();
    }

    /**
     * Returns the hook that runs before a deploy stops the workers. It exits with 0, or it would fail that deploy.
     *
     * @param wait the longest wait for their jobs, where the spec's timeout is not shorter
     * @param resumeAfter how long after the hook's end they come back by themselves, if the deploy never finishes
     */
    public static String beforeDeploy(DrainSpec spec, Duration wait, Duration resumeAfter) {
        String library = ScriptFile.sectionOf(
                ScriptFile.LIBRARY, ScriptProgram.STAY.library().orElseThrow().digits());
        return script(spec, List.of("predeploy", "" + wait.toSeconds(), "" + resumeAfter.toSeconds()), 0, library)
                .text();
    }

    /** Returns the hook that runs when a deploy has started the new code. It is the same for every spec. */
    public static String afterDeploy() {
        return ScriptProgram.file("drain/boot/postdeploy.sh");
    }

    /** Returns the script of the SSM document, with a placeholder for each parameter. */
    static ScriptFile of(DrainSpec spec, String libraryDocument) {
        return script(
                spec,
                List.of(ScriptFile.placeholder(QuietCommand.MODE), ScriptFile.placeholder(QuietCommand.UNTIL)),
                ScriptFile.STEP_FAILED,
                ScriptFile.sectionOf(ScriptFile.LIBRARY_DOCUMENT, libraryDocument));
    }

    private static ScriptFile script(DrainSpec spec, List<String> parameters, int failureCode, String library) {
        String settings = ScriptSettings.of(
                ScriptProgram.STAY, spec.withAfter(List.of(), Duration.ZERO), stepsOf(spec), QuietCommand.exits());
        return new ScriptFile(PURPOSE, ScriptProgram.STAY, settings, parameters, failureCode, library);
    }
}
