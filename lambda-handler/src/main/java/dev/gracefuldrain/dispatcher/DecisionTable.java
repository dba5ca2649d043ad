package dev.gracefuldrain.dispatcher;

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

    /** EC2's two minutes are approximate. */
    private static final Duration SPOT_SLACK = Duration.ofSeconds(5);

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
        Optional<Ending> verdict = drain.verdict();
        Optional<Run> running = drain.latest(run -> run.state() == Run.State.RUNNING);

        if (facts.dead()) {
            return new Release(verdict.orElseGet(() -> drain.latest(Run::started)
                    .map(DecisionTable::unconfirmed)
                    .orElseGet(() -> new Ending(Outcome.GONE, "The instance was already dead or stopped."))));
        }
        if (drain.isEmpty() && facts.destination() == Destination.PROCESSES_SURVIVE) {
            return new Release(new Ending(
                    Outcome.SKIPPED,
                    "The warm pool keeps processes alive, so a drained instance would come back quiet."));
        }
        if (drain.isEmpty() && facts.destination() == Destination.UNKNOWN) {
            return new Wait("Auto Scaling does not show where the instance is going yet");
        }
        if (running.isPresent() && now.isBefore(lastWord(drain, running.get(), now))) {
            boolean join = !drain.has(Mode.DRAIN) && facts.refusal().isEmpty();
            return join ? new Send(Mode.DRAIN, drain.deadline(now)) : new Wait("the script is running");
        }
        if (verdict.isPresent()) {
            return new Release(verdict.get());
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
        return drain.latest(Run::started).map(run -> afterDeath(facts, run)).orElseGet(() -> undelivered(facts));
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

    /** A script ran and reached no verdict. Its workers may still be busy, so the deadline stands. */
    private static Action afterDeath(Facts.Held facts, Run died) {
        Drain drain = facts.drain();
        // Within the grace, one more command can still give the last call.
        Duration extra = outOfTries(drain) ? Duration.ZERO : drain.environment().grace();
        if (facts.now().isBefore(drain.deadline(facts.now()).plus(extra))) {
            return sendIfDue(facts);
        }
        String reason = died.touchedNothing()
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
                && facts.now().isBefore(drain.last().command().requested().plus(Limits.BETWEEN_TRIES))) {
            return new Wait("the next try is not due yet");
        }
        return new Send(Mode.DRAIN, drain.deadline(facts.now()));
    }

    private static Action notHeld(Facts.NotHeld facts) {
        Drain drain = facts.drain();
        Run ended = facts.ended();
        Optional<Ending> verdict = drain.verdict();

        if (ended.command().deadline().isEmpty() && ended.exitCode() != 0) {
            return new Ignore("the document was run by hand");
        }
        if (ended.notTerminating() || drain.isEmpty()) {
            return new Ignore("the instance was not terminating");
        }
        if (verdict.isPresent()) {
            Ending ending = verdict.get();
            if (ended.verdict().isEmpty()) {
                return new Ignore("another command tells how this drain ended");
            }
            // A script leaves an unclean drain held, so if the hold is over, the outcome was recorded then.
            return ending.outcome().alarms() && !facts.hookToCome()
                    ? new Ignore("the instance has been released already")
                    : new Report(ending);
        }
        if (!ended.equals(drain.last()) || drain.any(run -> run.state() == Run.State.RUNNING)) {
            return new Ignore("another command tells how this drain ended");
        }
        Instant deadline = drain.deadline(facts.now());
        if (facts.hookToCome()) {
            boolean worthIt = drain.runs().size() < MOST_SPOT_COMMANDS
                    && facts.now().isBefore(deadline.plus(spotGrace(drain.environment())));
            return worthIt
                    ? new Send(Mode.SPOT, deadline)
                    : new Ignore("the outcome follows when the hook holds the instance");
        }
        if (ended.exitCode() >= 0) {
            return new Ignore("the script died while the hook held the instance, so this is not how the drain ended");
        }
        // SSM reports a command that we gave up on just as it reports one whose instance left too fast.
        Instant undelivered = drain.first().command().requested().plus(Limits.DELIVERY);
        Instant earliestGivingUp = drain.any(Run::started) ? deadline : Collections.min(List.of(deadline, undelivered));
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
        if (facts.drain().has(Mode.SPOT)) {
            return new Ignore("the spot drain has begun already");
        }
        Instant deadline = taken.minus(SPOT_SLACK).minus(spotGrace(environment));
        return new Send(
                Mode.SPOT, Collections.min(List.of(deadline, facts.drain().deadline(facts.now()))));
    }

    /** By then even a script that started late has given its last call, run `after` and reported. */
    private static Instant lastWord(Drain drain, Run running, Instant now) {
        Instant latestStart = running.command().requested().plus(Limits.START);
        return Collections.max(List.of(drain.deadline(now), latestStart))
                .plus(drain.environment().grace())
                .plus(Limits.REPORT);
    }

    private static boolean mayYetStart(Run run, Instant now) {
        return run.state() == Run.State.PENDING
                && now.isBefore(run.command().requested().plus(Limits.START));
    }

    private static boolean outOfTries(Drain drain) {
        return drain.runs().size() >= Limits.MOST_COMMANDS;
    }

    private static Duration spotGrace(Environment environment) {
        return Collections.min(List.of(environment.grace(), LONGEST_SPOT_GRACE));
    }

    private static Ending unconfirmed(Run run) {
        return new Ending(Outcome.UNCONFIRMED, "The instance went before its command reported.", run);
    }
}
