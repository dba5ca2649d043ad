package dev.gracefuldrain.contract;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The parameters of the document that quiets an instance in service, and the ways in which its script ends. */
public final class QuietCommand {
    public static final String MODE = "Mode";
    public static final String UNTIL = "Until";
    public static final String QUIET_MODE = "quiet";
    public static final String RESUME_MODE = "resume";

    /** {@code status} looks back this far for an order that still holds. */
    public static final Duration LONGEST = Duration.ofDays(2);

    /** The workers have finished their jobs, and take no more. */
    public static final ScriptExit QUIET = new ScriptExit("quiet", 0);

    public static final ScriptExit RESUMED = new ScriptExit("resumed", 0);
    public static final ScriptExit NOT_QUIET = new ScriptExit("not-quiet", 0);

    /** Some work could not be brought back, so it was not touched. */
    public static final ScriptExit REFUSED = new ScriptExit("refused", 20);

    /** The instance is left to its drain. */
    public static final ScriptExit TERMINATING = new ScriptExit("terminating", 21);

    private QuietCommand() {}

    public static Map<String, List<String>> quietUntil(Instant until) {
        return Map.of(MODE, List.of(QUIET_MODE), UNTIL, List.of(Long.toString(until.getEpochSecond())));
    }

    public static Map<String, List<String>> resume() {
        return Map.of(MODE, List.of(RESUME_MODE));
    }

    /** Returns when a listed command's quiet ends, or nothing for a resume. */
    public static Optional<Instant> until(Map<String, List<String>> parameters) {
        return parameters.getOrDefault(UNTIL, List.of()).stream()
                .filter(text -> parameters.getOrDefault(MODE, List.of()).contains(QUIET_MODE))
                .filter(text -> text.matches("[0-9]{1,12}"))
                .map(text -> Instant.ofEpochSecond(Long.parseLong(text)))
                .findFirst();
    }

    /** Returns the script's whole table, which begins with the drain's. */
    public static List<ScriptExit> exits() {
        return Stream.concat(ScriptExit.all().stream(), Stream.of(QUIET, RESUMED, NOT_QUIET, REFUSED, TERMINATING))
                .toList();
    }
}
