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

    private static final String LOG_STALL =
            " If the instance cannot reach CloudWatch Logs, its SSM agent starts the script"
                    + " 6 minutes late: add a VPC endpoint for logs, or set `scriptLogs: false`.";

    /** SSM may not list a command that has just been sent, so giving up comes this long after the last time to send. */
    static final Duration LISTING_DELAY = Duration.ofMinutes(1);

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
        return facts instanceof Facts.Past past ? past(past) : warned((Facts.Warned) facts);
    }

    private static Action held(Facts.Held facts) {
        Drain drain = facts.drain();
        Instant now = facts.now();
        Optional<Ending> result = drain.result();
        Optional<CommandRun> running = drain.latest(CommandRun::running);

        if (facts.dead()) {
            return new Release(result.orElseGet(() -> drain.latest(CommandRun::started)
                    .map(run -> unconfirmed(drain, run))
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
        if (running.isPresent()
                && !drain.hasEnded()
                && now.isBefore(
                        drain.environment().holdRules().reportDue(running.get().command(), drain.deadline(now)))) {
            boolean join = result.isEmpty()
                    && !drain.has(CommandMode.DRAIN)
                    && facts.refusal().isEmpty();
            return join ? new Send(CommandMode.DRAIN, drain.deadline(now)) : new Wait("the script is running");
        }
        if (result.isPresent()) {
            return new Release(result.get());
        }
        if (running.isPresent()) {
            return new Release(new Ending(
                    Outcome.TIMED_OUT,
                    "The command had not reported well after its deadline: the script hung, or the SSM agent lost contact."
                            + logStall(drain),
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
        if (!drain.isEmpty()) {
            Instant lastTry = drain.first().command().requested().plus(Limits.DELIVERY);
            if (drain.partial()) {
                // A command that was not listed may have begun the drain, and its work has until the deadline.
                lastTry = Collections.max(List.of(lastTry, drain.deadline(facts.now())));
            }
            return sendUntil(
                    facts,
                    lastTry,
                    new Ending(
                            Outcome.UNREACHABLE,
                            "SSM accepted the command, but the instance never ran it." + CAUSES,
                            drain.last()));
        }
        Optional<Facts.Refusal> lasting = facts.refusal()
                .filter(refusal -> refusal.heldSince()
                        .filter(since -> !since.isAfter(overdue))
                        .isPresent());
        if (lasting.isPresent()) {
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
        String reason = died.exitedWith(ScriptExit.NOT_TERMINATING) || died.exitedWith(ScriptExit.NO_WITNESS)
                ? "The script could not confirm that the instance was terminating, so it drained nothing."
                        + " Check that the instance can reach Auto Scaling or its own metadata."
                : "The script died" + (died.exitCode() < 0 ? "" : " with exit code " + died.exitCode())
                        + ", and no later try finished the drain." + (died.exitCode() < 0 ? logStall(drain) : "");
        Ending ending = new Ending(Outcome.STEP_FAILED, reason, died);
        Instant deadline = drain.deadline(facts.now());
        if (outOfTries(drain) && !facts.now().isBefore(deadline)) {
            return new Release(ending);
        }
        // Within the grace, one more command can still give the last call.
        return sendUntil(facts, deadline.plus(drain.environment().grace()), ending);
    }

    private static Action sendUntil(Facts.Held facts, Instant lastTry, Ending givenUp) {
        if (facts.now().isBefore(lastTry)) {
            return sendIfDue(facts);
        }
        return facts.now().isBefore(lastTry.plus(LISTING_DELAY))
                ? new Wait("a last command may have been sent, which SSM does not list yet")
                : new Release(givenUp);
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
        return leftBeforeGivingUp(drain, drain.any(CommandRun::started), facts.left())
                ? new Report(unconfirmed(drain, ended))
                : new Ignore("the command ended without a result, after the instance had been released");
    }

    private static Action past(Facts.Past facts) {
        Drain drain = facts.drain();
        Optional<Ending> result = drain.result();
        if (result.isPresent()) {
            return new Report(result.get());
        }
        if (drain.isEmpty() || drain.partial() || drain.last().exitCode() >= 0) {
            return new Ignore("the history does not show how the drain ended");
        }
        // SSM forgets whether a script began. A command that did not reach its instance is sent again, which shows.
        boolean sentAgain = !drain.last()
                .command()
                .requested()
                .isBefore(drain.firstRequest().plus(Limits.START));
        return leftBeforeGivingUp(drain, !sentAgain || drain.any(run -> run.exitCode() >= 0), facts.left())
                ? new Report(unconfirmed(drain, drain.last()))
                : new Ignore("the dispatcher may have given up on the instance, and recorded that");
    }

    /** SSM reports a command that we gave up on just as it reports one whose instance left too fast. */
    private static boolean leftBeforeGivingUp(Drain drain, boolean scriptBegan, Optional<Instant> left) {
        Instant first = drain.firstRequest();
        Instant lastTry = drain.deadline(first).plus(drain.environment().grace());
        if (!scriptBegan) {
            lastTry = Collections.min(List.of(lastTry, first.plus(Limits.DELIVERY)));
        }
        Instant earliest = outOfTries(drain) ? drain.deadline(first) : lastTry.plus(LISTING_DELAY);
        return left.filter(earliest::isAfter).isPresent();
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

    private static Ending unconfirmed(Drain drain, CommandRun run) {
        // A spot instance does not live as long as the stall lasts.
        return new Ending(
                Outcome.UNCONFIRMED,
                Outcome.UNCONFIRMED.meaning() + "." + (drain.has(CommandMode.SPOT) ? logStall(drain) : ""),
                run);
    }

    private static String logStall(Drain drain) {
        return drain.environment().scriptLogs() ? LOG_STALL : "";
    }
}
