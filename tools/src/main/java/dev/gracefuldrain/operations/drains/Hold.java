package dev.gracefuldrain.operations.drains;

import com.google.common.collect.Streams;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.RunCommands;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An instance that is draining, or waiting to.
 *
 * @param since when Auto Scaling began to take it out, as far as that shows yet
 * @param commands this hold's, oldest first; empty if they could not be read
 */
public record Hold(
        Entry entry,
        String group,
        String instance,
        Optional<Instant> since,
        Optional<List<RunCommands.Drain>> commands) {
    /** When waiting for work ends. The earliest that any command was given holds. */
    public Optional<Instant> deadline() {
        return known().stream()
                .map(command -> command.deadline()
                        .orElseGet(() ->
                                command.requested().plus(entry.spec().timing().timeout())))
                .min(Comparator.naturalOrder());
    }

    public Optional<Instant> start() {
        return Stream.concat(since.stream(), known().stream().map(RunCommands.Drain::requested))
                .min(Comparator.naturalOrder());
    }

    /** The command that tells most: the first that runs, since a later one only waits for it; or else the last. */
    public Optional<RunCommands.Drain> command() {
        return known().stream()
                .filter(command -> command.status().equals("InProgress"))
                .findFirst()
                .or(() -> Streams.findLast(known().stream()));
    }

    List<RunCommands.Drain> known() {
        return commands.orElse(List.of());
    }
}
