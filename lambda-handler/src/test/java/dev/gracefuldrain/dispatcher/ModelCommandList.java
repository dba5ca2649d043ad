package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.ListedCommand;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** ListCommands in the model, with its filters and pages, and the commands of other tools. */
final class ModelCommandList {
    private static final int PAGE = 50;

    /** The key orders the listing, and the last one of a page is its token. Another tool's command is null. */
    private record Entry(long key, ModelCommand command) {}

    private ModelCommandList() {}

    /** A token is the last key that was listed, and the number of empty pages that have followed it. */
    static CommandListing page(Cloud cloud, ModelNetwork network, CommandQuery query, Optional<String> token) {
        String[] parts = token.orElse(Long.MIN_VALUE + " 0").split(" ", -1);
        long lastKey = Long.parseLong(parts[0]);
        int empty = Integer.parseInt(parts[1]);
        if (empty < cloud.emptyPages || network.emptyPage()) {
            return new CommandListing(List.of(), List.of(), Optional.of(lastKey + " " + (empty + 1)));
        }
        long time = network.readTime();
        List<Entry> rest = entries(cloud, query, time);
        rest.removeIf(entry -> entry.key() <= lastKey);
        rest.sort(Comparator.comparingLong(Entry::key));

        List<ListedCommand> drains = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (Entry entry : rest.subList(0, Math.min(PAGE, rest.size()))) {
            ModelCommand command = entry.command();
            if (command == null) {
                others.add("other");
            } else {
                drains.add(new ListedCommand(
                        command.listed,
                        command.document,
                        List.of(command.termination.instance.id),
                        command.statusAsOf(time)));
            }
        }
        return new CommandListing(
                drains,
                others,
                rest.size() > PAGE ? Optional.of(rest.get(PAGE - 1).key() + " 0") : Optional.empty());
    }

    private static List<Entry> entries(Cloud cloud, CommandQuery query, long time) {
        long after = Timeline.time(query.after());
        long before = Math.min(time, query.before().map(Timeline::time).orElse(time));
        int direction = cloud.listsNewestFirst ? -1 : 1;
        List<Entry> entries = new ArrayList<>();
        long tieBreak = 0;
        for (ModelInstance instance : query.instance()
                .<Collection<ModelInstance>>map(id -> List.of(cloud.instances.get(id)))
                .orElse(cloud.instances.values())) {
            tieBreak++;
            for (ModelCommand command : instance.commands) {
                long requested = Timeline.time(command.listed.requested());
                if (requested > after
                        && requested <= before
                        && query.document().orElse(command.document).equals(command.document)
                        && !(query.onlyExecuting() && command.status.asOf(time).over())) {
                    entries.add(new Entry(direction * (requested * 10_000 + tieBreak), command));
                }
            }
            if (query.document().isEmpty() && !query.onlyExecuting() && instance.otherCommandsSince <= before) {
                long first = Math.floorDiv(Math.max(after, instance.otherCommandsSince), Timeline.MINUTE) + 1;
                for (long at = first * Timeline.MINUTE; at <= before; at += Timeline.MINUTE) {
                    entries.add(new Entry(direction * (at * 10_000 - tieBreak), null));
                }
            }
        }
        return entries;
    }
}
