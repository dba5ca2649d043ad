package dev.gracefuldrain.operations.init;

import dev.gracefuldrain.spec.GroupRef;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A Beanstalk environment or a plain group that {@code init} found.
 *
 * @param role of its instances, if they have just one and it could be read
 * @param timeout set where its jobs may run longer than the default
 * @param leftOut why it gets no entry. It reads on from its name
 * @param notes what its entry's reader should know, as sentences
 */
public record Candidate(
        GroupRef ref, Optional<String> role, Optional<Duration> timeout, Optional<String> leftOut, List<String> notes) {
    public Candidate {
        notes = List.copyOf(notes);
    }

    static Candidate leftOut(GroupRef ref, String reason) {
        return new Candidate(ref, Optional.empty(), Optional.empty(), Optional.of(reason), List.of());
    }
}
