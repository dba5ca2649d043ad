package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.workload.AutoWorkloads;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.AutoStep;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * An environment to rehearse.
 *
 * @param spec the one that its deployed document was made from
 * @param notes how that differs from the user's config
 */
public record RehearsedEnvironment(String key, DrainSpec spec, List<String> notes) {
    /** Leaves a busy machine time to start the script and see a job through. */
    private static final Duration SHORTEST_TIMEOUT = Duration.ofMinutes(2);

    private static final Duration STUCK_JOB_TIMEOUT = Duration.ofSeconds(4);

    public RehearsedEnvironment {
        notes = List.copyOf(notes);
    }

    public RehearsedEnvironment(String key, DrainSpec spec) {
        this(key, spec, List.of());
    }

    /** This environment as it has to be deployed for a scenario. Each change adds a note. */
    public RehearsedEnvironment adaptedTo(Scenario scenario, boolean runCommands) {
        if (scenario == Scenario.WITHOUT_DRAIN) {
            return runCommands
                    ? this
                    : new RehearsedEnvironment(key, withStandIns().spec(), notes);
        }
        RehearsedEnvironment adapted = runCommands ? this : withStandIns();
        if (spec.steps().stream().anyMatch(AutoStep.class::isInstance)) {
            adapted = adapted.noting(AutoWorkloads.note(spec));
        }
        if (adapted.runsUsersLines()) {
            adapted = adapted.noting("your command steps run as written, so the rehearsal gives them no job");
        }
        Duration timeout = spec.timing().timeout();
        if (scenario == Scenario.STUCK_JOB && timeout.compareTo(STUCK_JOB_TIMEOUT) > 0) {
            adapted = adapted.withTimeout(STUCK_JOB_TIMEOUT, "so that you need not wait for it");
        } else if (scenario != Scenario.STUCK_JOB && timeout.compareTo(SHORTEST_TIMEOUT) < 0) {
            adapted = adapted.withTimeout(SHORTEST_TIMEOUT, "so that a slow machine does not run into it");
        }
        if (scenario == Scenario.SPOT && !spec.drainOnSpotInterruption()) {
            DrainSpec now = adapted.spec();
            adapted = adapted.with(
                    new DrainSpec(now.steps(), now.after(), now.timing(), now.result(), true, now.ignore()),
                    "drainOnSpotInterruption is on here but OFF in your config: as deployed, a spot warning drains nothing");
        }
        return adapted;
    }

    public RehearsedEnvironment noting(String note) {
        return with(spec, note);
    }

    /** Either the user's lines run with no job, or stand-ins drain a job in their place. Neither shows that they work. */
    boolean hasOnlyCommands() {
        return spec.steps().stream().allMatch(CommandStep.class::isInstance);
    }

    /** The steps that get a workload. A user's own lines know nothing of a stand-in, so they run against none. */
    List<DrainStep> stepsWithWorkloads() {
        return AutoWorkloads.inPlaceOfAuto(spec).stream()
                .filter(step -> !(step instanceof CommandStep && runsUsersLines()))
                .toList();
    }

    private boolean runsUsersLines() {
        return !Workloads.standInSteps(spec.steps()).equals(spec.steps());
    }

    private RehearsedEnvironment withStandIns() {
        List<String> after = Collections.nCopies(spec.after().size(), "echo stand-in for your line");
        DrainSpec other = spec.withSteps(Workloads.standInSteps(spec.steps()))
                .withAfter(after, spec.timing().afterTimeout());
        return other.equals(spec)
                ? this
                : with(other, "stand-ins replace your command and after lines; --run-commands runs yours");
    }

    private RehearsedEnvironment withTimeout(Duration timeout, String why) {
        Timing old = spec.timing();
        return with(
                spec.withTiming(new Timing(timeout, old.heartbeatTimeout(), old.afterTimeout())),
                "timeout is " + Durations.format(timeout) + " here, not " + Durations.format(old.timeout()) + ", "
                        + why);
    }

    private RehearsedEnvironment with(DrainSpec other, String note) {
        return new RehearsedEnvironment(
                key, other, Stream.concat(notes.stream(), Stream.of(note)).toList());
    }
}
