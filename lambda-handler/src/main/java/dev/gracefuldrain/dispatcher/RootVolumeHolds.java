package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ListedCommand;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * Tells apart the holds of an instance whose root volume is replaced twice, as when an instance refresh is rolled back.
 * AWS does not say that a scaling activity names such an instance, and the first drain must not pass for the second.
 */
final class RootVolumeHolds {
    /** An instance cannot drain, boot from a new volume and be held again this quickly. */
    private static final Duration SHORTEST_CYCLE = Duration.ofMinutes(3);

    /** A sweep can send a command a moment before the time that the event gives. */
    private static final Duration EVENT_SLACK = Duration.ofSeconds(30);

    private RootVolumeHolds() {}

    static List<ListedCommand> sinceEvent(List<ListedCommand> listed, Instant event) {
        return after(listed, event.minus(EVENT_SLACK));
    }

    /** A success that is not fresh is asked for again. If it was this hold's, the script answers at once. */
    static List<ListedCommand> sinceLastSuccess(List<ListedCommand> listed, Instant now) {
        return after(
                listed,
                listed.stream()
                        .filter(ListedCommand::succeeded)
                        .map(each -> each.command().requested())
                        .filter(now.minus(SHORTEST_CYCLE)::isAfter)
                        .max(Comparator.naturalOrder())
                        .orElse(Instant.EPOCH));
    }

    private static List<ListedCommand> after(List<ListedCommand> listed, Instant time) {
        return listed.stream()
                .filter(each -> each.command().requested().isAfter(time))
                .toList();
    }
}
