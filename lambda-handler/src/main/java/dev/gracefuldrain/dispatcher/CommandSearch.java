package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds drain commands with a bounded number of calls, whatever other tools send through Run Command. */
record CommandSearch(RunCommand runCommand, InstantSource clock) {
    /**
     * Drain commands, which may be those of several holds.
     *
     * @param complete false if some may be missing
     */
    record Found(List<ListedCommand> commands, boolean complete) {}

    /** A hold's first command is sent this soon after the start of its window, unless a load balancer is very slow. */
    private static final Duration FIRST_COMMAND = Duration.ofMinutes(45);

    private static final int FEW_PAGES = 5;
    private static final int DRAINS_FOR_A_PAGE = 10;

    /** A sweep must have time left for the instances, however slowly SSM answers. */
    private static final Duration LONGEST_LISTING = Duration.ofSeconds(30);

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
        List<CommandListing> listings = new ArrayList<>(List.of(first));
        Supplier<List<ListedCommand>> found = () -> rules.select(
                listings.stream().flatMap(listing -> listing.drains().stream()).toList(), activity, now);
        String document = enrolled.environment().document();
        listings.add(list(window.named(document)));
        if (found.get().isEmpty()) {
            listings.add(list(window.executing()));
        }
        boolean cutShort = listings.stream().skip(1).anyMatch(listing -> !listing.complete());
        if (found.get().isEmpty()) {
            listings.add(list(window.until(window.after().plus(FIRST_COMMAND))));
        }
        if (found.get().isEmpty() && cutShort) {
            throw new AwsFailure(
                    AwsFailure.Kind.TEMPORARY,
                    "ssm:ListCommands: the listing was cut short, so it does not prove that no command was sent");
        }
        found.get().stream()
                .map(ListedCommand::document)
                .filter(name -> !name.equals(document))
                .findFirst()
                .ifPresent(oldName -> listings.add(list(window.named(oldName))));
        // A command can be in several listings, and the last one shows it best.
        Map<String, ListedCommand> byId = new LinkedHashMap<>();
        found.get().forEach(listed -> byId.put(listed.command().id(), listed));
        return new Found(List.copyOf(byId.values()), false);
    }

    /** Returns the drain commands among the first page's worth since then. */
    List<ListedCommand> since(String instance, Instant time) {
        return list(CommandQuery.ofInstance(instance, time)).drains();
    }

    /** Returns what one document has run on an instance, as far back as any hold can last. */
    CommandListing ofDocument(String instance, String document) {
        return list(sinceAnyHold(instance).named(document));
    }

    /**
     * Lists the commands of every instance. It reads on past a few pages only while they hold drains, so that other
     * tools' commands cannot make each sweep costly.
     */
    CommandListing ofAccount(CommandQuery query) {
        Instant stop = clock.instant().plus(LONGEST_LISTING);
        CommandListing listing = Calls.insist(() -> runCommand.commands(query, Optional.empty()));
        for (int pages = 1;
                !listing.complete()
                        && pages < FEW_PAGES + listing.drains().size() / DRAINS_FOR_A_PAGE
                        && clock.instant().isBefore(stop);
                pages++) {
            Optional<String> token = listing.next();
            listing = listing.followedBy(Calls.insist(() -> runCommand.commands(query, token)));
        }
        return listing;
    }

    private CommandQuery sinceAnyHold(String instance) {
        return CommandQuery.ofInstance(
                instance, clock.instant().minus(Limits.LONGEST_HOLD).minus(Limits.HOLD_MARGIN));
    }

    /** Reads one page's worth of commands, however SSM spreads them over pages. */
    private CommandListing list(CommandQuery query) {
        CommandListing listing = runCommand.commands(query, Optional.empty());
        for (int pages = 1;
                !listing.complete() && pages < RunCommand.MOST_PAGES && listing.size() < RunCommand.PAGE;
                pages++) {
            listing = listing.followedBy(runCommand.commands(query, listing.next()));
        }
        return listing;
    }
}
