package dev.gracefuldrain.contract;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;

/** How a drain ended. The script's exit codes, the alarm, the dashboard and {@code status} all follow from this list. */
public enum Outcome {
    DRAINED(0, false, "No work is known to be left"),
    UNVERIFIED(
            19,
            false,
            "No work is known to be lost, but something was stopped that gave no sign of whether it had a job"),
    TIMED_OUT(10, true, "Work was left at the deadline"),
    STEP_FAILED(11, true, "A step or an `after` line failed"),
    NOTHING_FOUND(12, true, "A step that is not optional matched nothing"),
    CUT_SHORT(17, true, "A worker was killed or vanished, and nothing shows that it was idle"),
    UNCOVERED(18, true, "A queue worker that no step covers had a job, or could still take one"),
    UNREACHABLE(true, "The instance is alive, but SSM could not run the script on it"),
    GONE(false, "The instance was already dead or stopped"),
    SKIPPED(15, false, "The drain was skipped"),
    UNCONFIRMED(false, "The instance went before its command reported");

    private final OptionalInt exitCode;
    private final boolean alarms;
    private final String meaning;

    /** An outcome that the script can report. */
    Outcome(int exitCode, boolean alarms, String meaning) {
        this.exitCode = OptionalInt.of(exitCode);
        this.alarms = alarms;
        this.meaning = meaning;
    }

    /** An outcome that only the dispatcher can find. */
    Outcome(boolean alarms, String meaning) {
        this.exitCode = OptionalInt.empty();
        this.alarms = alarms;
        this.meaning = meaning;
    }

    /** Returns the outcome that a drain with this exit code reached. A script that died reached none. */
    public static Optional<Outcome> ofExitCode(int code) {
        return Arrays.stream(values())
                .filter(outcome -> outcome.exitCode.equals(OptionalInt.of(code)))
                .findFirst();
    }

    /** Returns the outcome that logs and metrics call by this name. */
    public static Optional<Outcome> named(String name) {
        return Arrays.stream(values())
                .filter(outcome -> outcome.toString().equals(name))
                .findFirst();
    }

    public OptionalInt exitCode() {
        return exitCode;
    }

    public boolean alarms() {
        return alarms;
    }

    /** Says whether the script completes the lifecycle action itself. After any other outcome the dispatcher does. */
    public boolean releasesItself() {
        return this == DRAINED || this == UNVERIFIED;
    }

    /** Returns a sentence with no full stop, to which the details of one drain can be added. */
    public String meaning() {
        return meaning;
    }

    /** Returns what a person should do about it, as sentences. Alerts and {@code status} say this. */
    public String nextStep() {
        return switch (this) {
            case DRAINED, GONE -> "Nothing to do.";
            case UNVERIFIED ->
                "If the program that it names takes jobs, make it finish them on its stop signal. If not, add it to `ignore`.";
            case TIMED_OUT -> "Run the unfinished jobs again. Then raise `timeout`, or fix the job that hangs.";
            case STEP_FAILED -> "Look for unfinished jobs. Then fix what the reason names, and run `doctor --probe`.";
            case NOTHING_FOUND ->
                "Look for unfinished jobs. Then run `doctor --probe`, and correct the step or make it `optional`.";
            case CUT_SHORT ->
                "Run that worker's job again. Then remove what ended it: a lack of memory, a signal with no handler, or its own stop timeout.";
            case UNCOVERED ->
                "Run that worker's jobs again. Then add the step or the `ignore` line that the reason gives.";
            case UNREACHABLE ->
                "Nothing was drained, so look for unfinished jobs. Then run `doctor`, which checks the agent and its role.";
            case SKIPPED -> "Nothing was waited for, so look for unfinished jobs.";
            case UNCONFIRMED -> "Read the script's log: it has most often drained, and gone before it could report.";
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
