package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Faults on the instance. */
final class InstanceFaults {
    private InstanceFaults() {}

    static void instanceGone(Stage stage) {
        stage.launch();
        stage.fault("the instance is terminated through EC2, which no hook can hold");
        stage.instance().crash();
        stage.leave("Auto Scaling notices, and runs its hooks for the dead instance", stage.group()::terminate);
        Plays.isReleasedAs(stage, "gone");
        stage.judge().conclude("the dead instance was released at once, with no alarm");
    }

    static void scriptKilled(Stage stage) {
        stage.launch();
        stage.scaleIn();
        stage.awaitQuiet();
        stage.fault("the drain script is killed with SIGKILL");
        stage.agent().killCommands();
        stage.keepSweeping();
        stage.awaitWhileHeld("a second command to start", () -> stage.commandsStarted() >= 2);
        Plays.drainsCleanly(stage);
        stage.judge().nothingWasSignalledTwice();
        stage.judge()
                .check(
                        deadlines(stage).size() == 1,
                        "the second command kept the first one's deadline",
                        "the deadline moved: " + deadlines(stage));
        stage.judge().conclude("a second command took the drain over, and finished it");
    }

    static void noPermission(Stage stage) {
        stage.launch();
        stage.witness().expectInstanceToBeDenied();
        // A fault and not a policy, since other environments may share the role.
        stage.aws().faults().add(Fault.deny("*").from(stage.instance().id()));
        stage.fault("the instance may not call Auto Scaling");
        stage.scaleIn();
        stage.awaitQuiet();
        Duration heartbeatTimeout = stage.spec().timing().heartbeatTimeout();
        Duration leap = Duration.ofMinutes(Math.max(1, heartbeatTimeout.toSeconds() * 2 / 3 / 60));
        Duration held = Duration.ZERO;
        while (held.compareTo(heartbeatTimeout) <= 0 && stage.termination().isHeld()) {
            stage.skip(leap);
            held = held.plus(leap);
        }
        Release release = Plays.drainsCleanly(stage);
        stage.judge().releasedBy(release, stage.names().function(), "the dispatcher");
        stage.judge()
                .conclude("the dispatcher's heartbeats held the instance past the hook's "
                        + Durations.format(heartbeatTimeout) + ", until its work was done");
    }

    static void stuckJob(Stage stage) {
        stage.launch();
        if (stage.jobs().inFlight().isEmpty()) {
            throw Stop.skipped("none of its steps waits for a job that the rehearsal can start");
        }
        stage.fault("the jobs will never end");
        stage.keepSweeping();
        stage.scaleIn();
        Release release = Plays.isReleasedAs(stage, "timed-out");
        Instant deadline = deadlines(stage).stream().findFirst().orElse(Instant.MAX);
        stage.judge()
                .check(
                        !release.at().isBefore(deadline),
                        "the instance was held until its deadline",
                        "the instance was released before its deadline");
        for (Jobs.Given each : stage.jobs().inFlight()) {
            if (each.workload().name().equals("Sidekiq")) {
                JobState state = each.job().state();
                stage.judge()
                        .check(
                                state == JobState.REQUEUED,
                                "Sidekiq put its job back on the queue",
                                "Sidekiq's job was " + Judge.word(state));
            }
        }
        stage.judge().conclude("the instance was released at its deadline, after the last call, with an alarm");
    }

    private static List<Instant> deadlines(Stage stage) {
        return stage.agent().invocations().stream()
                .flatMap(each -> each.parameters().getOrDefault("Deadline", List.of()).stream())
                .map(seconds -> Instant.ofEpochSecond(Long.parseLong(seconds)))
                .distinct()
                .toList();
    }
}
