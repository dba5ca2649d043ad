package dev.gracefuldrain.contract;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Says which commands belong to a hold, which is the time for which an environment's hook keeps one instance waiting.
 *
 * @param grace how long the script may run past its deadline
 * @param scriptLogs whether the script's output goes to CloudWatch Logs
 */
public record HoldRules(String hook, Duration timeout, Duration grace, boolean scriptLogs) {
    /**
     * Leaves out the commands of other hooks, and those of earlier holds, which an instance from a warm pool has.
     *
     * @param activity the latest scaling activity that names the instance
     */
    public List<ListedCommand> select(List<ListedCommand> listed, Optional<ScalingActivity> activity, Instant now) {
        Instant spotFrom = earliestRequest(activity, now);
        Instant from = spotFrom.plus(Limits.HOLD_MARGIN);
        List<ListedCommand> selected = listed.stream()
                .filter(each -> each.command().hook().equals(hook))
                .filter(each -> !each.command()
                        .requested()
                        .isBefore(each.command().mode() == CommandMode.SPOT ? spotFrom : from))
                .toList();
        return activity.filter(ScalingActivity::open).isPresent() ? selected : withLatestDeadline(selected);
    }

    /** Every try of one hold has about the same deadline, so a much earlier deadline belongs to an earlier hold. */
    private static List<ListedCommand> withLatestDeadline(List<ListedCommand> listed) {
        Instant from = listed.stream()
                .flatMap(each -> each.command().deadline().stream())
                .reduce(Instant.EPOCH, (one, other) -> one.isAfter(other) ? one : other)
                .minus(Limits.START);
        return listed.stream()
                .filter(each -> each.command().mode() == CommandMode.SPOT
                        || each.command().deadline().filter(from::isAfter).isEmpty())
                .toList();
    }

    /** Returns how far back {@link #select} looks. A spot warning comes minutes before the activity that it leads to. */
    public Instant earliestRequest(Optional<ScalingActivity> activity, Instant now) {
        Instant longest = now.minus(longestHold());
        // A finished activity came before the hold, whose own activity does not show.
        return activity.map(latest -> latest.end()
                        .map(end -> end.isAfter(longest) ? end : longest)
                        .orElse(latest.start()))
                .orElse(longest)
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

    /** Returns when even a script that started late has given its last call, run its after lines and reported. */
    public Instant reportDue(DrainCommand running, Instant deadline) {
        Instant latestStart = running.requested().plus(Limits.START);
        // A stall counts from the deadline at the latest, so that the hook's margin covers it.
        Instant afterStall =
                Collections.min(List.of(latestStart, deadline)).plus(scriptLogs ? Limits.LOG_STALL : Duration.ZERO);
        return Collections.max(List.of(deadline, latestStart, afterStall))
                .plus(grace)
                .plus(Limits.REPORT);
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
