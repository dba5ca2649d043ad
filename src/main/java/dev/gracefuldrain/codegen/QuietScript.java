package dev.gracefuldrain.codegen;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The script that drains the background workers of an instance that stays, and brings them back. It is the drain's own
 * code with a journal of its changes, and without the parts that talk to Auto Scaling.
 */
public final class QuietScript {
    /** These steps drain nothing but requests, which an instance that stays goes on answering. */
    private static final Set<String> FOR_REQUESTS = Set.of("nginx", "port");

    /** A user's line cannot match, since its quotes and line ends are escaped. */
    private static final Pattern VERSION = Pattern.compile("(?m)^\"version\": \"[^\"]*\"");

    /** Linux reads no more of a script's first line. */
    private static final int LONGEST_SHEBANG = 256;

    private QuietScript() {}

    /** Returns the steps of this spec that may find a background worker. */
    public static List<DrainStep> stepsOf(DrainSpec spec) {
        return spec.steps().stream()
                .filter(step -> !FOR_REQUESTS.contains(step.type()))
                .toList();
    }

    /**
     * Returns the program that a deploy's first hook runs. It exits with 0, or it would fail that deploy. The two times
     * are those of {@link #hookBeforeDeploy}, for when it is run with no arguments.
     */
    public static String beforeDeploy(DrainSpec spec, Duration wait, Duration resumeAfter) {
        String library =
                ScriptFile.sectionOf(ScriptFile.LIBRARY, ScriptProgram.library().digits());
        return script(spec, List.of("predeploy", "" + wait.toSeconds(), "" + resumeAfter.toSeconds()), 0, library)
                .text();
    }

    /**
     * Returns the hook that runs before a deploy stops the workers.
     *
     * @param program the path from the hook's folder to the file of {@link #beforeDeploy}
     * @param wait the longest wait for their jobs, where the spec's timeout is not shorter
     * @param resumeAfter how long after the hook's end they come back by themselves, if the deploy never finishes
     */
    public static String hookBeforeDeploy(String program, Duration wait, Duration resumeAfter, boolean isCodeDeploy) {
        return hook("drain/boot/predeploy.sh")
                .replace("PROGRAM_PATH", program)
                .replace(
                        "HOOK_ARGUMENTS",
                        wait.toSeconds() + " " + resumeAfter.toSeconds() + (isCodeDeploy ? " codedeploy" : ""));
    }

    /** Returns the hook that runs when a deploy has started the new code. It is the same for every spec. */
    public static String afterDeploy() {
        return hook("drain/boot/postdeploy.sh");
    }

    /** Returns whether two texts of a hook, or of the program, would do the same in a deploy. */
    public static boolean behaveAlike(String one, String other) {
        return behaviourOf(one).equals(behaviourOf(other));
    }

    private static String behaviourOf(String text) {
        return VERSION.matcher(text.replace("\r\n", "\n")).replaceAll("");
    }

    /** Ends each line in a comment, so that a carriage return from a checkout on Windows does no harm. */
    private static String hook(String path) {
        List<String> lines = ScriptProgram.file(path).lines().toList();
        List<String> head = List.of(
                Strings.padEnd(lines.get(0), LONGEST_SHEBANG, ' ') + "#",
                lines.get(1),
                "# The spaces in line 1, and the # that ends each line, let this file run with CRLF line ends.",
                "# shellcheck disable=SC2096");
        return Stream.concat(
                        head.stream(), lines.stream().skip(2).map(line -> line.startsWith("#") ? line : line + " #"))
                .collect(joining("\n", "", "\n"));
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
        String settings =
                ScriptSettings.of(ScriptProgram.STAY, spec.withAfter(List.of(), Duration.ZERO), stepsOf(spec));
        return new ScriptFile(ScriptProgram.STAY, settings, parameters, failureCode, library);
    }
}
