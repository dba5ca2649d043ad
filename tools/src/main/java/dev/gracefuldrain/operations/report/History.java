package dev.gracefuldrain.operations.report;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What AWS remembers of one environment or group. What could not be read, or is not kept, is absent.
 *
 * @param instances how many it has now
 * @param inFlight a worker tier's mean number of messages in flight, by the hour's start
 * @param unknown why something is absent that AWS should have shown
 */
record History(
        int instances,
        Optional<List<Change>> changes,
        Optional<List<Instant>> deploys,
        Optional<Map<Instant, Double>> inFlight,
        List<String> unknown) {

    /** An instance came or went. One that was terminated has a cause. */
    record Change(Instant time, String instance, int growth, Optional<Cause> cause) {}

    Optional<List<Change>> terminations() {
        return changes.map(
                all -> all.stream().filter(change -> change.cause().isPresent()).toList());
    }

    /** Counts back from today to just before that time. There was at least the one that was then stopped. */
    int instancesAt(Instant time) {
        int growth = changes.orElse(List.of()).stream()
                .filter(change -> !change.time().isBefore(time))
                .mapToInt(Change::growth)
                .sum();
        return Math.max(1, instances - growth);
    }

    /** Returns the messages in flight on each instance, if they were spread evenly. */
    Optional<Double> workPerInstanceAt(Instant time) {
        return inFlight.map(hours -> hours.getOrDefault(time.truncatedTo(ChronoUnit.HOURS), 0.0) / instancesAt(time));
    }
}
