package dev.gracefuldrain.contract;

/** The metrics that the dispatcher writes as log lines, and that the alarms and the dashboard read. */
public final class Metrics {
    public static final String NAMESPACE = "GracefulDrain";
    public static final String STACK_DIMENSION = "Stack";
    public static final String OUTCOME_DIMENSION = "Outcome";
    public static final String DRAINS = "Drains";
    public static final String DRAIN_SECONDS = "DrainSeconds";
    public static final String UNCLEAN_DRAINS = "UncleanDrains";
    public static final String HOOKS_REPAIRED = "HooksRepaired";
    public static final String DISPATCHER_ERRORS = "DispatcherErrors";
    public static final String SWEEPS = "Sweeps";

    private Metrics() {}
}
