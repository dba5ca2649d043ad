package dev.gracefuldrain.operations.drains;

import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** How a drain ended, as the dispatcher recorded it. */
public record OutcomeRecord(
        Instant time,
        String environment,
        String instance,
        String outcome,
        long seconds,
        String reason,
        Optional<String> commandId,
        List<String> lastLines) {
    public boolean alarms() {
        return Outcome.named(outcome).filter(Outcome::alarms).isPresent();
    }

    OutcomeRecord withEnvironment(String key) {
        return new OutcomeRecord(time, key, instance, outcome, seconds, reason, commandId, lastLines);
    }

    OutcomeRecord withLastLines(List<String> lines) {
        return new OutcomeRecord(time, environment, instance, outcome, seconds, reason, commandId, lines);
    }

    static OutcomeRecord of(LoggedOutcome line) {
        return new OutcomeRecord(
                line.time(),
                line.environment(),
                line.instance(),
                line.outcome(),
                line.seconds(),
                line.reason(),
                line.commandId(),
                List.of());
    }
}
