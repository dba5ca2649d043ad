package dev.gracefuldrain.operations.drains;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** How a drain ended, as the dispatcher recorded it. */
public record Outcome(
        Instant time,
        String environment,
        String instance,
        String outcome,
        long seconds,
        String reason,
        Optional<String> commandId,
        List<String> lastLines) {
    private static final Set<String> ALARMING = Set.of("timed-out", "step-failed", "nothing-found", "unreachable");

    public boolean alarms() {
        return ALARMING.contains(outcome);
    }

    Outcome withLastLines(List<String> lines) {
        return new Outcome(time, environment, instance, outcome, seconds, reason, commandId, lines);
    }

    static Outcome of(DrainLogs.Line line) {
        return new Outcome(
                line.time(),
                line.text("environment"),
                line.text("instance"),
                line.text("outcome"),
                line.fields().path("seconds").asLong(),
                line.text("reason"),
                Optional.of(line.text("commandId")).filter(id -> !id.isEmpty()),
                List.of());
    }
}
