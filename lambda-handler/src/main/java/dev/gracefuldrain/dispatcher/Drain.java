package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The commands of one hold, oldest first. */
record Drain(Environment environment, List<Run> runs) {
    Drain {
        // A run by hand or a false spot warning that found the instance in service must not start the clock.
        runs = runs.stream()
                .filter(run -> !run.notTerminating()
                        || (run.command().mode() == Mode.DRAIN
                                && run.command().deadline().isPresent()))
                .sorted(Comparator.comparing((Run run) -> run.command().requested())
                        .thenComparing(run -> run.command().id()))
                .toList();
    }

    /**
     * Leaves out the commands of earlier holds, which an instance has when a warm pool reuses it.
     *
     * @param since when this hold's scaling activity began, if Auto Scaling shows it
     */
    static List<Command> ofThisHold(
            Environment environment, List<Command> commands, Optional<Instant> since, Instant now) {
        Instant from = since.orElseGet(() ->
                now.minus(environment.timeout()).minus(environment.grace()).minus(Limits.HOLD_MARGIN));
        // A spot warning comes minutes before the activity that it leads to.
        Instant spotFrom = from.minus(Limits.HOLD_MARGIN);
        return commands.stream()
                .filter(command -> command.hook().equals(environment.hook()))
                .filter(command -> !command.requested().isBefore(command.mode() == Mode.SPOT ? spotFrom : from))
                .toList();
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    Run first() {
        return runs.get(0);
    }

    Run last() {
        return runs.get(runs.size() - 1);
    }

    boolean any(Predicate<Run> test) {
        return runs.stream().anyMatch(test);
    }

    Optional<Run> latest(Predicate<Run> test) {
        return runs.stream().filter(test).reduce((earlier, later) -> later);
    }

    boolean has(Mode mode) {
        return any(run -> run.command().mode() == mode);
    }

    /** The earliest that any command was given, so neither a second try nor a new `timeout` moves it. */
    Instant deadline(Instant now) {
        return runs.stream()
                .map(Run::command)
                .map(command ->
                        command.deadline().orElseGet(() -> command.requested().plus(environment.timeout())))
                .min(Comparator.naturalOrder())
                .orElseGet(() -> now.plus(environment.timeout()));
    }

    /** Commands that join a drain share its outcome. The first stands for them all, unless another one alarms. */
    Optional<Ending> verdict() {
        List<Ending> verdicts =
                runs.stream().flatMap(run -> run.verdict().stream()).toList();
        return verdicts.stream()
                .filter(ending -> ending.outcome().alarms())
                .findFirst()
                .or(() -> verdicts.stream()
                        .filter(ending -> ending.outcome() == Outcome.DRAINED)
                        .findFirst())
                .or(() -> verdicts.stream().findFirst());
    }
}
