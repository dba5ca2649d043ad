package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.ScriptExit;
import dev.gracefuldrain.dispatcher.Action.Ignore;
import dev.gracefuldrain.dispatcher.Action.Release;
import dev.gracefuldrain.dispatcher.Action.Report;
import dev.gracefuldrain.dispatcher.Action.Send;
import dev.gracefuldrain.dispatcher.Action.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Every decision that the dispatcher makes, as a pure function. The first row that matches wins. */
final class DecisionTable {
    private static final String CAUSES =
            " Check that the SSM agent is running, that the instance's role allows Run Command,"
                    + " and that the network lets it reach Systems Manager.";

    /** The last call needs 35 s. A long `after` gets a little more, but not the time that jobs could use. */
    private static final Duration LONGEST_SPOT_GRACE = Duration.ofSeconds(50);

    /** A script that fails at once must not use up its tries within seconds. */
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(30);

    /** Lambda's recursion detection does not see a loop through SSM and EventBridge. */
    private static final int MOST_COMMANDS = 10;

    private static final int MOST_SPOT_COMMANDS = 3;

    private DecisionTable() {}

    static Action decide(Facts facts) {
        if (facts instanceof Facts.Held held) {
            return held(held);
        }
        if (facts instanceof Facts.NotHeld notHeld) {
            return notHeld(notHeld);
        }
        return warned((Facts.Warned) facts);
    }

    private static Action held(Facts.Held facts) {
        Drain drain = facts.drain();
        Instant now = facts.now();
        Optional<Ending> result = drain.result();
        Optional<CommandRun> running = drain.latest(CommandRun::running);

        if (facts.dead()) {
            return new Release(result.orElseGet(() -> drain.latest(CommandRun::started)
                    .map(DecisionTable::unconfirmed)
                    .orElseGet(() -> new Ending(Outcome.GONE, Outcome.GONE.meaning() + "."))));
        }
        if (drain.isEmpty() && facts.destination() == Destination.PROCESSES_SURVIVE) {
            return new Release(new Ending(
                    Outcome.SKIPPED,
                    "The warm pool keeps processes alive, so a drained instance would come back quiet."));
        }
        if (drain.isEmpty() && facts.destination() == Destination.UNKNOWN) {
            return new Wait("Auto Scaling does not show where the instance is going yet");
        }
        if (running.isPresent() && now.isBefore(reportDue(drain, running.get(), now))) {
            boolean join = !drain.has(CommandMode.DRAIN) && facts.refusal().isEmpty();
            return join ? new Send(CommandMode.DRAIN, drain.deadline(now)) : new Wait("the script is running");
        }
        if (result.isPresent()) {
            return new Release(result.get());
        }
        if (running.isPresent()) {
            return new Release(new Ending(
                    Outcome.TIMED_OUT,
                    "The command had not reported well after its deadline: the script hung, or the SSM agent lost contact.",
                    running.get()));
        }
        if (drain.any(run -> mayYetStart(run, now))) {
            return new Wait("the command has not been delivered yet");
        }
        return drain.latest(CommandRun::started)
                .map(run -> afterDeath(facts, run))
                .orElseGet(() -> undelivered(facts));
    }

    /** No script has run yet. */
    private static Action undelivered(Facts.Held facts) {
        Drain drain = facts.drain();
        Instant overdue = facts.now().minus(Limits.DELIVERY);
        if (!drain.isEmpty() && !drain.first().command().requested().isAfter(overdue)) {
            return new Release(new Ending(
                    Outcome.UNREACHABLE,
                    "SSM accepted the command, but the instance never ran it." + CAUSES,
                    drain.last()));
        }
        Optional<Facts.Refusal> lasting = facts.refusal()
                .filter(refusal -> refusal.heldSince()
                        .filter(since -> !since.isAfter(overdue))
                        .isPresent());
        if (drain.isEmpty() && lasting.isPresent()) {
            return new Release(new Ending(
                    Outcome.UNREACHABLE,
                    "The instance is alive, but SSM refuses its command ("
                            + lasting.get().reason() + ")." + CAUSES));
        }
        return sendIfDue(facts);
    }

    /** A script ran and reported no outcome. Its workers may still be busy, so the deadline stands. */
    private static Action afterDeath(Facts.Held facts, CommandRun died) {
        Drain drain = facts.drain();
        // Within the grace, one more command can still give the last call.
        Duration extra = outOfTries(drain) ? Duration.ZERO : drain.environment().grace();
        if (facts.now().isBefore(drain.deadline(facts.now()).plus(extra))) {
            return sendIfDue(facts);
        }
        String reason = died.exitedWith(ScriptExit.NOT_TERMINATING) || died.exitedWith(ScriptExit.NO_WITNESS)
                ? "The script could not confirm that the instance was terminating, so it drained nothing."
                        + " Check that the instance can reach Auto Scaling or its own metadata."
                : "The script died" + (died.exitCode() < 0 ? "" : " with exit code " + died.exitCode())
                        + ", and no later try finished the drain.";
        return new Release(new Ending(Outcome.STEP_FAILED, reason, died));
    }

    private static Action sendIfDue(Facts.Held facts) {
        Drain drain = facts.drain();
        if (facts.refusal().isPresent()) {
            return new Wait("SSM refused the command: " + facts.refusal().get().reason());
        }
        if (outOfTries(drain)) {
            return new Wait("no tries are left, and work may go on until the deadline");
        }
        if (drain.runs().size() > 1
                && facts.now().isBefore(drain.last().command().requested().plus(BETWEEN_TRIES))) {
            return new Wait("the next try is not due yet");
        }
        return new Send(CommandMode.DRAIN, drain.deadline(facts.now()));
    }

    private static Action notHeld(Facts.NotHeld facts) {
        Drain drain = facts.drain();
        CommandRun ended = facts.ended();
        Optional<Ending> result = drain.result();

        if (ended.command().deadline().isEmpty() && ended.exitCode() != 0) {
            return new Ignore("the document was run by hand");
        }
        if (ended.exitedWith(ScriptExit.NOT_TERMINATING) || drain.isEmpty()) {
            return new Ignore("the instance was not terminating");
        }
        if (result.isPresent()) {
            Ending ending = result.get();
            if (ended.outcome().isEmpty()) {
                return new Ignore("another command tells how this drain ended");
            }
            // A script leaves an unclean drain held, so if the hold is over, the outcome was recorded then.
            return ending.outcome().alarms() && !facts.hookToCome()
                    ? new Ignore("the instance has been released already")
                    : new Report(ending);
        }
        if (!ended.equals(drain.last()) || drain.any(CommandRun::running)) {
            return new Ignore("another command tells how this drain ended");
        }
        Instant deadline = drain.deadline(facts.now());
        if (facts.hookToCome()) {
            boolean worthIt = drain.runs().size() < MOST_SPOT_COMMANDS
                    && facts.now().isBefore(deadline.plus(spotGrace(drain.environment())));
            return worthIt
                    ? new Send(CommandMode.SPOT, deadline)
                    : new Ignore("the outcome follows when the hook holds the instance");
        }
        if (ended.exitCode() >= 0) {
            return new Ignore("the script died while the hook held the instance, so this is not how the drain ended");
        }
        // SSM reports a command that we gave up on just as it reports one whose instance left too fast.
        Instant undelivered = drain.first().command().requested().plus(Limits.DELIVERY);
        Instant earliestGivingUp =
                drain.any(CommandRun::started) ? deadline : Collections.min(List.of(deadline, undelivered));
        return facts.left().filter(earliestGivingUp::isAfter).isPresent()
                ? new Report(unconfirmed(ended))
                : new Ignore("the command ended without a result, after the instance had been released");
    }

    private static Action warned(Facts.Warned facts) {
        Environment environment = facts.drain().environment();
        Instant taken = facts.warning().plus(Limits.SPOT_NOTICE);

        if (facts.action().equals("hibernate")) {
            return new Ignore("a hibernated instance gets no notice, and would come back quiet");
        }
        if (!facts.now().isBefore(taken)) {
            return new Ignore("the spot warning is over two minutes old");
        }
        if (facts.drain().has(CommandMode.SPOT)) {
            return new Ignore("the spot drain has begun already");
        }
        Instant deadline = taken.minus(Limits.SPOT_SLACK).minus(spotGrace(environment));
        return new Send(
                CommandMode.SPOT,
                Collections.min(List.of(deadline, facts.drain().deadline(facts.now()))));
    }

    /** By then even a script that started late has given its last call, run `after` and reported. */
    private static Instant reportDue(Drain drain, CommandRun running, Instant now) {
        Instant latestStart = running.command().requested().plus(Limits.START);
        return Collections.max(List.of(drain.deadline(now), latestStart))
                .plus(drain.environment().grace())
                .plus(Limits.REPORT);
    }

    private static boolean mayYetStart(CommandRun run, Instant now) {
        return run.state() == CommandRun.State.PENDING
                && now.isBefore(run.command().requested().plus(Limits.START));
    }

    private static boolean outOfTries(Drain drain) {
        return drain.runs().size() >= MOST_COMMANDS;
    }

    private static Duration spotGrace(Environment environment) {
        return Collections.min(List.of(environment.grace(), LONGEST_SPOT_GRACE));
    }

    private static Ending unconfirmed(CommandRun run) {
        return new Ending(Outcome.UNCONFIRMED, Outcome.UNCONFIRMED.meaning() + ".", run);
    }
}
