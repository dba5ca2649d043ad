package dev.gracefuldrain.rehearsal.result;

/** One line of a timeline. */
public record Moment(double seconds, Kind kind, String text) {
    public enum Kind {
        JOB_STARTED,
        SCALE_IN,
        DEPLOY,
        /** A deploy stops the application. */
        RESTART,
        HELD,
        /** Something that the dispatcher or SSM did with a command. */
        COMMAND,
        /** A line that the drain script printed. */
        SCRIPT,
        QUIET,
        JOB_OFFERED,
        HEARTBEAT,
        SWEEP,
        JOB_ENDED,
        RELEASED,
        POWERED_OFF,
        OUTCOME,
        /** What the rehearsal broke or changed on purpose. */
        FAULT,
        /** The local AWS's records were aged, in place of a real wait. */
        TIME_SKIPPED,
        PROBLEM
    }
}
