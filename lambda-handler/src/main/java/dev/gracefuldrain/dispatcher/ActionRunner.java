package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Does what the decision table says for one instance. */
record ActionRunner(
        Aws aws,
        FactReader reader,
        Function<Facts, Action> table,
        RecordedCommands recorded,
        InstantSource clock,
        Log log) {
    /** A try that is sent later than this after its facts were read might not be listed when another check gives up. */
    private static final Duration FRESH = DecisionTable.LISTING_DELAY.dividedBy(2);

    /** Returns what it found, or nothing, having done nothing, if our hook does not hold the instance. */
    Optional<Facts.Held> checkHold(EnrolledInstance enrolled, LazyFacts lazyFacts) {
        if (!reader.heartbeat(enrolled)) {
            return Optional.empty();
        }
        Facts.Held facts = reader.held(enrolled, lazyFacts);
        Action action = table.apply(facts);
        try {
            perform(enrolled, facts, action, lazyFacts.activity());
            return Optional.of(facts);
        } catch (AwsFailure failure) {
            if (!(action instanceof Action.Send) || failure.unanswered()) {
                throw failure;
            }
            Optional<Instant> heldSince = facts.drain().isEmpty()
                    ? lazyFacts.activity().get().flatMap(activity -> reader.heldSince(enrolled, activity))
                    : Optional.empty();
            Facts.Held refused = facts.refused(new Facts.Refusal(String.valueOf(failure.getMessage()), heldSince));
            perform(enrolled, refused, table.apply(refused), lazyFacts.activity());
            if (failure.kind() == AwsFailure.Kind.PERMANENT) {
                throw failure;
            }
            return Optional.of(refused);
        }
    }

    void act(EnrolledInstance enrolled, Facts facts) {
        perform(enrolled, facts, table.apply(facts), Optional::empty);
    }

    private void perform(
            EnrolledInstance enrolled, Facts facts, Action action, Supplier<Optional<ScalingActivity>> activity) {
        if (action instanceof Action.Send send) {
            if (!facts.drain().isEmpty() && clock.instant().isAfter(facts.now().plus(FRESH))) {
                throw new AwsFailure(AwsFailure.Kind.THROTTLED, "The reads were too slow to send the command again");
            }
            String id = aws.runCommand().send(enrolled, send.mode(), send.deadline());
            log.line("sent", enrolled)
                    .with("commandId", id)
                    .with("mode", send.mode())
                    .with("deadline", send.deadline())
                    .with("attempt", facts.drain().runs().size() + 1)
                    .write();
        } else if (action instanceof Action.Release release) {
            // In this order, a crash between the two repeats the record and cannot lose it.
            record(enrolled, release.ending(), facts, activity);
            if (Calls.insist(() -> aws.autoScaling().complete(enrolled))) {
                log.line("released", enrolled)
                        .with("result", enrolled.environment().result())
                        .write();
            }
        } else if (action instanceof Action.Report report) {
            record(enrolled, report.ending(), facts, activity);
        } else if (action instanceof Action.Wait wait) {
            log.line("waiting", enrolled).with("reason", wait.reason()).write();
        } else if (action instanceof Action.Ignore ignore && !(facts instanceof Facts.Past)) {
            log.line("ignored", enrolled).with("reason", ignore.reason()).write();
        }
    }

    private void record(
            EnrolledInstance enrolled, Ending ending, Facts facts, Supplier<Optional<ScalingActivity>> activity) {
        Instant end = end(facts);
        Duration took = Duration.between(start(facts).orElse(end), end);
        Optional<Instant> began = facts.drain().isEmpty() ? activityStart(activity) : start(facts);
        facts.drain().runs().forEach(run -> recorded.add(run.command()));
        if (facts instanceof Facts.Past) {
            log.fromHistory(enrolled, ending, began, took);
            return;
        }
        log.outcome(enrolled, ending, began, took);
        if (ending.outcome().alarms()) {
            try {
                aws.notifier().publish(enrolled, ending);
            } catch (RuntimeException failure) {
                // The metric still raises the alarm, so this is no reason to hold the instance.
                log.error("The outcome was not published: " + failure.getMessage())
                        .about(enrolled)
                        .write();
            }
        }
    }

    /** This only helps to tell the instance's holds apart in the log, so a failure to read it delays no release. */
    private Optional<Instant> activityStart(Supplier<Optional<ScalingActivity>> activity) {
        try {
            return activity.get().filter(ScalingActivity::open).map(ScalingActivity::start);
        } catch (AwsFailure failure) {
            log.failure(failure).write();
            return Optional.empty();
        }
    }

    private static Optional<Instant> start(Facts facts) {
        if (!facts.drain().isEmpty()) {
            return Optional.of(facts.drain().first().command().requested());
        }
        return facts instanceof Facts.Held held ? held.refusal().flatMap(Facts.Refusal::heldSince) : Optional.empty();
    }

    private static Instant end(Facts facts) {
        if (facts instanceof Facts.NotHeld notHeld) {
            // SSM can report hours after the instance has left.
            return notHeld.left().filter(notHeld.reported()::isAfter).orElse(notHeld.reported());
        }
        if (facts instanceof Facts.Past past) {
            // A listing does not say when a command ended, so this is the latest that is likely.
            Instant graceEnd = past.drain()
                    .deadline(past.now())
                    .plus(past.drain().environment().grace());
            return Collections.min(List.of(past.left().orElse(past.now()), graceEnd));
        }
        return facts.now();
    }
}
