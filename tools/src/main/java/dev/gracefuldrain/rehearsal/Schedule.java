package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.events.EventBridge;
import dev.gracefuldrain.rehearsal.aws.events.Rule;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Fires an environment's scheduled sweep, in place of the minutes going by. */
final class Schedule {
    /** What stands for a minute between sweeps, and between Lambda's retries. */
    static final Duration MINUTE = Duration.ofSeconds(2);

    private final EventBridge eventBridge;
    private final String ruleName;
    private CompletableFuture<Void> latest = CompletableFuture.completedFuture(null);
    private Instant next = Instant.MAX;

    Schedule(EventBridge eventBridge, String ruleName) {
        this.eventBridge = eventBridge;
        this.ruleName = ruleName;
    }

    /** The result completes when the dispatcher has run. */
    CompletableFuture<Void> fire() {
        Rule rule = Optional.ofNullable(eventBridge.rules().get(ruleName))
                .filter(found -> found.isEnabled() && found.schedule().isPresent())
                .orElseThrow(() -> ScenarioStopped.failed(
                        "there is no enabled rule " + ruleName + " with a schedule, so nothing sweeps"));
        return eventBridge.fireSchedule(rule);
    }

    void start() {
        next = Instant.now().plus(MINUTE);
    }

    void stop() {
        next = Instant.MAX;
    }

    /** Never while the last sweep still runs, or they would pile up on a slow machine. */
    void fireIfDue() {
        if (latest.isDone() && Instant.now().isAfter(next)) {
            latest = fire();
            start();
        }
    }
}
