package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.Outcome;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The commands of one hold, oldest first.
 *
 * @param partial whether earlier commands may be missing, because their listing was cut short
 * @param dated whether the scaling activity shows that none is from an earlier hold
 */
record Drain(Environment environment, List<CommandRun> runs, boolean partial, boolean dated) {
    Drain {
        runs = HoldRules.counted(runs);
    }

    Drain(Environment environment, List<CommandRun> runs) {
        this(environment, runs, false, false);
    }

    /** A command that still runs then has no work to wait for. One that failed or was cancelled does not speak for the others. */
    boolean hasEnded() {
        return dated
                && result().map(Ending::outcome)
                        .filter(outcome -> outcome != Outcome.STEP_FAILED && outcome != Outcome.SKIPPED)
                        .isPresent();
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    CommandRun first() {
        return runs.get(0);
    }

    CommandRun last() {
        return runs.get(runs.size() - 1);
    }

    boolean any(Predicate<CommandRun> test) {
        return runs.stream().anyMatch(test);
    }

    Optional<CommandRun> latest(Predicate<CommandRun> test) {
        return runs.stream().filter(test).reduce((earlier, later) -> later);
    }

    boolean has(CommandMode mode) {
        return any(run -> run.command().mode() == mode);
    }

    /** Before the first command, the deadline is the whole timeout from now. */
    Instant deadline(Instant now) {
        return environment.holdRules().deadline(runs).orElseGet(() -> now.plus(environment.timeout()));
    }

    /** The deadline tells when the first command was sent, even if that one ran under the document's old name. */
    Instant firstRequest() {
        Instant listed = first().command().requested();
        return has(CommandMode.SPOT)
                ? listed
                : Collections.min(List.of(listed, deadline(listed).minus(environment.timeout())));
    }

    /** Commands that join a drain share its outcome. One that alarms stands for them all, or else the least sure that ended it. */
    Optional<Ending> result() {
        return runs.stream()
                .flatMap(run -> Ending.reportedBy(run).stream())
                .min(Comparator.comparing((Ending ending) -> !ending.outcome().alarms())
                        .thenComparing(ending -> ending.outcome() != Outcome.UNVERIFIED)
                        .thenComparing(ending -> ending.outcome() != Outcome.DRAINED));
    }
}
