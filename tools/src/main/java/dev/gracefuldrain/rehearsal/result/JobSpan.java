package dev.gracefuldrain.rehearsal.result;

import dev.gracefuldrain.rehearsal.workload.JobState;
import org.jspecify.annotations.Nullable;

/**
 * One job, as its own log shows it.
 *
 * @param inFlight true if it was running before the scale-in; false if it was offered during the drain
 * @param started null if it never ran
 * @param ended when it finished or was cut off
 */
public record JobSpan(
        String workload,
        boolean inFlight,
        JobState state,
        double offered,
        @Nullable Double started,
        @Nullable Double ended,
        int runs) {}
