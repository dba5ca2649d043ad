package dev.gracefuldrain.operations.drains;

import com.google.common.collect.Streams;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.ScalingActivity;
import dev.gracefuldrain.operations.Entry;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An instance that is draining, or waiting to.
 *
 * @param activity the latest scaling activity that names it, if Auto Scaling shows one
 * @param commands this hold's commands, oldest first; empty if they could not be read
 */
public record Hold(
        Entry entry,
        String group,
        String instance,
        Optional<ScalingActivity> activity,
        Optional<List<CommandRun>> commands) {
    static HoldRules rules(Entry entry) {
        return new HoldRules(
                entry.hook(),
                entry.spec().timing().timeout(),
                entry.spec().timing().grace(),
                entry.scriptLogs());
    }

    /** Returns when Auto Scaling began to take the instance out, if that shows yet. */
    Optional<Instant> since() {
        return activity.filter(ScalingActivity::open).map(ScalingActivity::start);
    }

    public Optional<Instant> start() {
        return Stream.concat(
                        since().stream(),
                        known().stream().map(run -> run.command().requested()))
                .min(Comparator.naturalOrder());
    }

    /** Returns the first command that runs, since a later one only waits for it; or else the last command. */
    Optional<CommandRun> command() {
        return known().stream().filter(CommandRun::running).findFirst().or(() -> Streams.findLast(known().stream()));
    }

    Optional<Instant> deadline() {
        return rules(entry).deadline(known());
    }

    List<CommandRun> known() {
        return commands.orElse(List.of());
    }

    Hold withCommands(List<CommandRun> runs) {
        return new Hold(entry, group, instance, activity, commands.map(known -> HoldRules.counted(runs)));
    }
}
