package dev.gracefuldrain.contract;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * One way for the script to end. Its last line is an {@link OutcomeLine}. SSM gives
 * the codes 137, 168, 169 and 194 meanings of its own, so none of those may be used.
 */
public record ScriptExit(String name, int code) {
    /** The script found its instance in service, and touched nothing. */
    public static final ScriptExit NOT_TERMINATING = new ScriptExit("not-terminating", 13);

    /** The script could not prove that its instance is going, and touched nothing. */
    public static final ScriptExit NO_WITNESS = new ScriptExit("no-witness", 14);

    public static final ScriptExit PROBE_PASSED = new ScriptExit("probe-passed", 0);
    public static final ScriptExit PROBE_FAILED = new ScriptExit("probe-failed", 16);
    public static final ScriptExit BAD_PARAMETERS = new ScriptExit("bad-parameters", 2);

    /** Returns the script's whole table: the outcomes that it can report, and then its other ends. */
    public static List<ScriptExit> all() {
        Stream<ScriptExit> outcomes = Arrays.stream(Outcome.values())
                .filter(outcome -> outcome.exitCode().isPresent())
                .map(outcome ->
                        new ScriptExit(outcome.toString(), outcome.exitCode().getAsInt()));
        return Stream.concat(
                        outcomes, Stream.of(NOT_TERMINATING, NO_WITNESS, PROBE_PASSED, PROBE_FAILED, BAD_PARAMETERS))
                .toList();
    }
}
