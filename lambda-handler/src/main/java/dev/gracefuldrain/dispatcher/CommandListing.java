package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ListedCommand;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One or more pages of ListCommands. SSM promises no order, and a page can be empty though more follow.
 *
 * @param others the ids of probes, and of other tools' commands
 * @param next the token of the page that follows
 */
record CommandListing(List<ListedCommand> drains, List<String> others, Optional<String> next) {
    /** A listing that was cut short does not prove that any command is absent. */
    boolean complete() {
        return next.isEmpty();
    }

    int size() {
        return drains.size() + others.size();
    }

    CommandListing followedBy(CommandListing page) {
        return new CommandListing(
                Stream.concat(drains.stream(), page.drains.stream()).toList(),
                Stream.concat(others.stream(), page.others.stream()).toList(),
                page.next);
    }
}
