package dev.gracefuldrain.operations.drains;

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
        return raisesAlarm(outcome);
    }

    static boolean raisesAlarm(String outcome) {
        return Outcome.named(outcome).filter(Outcome::alarms).isPresent();
    }
}
