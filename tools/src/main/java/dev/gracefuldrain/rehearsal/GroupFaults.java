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

    static void rebuild(Stage stage) {
        Group old = stage.group();
        String environment = old.tags().get("elasticbeanstalk:environment-name");
        if (environment == null) {
            throw Stop.skipped("only a Beanstalk environment is rebuilt");
        }
        Optional<Hook> deployed = old.hook(stage.names().hook());
        Group successor = stage.aws()
                .autoScaling()
                .createGroup(ExistingGroup.beanstalk(environment, 99).name(), old.tags());
        stage.aws().autoScaling().deleteGroup(old.name());
        stage.moveTo(successor);
        stage.launch();
        stage.fault(
                "Beanstalk has rebuilt the environment, and its new group " + successor.name() + " came with no hook");
        stage.sweep();
        Optional<Hook> hook = successor.hook(stage.names().hook());
        if (hook.isEmpty() || !hook.equals(deployed)) {
            throw Stop.failed(
                    hook.isEmpty()
                            ? "the sweep did not attach the hook to the new group"
                            : "the new hook differs: " + hook.get());
        }
        stage.judge().conclude("one sweep attached the hook to the new group, whose instance then drained");
        stage.scaleIn();
        stage.awaitQuiet();
        Release release = Plays.drainsCleanly(stage);
        stage.judge().releasedBy(release, stage.instance().id(), "the script");
    }

    static void spot(Stage stage) {
        stage.launch();
        Instant taken = Instant.now().plus(SPOT_NOTICE);
        stage.fault("EC2 warns that it will take this spot instance in two minutes");
        stage.instance().warnOfSpotInterruption(taken);
        stage.awaitQuiet();
        stage.linger();
        stage.leave("Auto Scaling runs its hooks for the warned instance", stage.group()::terminate);
        stage.awaitWhileHeld(
                "the hook's command to join the drain",
                () -> stage.commandsStarted() >= 2 || !stage.termination().isHeld());
        Release release = Plays.drainsCleanly(stage);
        stage.judge().nothingWasSignalledTwice();
        stage.judge()
                .check(
                        release.at().isBefore(taken),
                        "it all fitted into the two minutes",
                        "EC2 would have taken the instance first");
        stage.judge().conclude("the drain began at the warning, and the lifecycle event joined it");
    }

    static void warmPool(Stage stage) {
        stage.launch();
        stage.group().setWarmPool(new WarmPool("Running", true));
        stage.fault("the group returns instances to a Running warm pool");
        stage.scaleIn();
        Plays.isReleasedAs(stage, "skipped");
        stage.judge().nothingWasTouched();

        stage.group().putInService(stage.instance());
        stage.group().setWarmPool(new WarmPool("Stopped", true));
        stage.fault("the instance is back in service, and the pool is now a Stopped one");
        drainIntoPool(stage);

        stage.fault("the instance starts from the pool, and is used again");
        stage.reboot();
        drainIntoPool(stage);

        stage.leave("the pool shrinks, and terminates the stopped instance", stage.group()::terminate);
        Plays.isReleasedAs(stage, "gone");
        stage.judge()
                .conclude(
                        "it went untouched into a Running pool, drained twice into a Stopped one, and left that at once");
    }

    private static void drainIntoPool(Stage stage) {
        stage.scaleIn();
        stage.awaitQuiet();
        Plays.drainsCleanly(stage);
    }
}
