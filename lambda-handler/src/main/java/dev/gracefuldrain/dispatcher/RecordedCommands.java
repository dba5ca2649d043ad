package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.DrainCommand;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The commands whose drain this process has recorded, which a sweep need not copy from SSM's history again. No decision
 * about an instance reads it, and losing it only repeats log lines.
 */
final class RecordedCommands {
    /** This covers a mass scale-in many times over, in about 3 MB. */
    private static final int MOST = 20_000;

    private final Set<String> ids = new LinkedHashSet<>();

    synchronized void add(DrainCommand command) {
        if (ids.add(command.id()) && ids.size() > MOST) {
            ids.remove(ids.iterator().next());
        }
    }

    synchronized boolean has(DrainCommand command) {
        return ids.contains(command.id());
    }
}
