package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Finds drain commands with a bounded number of calls, whatever other tools send through Run Command. */
final class CommandSearch {
    /**
     * Drain commands, which may be those of several holds.
     *
     * @param complete false if some may be missing
     */
    record Found(List<ListedCommand> commands, boolean complete) {}

    /** A hold's first command is sent this soon after the start of its window, unless a load balancer is very slow. */
    private static final Duration FIRST_COMMAND = Duration.ofMinutes(45);

    private final RunCommand runCommand;
    private final InstantSource clock;

    CommandSearch(RunCommand runCommand, InstantSource clock) {
        this.runCommand = runCommand;
        this.clock = clock;
    }

    /**
     * Looks as far back as any hold can last. On most instances that is one page, and saves reading the scaling
     * activity of a hold that has no command yet.
     */
    Found ofNewHold(EnrolledInstance enrolled, Supplier<Optional<ScalingActivity>> activity) {
        CommandListing all = list(sinceAnyHold(enrolled.instance()));
        return all.complete() ? new Found(all.drains(), true) : ofHold(enrolled, activity.get());
    }

    Found ofHold(EnrolledInstance enrolled, Optional<ScalingActivity> activity) {
        Instant now = clock.instant();
        HoldRules rules = enrolled.environment().holdRules();
        CommandQuery window = CommandQuery.ofInstance(enrolled.instance(), rules.earliestRequest(activity, now));
        CommandListing first = list(window);
        if (first.complete()) {
            return new Found(first.drains(), true);
        }

        // Other tools' commands crowd ours out. The document's name finds them, unless it has changed since.
        Map<String, ListedCommand> found = new LinkedHashMap<>();
        Consumer<CommandListing> add = listing -> rules.select(listing.drains(), activity, now)
                .forEach(listed -> found.put(listed.command().id(), listed));
        add.accept(first);
        String document = enrolled.environment().document();
        add.accept(listInFull(window.named(document)));
        if (found.isEmpty()) {
            add.accept(listInFull(window.executing()));
        }
        if (found.isEmpty()) {
            add.accept(list(window.until(window.after().plus(FIRST_COMMAND))));
        }
        found.values().stream()
                .map(ListedCommand::document)
                .filter(name -> !name.equals(document))
                .findFirst()
                .ifPresent(oldName -> add.accept(listInFull(window.named(oldName))));
        return new Found(List.copyOf(found.values()), false);
    }

    /** Returns the drain commands among the first page's worth since then. */
    List<ListedCommand> since(String instance, Instant time) {
        return list(CommandQuery.ofInstance(instance, time)).drains();
    }

    /** Returns what one document has run on an instance, as far back as any hold can last. */
    CommandListing ofDocument(String instance, String document) {
        return list(
                sinceAnyHold(instance).named(document), Integer.MAX_VALUE, RunCommand.MOST_PAGES, runCommand::commands);
    }

    CommandListing ofAccount(CommandQuery query, int mostPages) {
        return list(
                query,
                Integer.MAX_VALUE,
                mostPages,
                (same, token) -> Calls.insist(() -> runCommand.commands(same, token)));
    }

    private CommandQuery sinceAnyHold(String instance) {
        return CommandQuery.ofInstance(
                instance, clock.instant().minus(Limits.LONGEST_HOLD).minus(Limits.HOLD_MARGIN));
    }

    /** Reads one page's worth of commands, however SSM spreads them over pages. */
    private CommandListing list(CommandQuery query) {
        return list(query, RunCommand.PAGE, RunCommand.MOST_PAGES, runCommand::commands);
    }

    private CommandListing listInFull(CommandQuery query) {
        CommandListing listing = list(query, Integer.MAX_VALUE, RunCommand.MOST_PAGES, runCommand::commands);
        if (!listing.complete()) {
            throw new AwsFailure(
                    AwsFailure.Kind.TEMPORARY,
                    "ssm:ListCommands: the listing was cut short after " + RunCommand.MOST_PAGES
                            + " pages, so it proves nothing");
        }
        return listing;
    }

    private static CommandListing list(
            CommandQuery query,
            int enough,
            int mostPages,
            BiFunction<CommandQuery, Optional<String>, CommandListing> readPage) {
        CommandListing listing = readPage.apply(query, Optional.empty());
        for (int pages = 1; pages < mostPages && !listing.complete() && listing.size() < enough; pages++) {
            listing = listing.followedBy(readPage.apply(query, listing.next()));
        }
        return listing;
    }
}
