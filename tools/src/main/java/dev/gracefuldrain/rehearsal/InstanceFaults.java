package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Faults on the instance. */
final class InstanceFaults {
    private InstanceFaults() {}

    static void instanceGone(ScenarioRunner runner) {
        runner.launch();
        runner.fault("the instance is terminated through EC2, which no hook can hold");
        runner.instance().crash();
        runner.leave("Auto Scaling notices, and runs its hooks for the dead instance", runner.group()::terminate);
        Scenarios.isReleasedAs(runner, "gone");
        runner.checks().conclude("the dead instance was released at once, with no alarm");
    }

    static void scriptKilled(ScenarioRunner runner) {
        runner.launch();
        runner.scaleIn();
        runner.awaitQuiet();
        runner.fault("the drain script is killed with SIGKILL");
        runner.agent().killCommands();
        runner.keepSweeping();
        runner.waiter().whileHeld("a second command to start", () -> runner.commandsStarted() >= 2);
        Scenarios.drainsCleanly(runner);
        runner.checks().nothingWasSignalledTwice();
        runner.checks()
                .check(
                        deadlines(runner).size() == 1,
                        "the second command kept the first one's deadline",
                        "the deadline moved: " + deadlines(runner));
        runner.checks().conclude("a second command took the drain over, and finished it");
    }

    static void noPermission(ScenarioRunner runner) {
        runner.launch();
        runner.recorder().expectInstanceToBeDenied();
        // A fault and not a policy, since other environments may share the role.
        runner.aws().faults().add(Fault.deny("*").from(runner.instance().id()));
        runner.fault("the instance may not call Auto Scaling");
        runner.scaleIn();
        runner.awaitQuiet();
        Duration heartbeatTimeout = runner.spec().timing().heartbeatTimeout();
        Duration leap = Duration.ofMinutes(Math.max(1, heartbeatTimeout.toSeconds() * 2 / 3 / 60));
        Duration held = Duration.ZERO;
        while (held.compareTo(heartbeatTimeout) <= 0 && runner.termination().isHeld()) {
            runner.skip(leap);
            held = held.plus(leap);
        }
        Release release = Scenarios.drainsCleanly(runner);
        runner.checks().releasedBy(release, runner.names().function(), "the dispatcher");
        runner.checks()
                .conclude("the dispatcher's heartbeats held the instance past the hook's "
                        + Durations.format(heartbeatTimeout) + ", until its work was done");
    }

    static void stuckJob(ScenarioRunner runner) {
        runner.launch();
        if (runner.jobs().inFlight().isEmpty()) {
            throw ScenarioStopped.skipped("none of its steps waits for a job that the rehearsal can start");
        }
        runner.fault("the jobs will never end");
        runner.keepSweeping();
        runner.scaleIn();
        Release release = Scenarios.isReleasedAs(runner, "timed-out");
        Instant deadline = deadlines(runner).stream().findFirst().orElse(Instant.MAX);
        runner.checks()
                .check(
                        !release.at().isBefore(deadline),
                        "the instance was held until its deadline",
                        "the instance was released before its deadline");
        for (Jobs.Given each : runner.jobs().inFlight()) {
            if (each.workload().name().equals("Sidekiq")) {
                JobState state = each.job().state();
                runner.checks()
                        .check(
                                state == JobState.REQUEUED,
                                "Sidekiq put its job back on the queue",
                                "Sidekiq's job was " + ScenarioChecks.word(state));
            }
        }
        runner.checks().conclude("the instance was released at its deadline, after the last call, with an alarm");
    }

    static void workerKilled(ScenarioRunner runner) {
        runner.launch();
        Jobs.Given victim = runner.jobs().inFlight().stream()
                .filter(each -> leavesEvidenceOfAKill(each.workload()))
                .findFirst()
                .orElseThrow(() -> ScenarioStopped.skipped(
                        "it has no Sidekiq or systemd worker, and the kill of another can look like a clean exit"));
        String name = victim.workload().name();
        runner.scaleIn();
        runner.awaitQuiet();
        runner.finishJobs(runner.jobs().inFlight().stream()
                .filter(each -> !each.equals(victim))
                .toList());
        runner.linger();
        runner.fault(name + " is killed with SIGKILL in the middle of its job, as when memory runs out");
        victim.workload().kill();
        Scenarios.isReleasedAs(runner, "cut-short");
        JobState state = victim.job().state();
        runner.checks()
                .check(
                        state == JobState.LOST,
                        "the " + name + " job was lost, so the alarm is a true one",
                        "the " + name + " job was " + ScenarioChecks.word(state) + ", so the alarm is a false one");
        runner.checks().conclude("the killed worker's job was reported as cut short, with an alarm");
    }

    /** Sidekiq never exits when it is quieted, and systemd records how its service ended. */
    private static boolean leavesEvidenceOfAKill(Workload workload) {
        return workload.refusesNewWork()
                && (workload.name().equals("Sidekiq") || workload.name().startsWith("unit "));
    }

    private static List<Instant> deadlines(ScenarioRunner runner) {
        return runner.agent().invocations().stream()
                .flatMap(each -> each.parameters().getOrDefault("Deadline", List.of()).stream())
                .map(seconds -> Instant.ofEpochSecond(Long.parseLong(seconds)))
                .distinct()
                .toList();
    }
}
