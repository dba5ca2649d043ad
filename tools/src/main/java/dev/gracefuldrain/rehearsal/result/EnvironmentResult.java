package dev.gracefuldrain.rehearsal.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One environment's rehearsal.
 *
 * @param summary one sentence: why it was skipped, why it failed, or what happened
 * @param outcomes what the dispatcher recorded, one for each time that the instance was held
 * @param alarms the deployed alarms that this instance's metrics would raise
 * @param releaseSeconds from the end of the last job to the release; null unless the jobs finished first
 * @param notes how the rehearsal differs from the config
 * @param withoutDrain the same scale-in with no hook, if it was asked for, or the same deploy with no hooks
 */
public record EnvironmentResult(
        String key,
        Verdict verdict,
        String summary,
        List<String> outcomes,
        List<String> alarms,
        @Nullable Double releaseSeconds,
        List<Check> checks,
        List<JobSpan> jobs,
        List<Moment> timeline,
        List<String> notes,
        @Nullable EnvironmentResult withoutDrain) {
    public EnvironmentResult {
        outcomes = List.copyOf(outcomes);
        alarms = List.copyOf(alarms);
        checks = List.copyOf(checks);
        jobs = List.copyOf(jobs);
        timeline = List.copyOf(timeline);
        notes = List.copyOf(notes);
    }

    /** An environment that got no instance. */
    public static EnvironmentResult notRun(String key, Verdict verdict, String why) {
        return new EnvironmentResult(
                key, verdict, why, List.of(), List.of(), null, List.of(), List.of(), List.of(), List.of(), null);
    }

    public EnvironmentResult comparedWith(EnvironmentResult undrained) {
        return new EnvironmentResult(
                key, verdict, summary, outcomes, alarms, releaseSeconds, checks, jobs, timeline, notes, undrained);
    }
}
