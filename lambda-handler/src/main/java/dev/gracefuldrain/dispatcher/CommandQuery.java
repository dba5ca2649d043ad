package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.Optional;

/** The filters of one ListCommands listing. Without an instance, it covers the whole account. */
record CommandQuery(
        Optional<String> instance,
        Instant after,
        Optional<Instant> before,
        Optional<String> document,
        boolean onlyExecuting) {
    static CommandQuery ofInstance(String instance, Instant after) {
        return new CommandQuery(Optional.of(instance), after, Optional.empty(), Optional.empty(), false);
    }

    static CommandQuery ofAccount(Instant after) {
        return new CommandQuery(Optional.empty(), after, Optional.empty(), Optional.empty(), false);
    }

    CommandQuery until(Instant time) {
        return new CommandQuery(instance, after, Optional.of(time), document, onlyExecuting);
    }

    CommandQuery named(String name) {
        return new CommandQuery(instance, after, before, Optional.of(name), onlyExecuting);
    }

    CommandQuery executing() {
        return new CommandQuery(instance, after, before, document, true);
    }
}
