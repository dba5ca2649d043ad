package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Does what the decision table says for one instance. */
final class ActionRunner {
    private final Aws aws;
    private final FactReader reader;
    private final Function<Facts, Action> table;
    private final Log log;

    ActionRunner(Aws aws, FactReader reader, Function<Facts, Action> table, Log log) {
        this.aws = aws;
        this.reader = reader;
        this.table = table;
        this.log = log;
    }

    /** Returns what it found, or nothing, having done nothing, if our hook does not hold the instance. */
    Optional<Facts.Held> checkHold(EnrolledInstance enrolled, LazyFacts lazyFacts) {
        if (!reader.heartbeat(enrolled)) {
            return Optional.empty();
        }
        Facts.Held facts = reader.held(enrolled, lazyFacts);
        Action action = table.apply(facts);
        try {
            perform(enrolled, facts, action);
            return Optional.of(facts);
        } catch (AwsFailure failure) {
            if (!(action instanceof Action.Send) || failure.kind() == AwsFailure.Kind.TEMPORARY) {
                throw failure;
            }
            Optional<Instant> heldSince = facts.drain().isEmpty()
                    ? lazyFacts.activity().get().flatMap(activity -> reader.heldSince(enrolled, activity))
                    : Optional.empty();
            Facts.Held refused = facts.refused(new Facts.Refusal(String.valueOf(failure.getMessage()), heldSince));
            act(enrolled, refused);
            if (failure.kind() == AwsFailure.Kind.PERMANENT) {
                throw failure;
            }
            return Optional.of(refused);
        }
    }

    void act(EnrolledInstance enrolled, Facts facts) {
        perform(enrolled, facts, table.apply(facts));
    }

    private void perform(EnrolledInstance enrolled, Facts facts, Action action) {
        if (action instanceof Action.Send send) {
            String id = aws.runCommand().send(enrolled, send.mode(), send.deadline());
            log.line("sent", enrolled)
                    .with("commandId", id)
                    .with("mode", send.mode())
                    .with("deadline", send.deadline())
                    .with("attempt", facts.drain().runs().size() + 1)
                    .write();
        } else if (action instanceof Action.Release release) {
            // In this order, a crash between the two repeats the record and cannot lose it.
            record(enrolled, release.ending(), took(facts));
            if (aws.autoScaling().complete(enrolled)) {
                log.line("released", enrolled)
                        .with("result", enrolled.environment().result())
                        .write();
            }
        } else if (action instanceof Action.Report report) {
            record(enrolled, report.ending(), took(facts));
        } else if (action instanceof Action.Wait wait) {
            log.line("waiting", enrolled).with("reason", wait.reason()).write();
        } else if (action instanceof Action.Ignore ignore) {
            log.line("ignored", enrolled).with("reason", ignore.reason()).write();
        }
    }

    private void record(EnrolledInstance enrolled, Ending ending, Duration took) {
        log.outcome(enrolled, ending, took);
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

    private static Duration took(Facts facts) {
        Instant end = facts.now();
        if (facts instanceof Facts.NotHeld notHeld) {
            // SSM can report hours after the instance has left.
            end = notHeld.left().filter(notHeld.reported()::isAfter).orElse(notHeld.reported());
        }
        if (!facts.drain().isEmpty()) {
            return Duration.between(facts.drain().first().command().requested(), end);
        }
        Optional<Instant> since =
                facts instanceof Facts.Held held ? held.refusal().flatMap(Facts.Refusal::heldSince) : Optional.empty();
        return Duration.between(since.orElse(end), end);
    }
}
