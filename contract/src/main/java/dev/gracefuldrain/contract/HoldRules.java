package dev.gracefuldrain.contract;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Says which commands belong to a hold, which is the time for which an environment's hook keeps one instance waiting.
 *
 * @param grace how long the script may run past its deadline
 */
public record HoldRules(String hook, Duration timeout, Duration grace) {
    /**
     * Leaves out the commands of other hooks, and those of earlier holds, which an instance from a warm pool has.
     *
     * @param activity the latest scaling activity that names the instance
     */
    public List<ListedCommand> select(List<ListedCommand> listed, Optional<ScalingActivity> activity, Instant now) {
        Instant spotFrom = earliestRequest(activity, now);
        Instant from = spotFrom.plus(Limits.HOLD_MARGIN);
        return listed.stream()
                .filter(each -> each.command().hook().equals(hook))
                .filter(each -> !each.command()
                        .requested()
                        .isBefore(each.command().mode() == CommandMode.SPOT ? spotFrom : from))
                .toList();
    }

    /** Returns how far back {@link #select} looks. A spot warning comes minutes before the activity that it leads to. */
    public Instant earliestRequest(Optional<ScalingActivity> activity, Instant now) {
        return activity.map(ScalingActivity::earliestHold)
                .orElseGet(() -> now.minus(longestHold()))
                .minus(Limits.HOLD_MARGIN);
    }

    public Duration longestHold() {
        return timeout.plus(grace).plus(Limits.HOLD_MARGIN);
    }

    /**
     * Returns the runs that count, oldest first. A run by hand or after a false spot warning that found the instance in
     * service does not count, because it must not start the clock.
     */
    public static List<CommandRun> counted(List<CommandRun> runs) {
        return runs.stream()
                .filter(run -> !run.exitedWith(ScriptExit.NOT_TERMINATING)
                        || (run.command().mode() == CommandMode.DRAIN
                                && run.command().deadline().isPresent()))
                .sorted(Comparator.comparing((CommandRun run) -> run.command().requested())
                        .thenComparing(run -> run.command().id()))
                .toList();
    }

    /** Returns the earliest deadline that any command was given, so neither a second try nor a new timeout moves it. */
    public Optional<Instant> deadline(List<CommandRun> runs) {
        return runs.stream()
                .map(CommandRun::command)
                .map(command ->
                        command.deadline().orElseGet(() -> command.requested().plus(timeout)))
                .min(Comparator.naturalOrder());
    }
}
