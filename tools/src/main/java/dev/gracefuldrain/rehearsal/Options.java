package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.instance.Isolation;

/**
 * How to rehearse.
 *
 * @param parallel how many environments at once. Each takes an instance and, unless it is shared, a dispatcher's JVM
 * @param compare whether each environment is also scaled in without the drain
 */
public record Options(Scenario scenario, Isolation isolation, int parallel, boolean compare) {
    public static final int DEFAULT_PARALLEL = 4;

    public Options {
        // Without namespaces, one environment's drain would signal another's workers.
        parallel = isolation == Isolation.NONE ? 1 : parallel;
    }

    public static Options of(Scenario scenario) {
        return new Options(scenario, Isolation.NAMESPACES, DEFAULT_PARALLEL, false);
    }
}
