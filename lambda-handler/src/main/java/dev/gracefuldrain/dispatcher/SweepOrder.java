package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which waiting instances a sweep checks first. When there are many, one listing of the account's commands
 * shows which have no command yet, and saves a listing for each.
 */
final class SweepOrder {
    private static final int MANY = 10;

    private final Map<String, List<ListedCommand>> byInstance = new HashMap<>();
    private final List<WaitingInstance> withoutCommand = new ArrayList<>();
    private final List<WaitingInstance> others = new ArrayList<>();
    private final Optional<CommandListing> listing;
    private int justStarted;

    SweepOrder(
            Collection<WaitingInstance> waiting, Set<String> dead, CommandSearch search, InstantSource clock, Log log) {
        Instant now = clock.instant();
        listing = waiting.size() > MANY ? list(waiting, search, now, log) : Optional.empty();
        listing.ifPresent(found -> found.drains()
                .forEach(listed -> listed.instances()
                        .forEach(id -> byInstance
                                .computeIfAbsent(id, key -> new ArrayList<>())
                                .add(listed))));
        for (WaitingInstance instance : Rotation.of(waiting, WaitingInstance::id, now)) {
            List<ListedCommand> commands = instance.rules()
                    .select(byInstance.getOrDefault(instance.id(), List.of()), instance.activity(), now);
            if (dead.contains(instance.id())) {
                others.add(instance);
            } else if (commands.isEmpty()) {
                withoutCommand.add(instance);
            } else if (commands.stream().allMatch(listed -> justStarted(instance, listed, now))) {
                justStarted++;
            } else {
                others.add(instance);
            }
        }
    }

    /** Returns the living instances that are not known to have a command. They are still taking work. */
    List<WaitingInstance> withoutCommand() {
        return withoutCommand;
    }

    List<WaitingInstance> others() {
        return others;
    }

    /** Returns how many instances need no check, because their command was sent a moment ago. */
    int justStarted() {
        return justStarted;
    }

    Optional<CommandSearch.Found> listed(WaitingInstance instance) {
        return listing.map(
                found -> new CommandSearch.Found(byInstance.getOrDefault(instance.id(), List.of()), found.complete()));
    }

    /** A heartbeat came just before the command, and nothing is decided about a command until it has had time to start. */
    private static boolean justStarted(WaitingInstance instance, ListedCommand listed, Instant now) {
        DrainCommand command = listed.command();
        Duration age = Duration.between(command.requested(), now);
        return command.mode() == CommandMode.DRAIN
                && command.deadline().isPresent()
                && !listed.run().over()
                && age.compareTo(Limits.START) < 0
                && age.plus(Limits.SHORTEST_BACKSTOPPED_HEARTBEAT)
                                .compareTo(instance.enrolled().environment().heartbeatTimeout())
                        < 0;
    }

    private static Optional<CommandListing> list(
            Collection<WaitingInstance> waiting, CommandSearch search, Instant now, Log log) {
        Instant after = waiting.stream()
                .map(instance -> instance.rules().earliestRequest(instance.activity(), now))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        try {

            return Optional.of(search.ofAccount(CommandQuery.ofAccount(after)));
        } catch (AwsFailure failure) {
            log.failure(failure).write();
            return Optional.empty();
        }
    }
}
