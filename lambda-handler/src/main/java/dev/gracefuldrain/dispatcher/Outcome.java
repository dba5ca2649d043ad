package dev.gracefuldrain.dispatcher;

/** How a drain ended. */
enum Outcome {
    DRAINED("drained", false),
    TIMED_OUT("timed-out", true),
    STEP_FAILED("step-failed", true),
    NOTHING_FOUND("nothing-found", true),
    UNREACHABLE("unreachable", true),
    GONE("gone", false),
    SKIPPED("skipped", false),
    UNCONFIRMED("unconfirmed", false);

    private final String label;
    private final boolean alarms;

    Outcome(String label, boolean alarms) {
        this.label = label;
        this.alarms = alarms;
    }

    boolean alarms() {
        return alarms;
    }

    @Override
    public String toString() {
        return label;
    }
}
