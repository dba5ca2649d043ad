package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.spec.DrainSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Waits during a scenario. Meanwhile it keeps the timeline and the schedule going, and stops at the first problem. */
final class Waiter {
    /** Only a fault takes this long, even on a loaded machine. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(90);

    private final RehearsedInstance instance;
    private final Jobs jobs;
    private final EventRecorder recorder;
    private final Timeline timeline;
    private final Schedule schedule;
    private final Duration limit;

    Waiter(
            RehearsedInstance instance,
            Jobs jobs,
            EventRecorder recorder,
            Timeline timeline,
            Schedule schedule,
            DrainSpec spec) {
        this.instance = instance;
        this.jobs = jobs;
        this.recorder = recorder;
        this.timeline = timeline;
        this.schedule = schedule;
        limit = LONGEST_WAIT.plus(spec.timing().afterTimeout());
    }

    void until(String what, BooleanSupplier condition) {
        Instant giveUp = Instant.now().plus(limit);
        Await.until(() -> what, Duration.ofDays(1), () -> {
            jobs.recordEnds();
            timeline.show();
            stopOnProblem();
            schedule.fireIfDue();
            if (Instant.now().isAfter(giveUp)) {
                throw ScenarioStopped.failed("gave up waiting for " + what + lastScriptLine());
            }
            boolean done = condition.getAsBoolean();
            stopOnProblem();
            return done;
        });
    }

    /** Like {@link #until}, and fails if the instance is released with a job unfinished. */
    void whileHeld(String what, BooleanSupplier condition) {
        until(what, () -> {
            instance.release().filter(this::cutsAJobShort).ifPresent(release -> {
                throw ScenarioStopped.failed(
                        "the instance was released with a job still running: " + reasonFor(release));
            });
            return condition.getAsBoolean();
        });
    }

    /** Waits for the release, and for the instance to shut down or enter its warm pool. */
    Release forRelease() {
        until("the instance to be released", () -> instance.release().isPresent());
        Release release = instance.release().orElseThrow();
        if (release.cause() == Release.Cause.HEARTBEAT_TIMEOUT) {
            throw ScenarioStopped.failed("the instance was let go because " + reasonFor(release));
        }
        until("the instance to shut down", instance.termination().finished()::isDone);
        schedule.stop();
        return release;
    }

    private boolean cutsAJobShort(Release release) {
        return !jobs.inFlight().isEmpty()
                && jobs.lastEnd().filter(end -> end.isBefore(release.at())).isEmpty();
    }

    private void stopOnProblem() {
        recorder.problem().ifPresent(problem -> {
            throw ScenarioStopped.failed(problem);
        });
    }

    private String reasonFor(Release release) {
        return switch (release.cause()) {
            case NO_HOOK -> "its group has no lifecycle hook";
            case HEARTBEAT_TIMEOUT ->
                "the hook's heartbeatTimeout ran out between two heartbeats: raise it, or remove it";
            default ->
                recorder.outcomes().stream()
                                .map(outcome -> outcome.name() + ". " + outcome.reason())
                                .findFirst()
                                .orElse("its lifecycle action was ended")
                        + lastScriptLine();
        };
    }

    private String lastScriptLine() {
        List<String> lines = recorder.scriptLines();
        return lines.isEmpty() ? "" : " (the script's last line: " + lines.get(lines.size() - 1) + ")";
    }
}
