package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.autoscaling.WarmPool;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Ways of leaving a group other than a plain scale-in. */
final class GroupFaults {
    private static final Duration SPOT_NOTICE = Duration.ofMinutes(2);

    private GroupFaults() {}

    static void rebuild(ScenarioRunner runner) {
        Group old = runner.group();
        String environment = old.tags().get("elasticbeanstalk:environment-name");
        if (environment == null) {
            throw ScenarioStopped.skipped("only a Beanstalk environment is rebuilt");
        }
        Optional<Hook> deployed = old.hook(runner.names().hook());
        Group successor = runner.aws()
                .autoScaling()
                .createGroup(ExistingGroup.beanstalk(environment, 99).name(), old.tags());
        runner.aws().autoScaling().deleteGroup(old.name());
        runner.moveTo(successor);
        runner.launch();
        runner.fault(
                "Beanstalk has rebuilt the environment, and its new group " + successor.name() + " came with no hook");
        runner.sweep();
        Optional<Hook> hook = successor.hook(runner.names().hook());
        if (hook.isEmpty() || !hook.equals(deployed)) {
            throw ScenarioStopped.failed(
                    hook.isEmpty()
                            ? "the sweep did not attach the hook to the new group"
                            : "the new hook differs: " + hook.get());
        }
        runner.checks().conclude("one sweep attached the hook to the new group, whose instance then drained");
        runner.scaleIn();
        runner.awaitQuiet();
        Release release = Scenarios.drainsCleanly(runner);
        runner.checks().releasedBy(release, runner.instance().id(), "the script");
    }

    static void spot(ScenarioRunner runner) {
        runner.launch();
        Instant taken = Instant.now().plus(SPOT_NOTICE);
        runner.fault("EC2 warns that it will take this spot instance in two minutes");
        runner.instance().warnOfSpotInterruption(taken);
        runner.awaitQuiet();
        runner.linger();
        runner.leave("Auto Scaling runs its hooks for the warned instance", runner.group()::terminate);
        runner.waiter()
                .whileHeld(
                        "the hook's command to join the drain",
                        () -> runner.commandsStarted() >= 2
                                || !runner.termination().isHeld());
        Release release = Scenarios.drainsCleanly(runner);
        runner.checks().nothingWasSignalledTwice();
        runner.checks()
                .check(
                        release.at().isBefore(taken),
                        "it all fitted into the two minutes",
                        "EC2 would have taken the instance first");
        runner.checks().conclude("the drain began at the warning, and the lifecycle event joined it");
    }

    static void warmPool(ScenarioRunner runner) {
        runner.launch();
        runner.group().setWarmPool(new WarmPool("Running", true));
        runner.fault("the group returns instances to a Running warm pool");
        runner.scaleIn();
        Scenarios.isReleasedAs(runner, "skipped");
        runner.checks().nothingWasTouched();

        runner.group().putInService(runner.instance());
        runner.group().setWarmPool(new WarmPool("Stopped", true));
        runner.fault("the instance is back in service, and the pool is now a Stopped one");
        drainIntoPool(runner);

        runner.fault("the instance starts from the pool, and is used again");
        runner.reboot();
        drainIntoPool(runner);

        runner.leave("the pool shrinks, and terminates the stopped instance", runner.group()::terminate);
        Scenarios.isReleasedAs(runner, "gone");
        runner.checks()
                .conclude(
                        "it went untouched into a Running pool, drained twice into a Stopped one, and left that at once");
    }

    private static void drainIntoPool(ScenarioRunner runner) {
        runner.scaleIn();
        runner.awaitQuiet();
        Scenarios.drainsCleanly(runner);
    }
}
