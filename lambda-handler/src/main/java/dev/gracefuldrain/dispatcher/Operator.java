package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Does what the decision table says for one instance. */
final class Operator {
    private final Aws aws;
    private final Inspector inspector;
    private final Function<Facts, Action> table;
    private final Log log;

    Operator(Aws aws, Inspector inspector, Function<Facts, Action> table, Log log) {
        this.aws = aws;
        this.inspector = inspector;
        this.table = table;
        this.log = log;
    }

    /** Returns what it found, or nothing, having done nothing, if our hook does not hold the instance. */
    Optional<Facts.Held> tend(Target target, Survey survey) {
        if (!inspector.heartbeat(target)) {
            return Optional.empty();
        }
        Facts.Held facts = inspector.held(target, survey);
        Action action = table.apply(facts);
        try {
            perform(target, facts, action);
            return Optional.of(facts);
        } catch (AwsFailure failure) {
            if (!(action instanceof Action.Send) || failure.kind() == AwsFailure.Kind.PASSING) {
                throw failure;
            }
            Optional<Instant> heldSince = facts.drain().isEmpty()
                    ? survey.activity().get().flatMap(activity -> inspector.heldSince(target, activity))
                    : Optional.empty();
            Facts.Held refused = facts.refused(new Facts.Refusal(String.valueOf(failure.getMessage()), heldSince));
            act(target, refused);
            if (failure.kind() == AwsFailure.Kind.LASTING) {
                throw failure;
            }
            return Optional.of(refused);
        }
    }

    void act(Target target, Facts facts) {
        perform(target, facts, table.apply(facts));
    }

    private void perform(Target target, Facts facts, Action action) {
        if (action instanceof Action.Send send) {
            String id = aws.runCommand().send(target, send.mode(), send.deadline());
            log.line("sent", target)
                    .with("commandId", id)
                    .with("mode", send.mode())
                    .with("deadline", send.deadline())
                    .with("attempt", facts.drain().runs().size() + 1)
                    .write();
        } else if (action instanceof Action.Release release) {
            // In this order, a crash between the two repeats the record and cannot lose it.
            record(target, release.ending(), took(facts));
            if (aws.autoScaling().complete(target)) {
                log.line("released", target)
                        .with("result", target.environment().result())
                        .write();
            }
        } else if (action instanceof Action.Report report) {
            record(target, report.ending(), took(facts));
        } else if (action instanceof Action.Wait wait) {
            log.line("waiting", target).with("reason", wait.reason()).write();
        } else if (action instanceof Action.Ignore ignore) {
            log.line("ignored", target).with("reason", ignore.reason()).write();
        }
    }

    private void record(Target target, Ending ending, Duration took) {
        log.outcome(target, ending, took);
        if (ending.outcome().alarms()) {
            try {
                aws.notifier().publish(target, ending);
            } catch (RuntimeException failure) {
                // The metric still raises the alarm, so this is no reason to hold the instance.
                log.error("The outcome was not published: " + failure.getMessage())
                        .about(target)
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
