package dev.gracefuldrain.contract;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One of the dispatcher's outcome lines. A termination can have several, since nothing stores that it has one.
 *
 * @param began when the first command was requested, or with no command when the scaling activity began, if known
 * @param fromHistory a sweep copied it from SSM's history, so {@code seconds} is only an upper limit
 */
public record LoggedOutcome(
        Instant time,
        String environment,
        String instance,
        String outcome,
        Optional<Instant> began,
        long seconds,
        String reason,
        Optional<String> commandId,
        boolean fromHistory) {
    /** The line's field that says where its facts came from, and its value for a line from SSM's history. */
    public static final String SOURCE = "source";

    public static final String HISTORY = "history";

    /** An instance cannot go back into service and be drained again this quickly. */
    private static final Duration BETWEEN_HOLDS = Duration.ofSeconds(45);

    /** Two invocations can each send a command, or each record a release, this far apart. */
    public static final Duration RACE = Duration.ofMinutes(2);

    /** A release that keeps failing is recorded again by each sweep that gets that far. */
    private static final Duration LONGEST_REPEAT = Duration.ofHours(2);

    private static final Comparator<LoggedOutcome> BEST_FIRST = Comparator.comparing(
                    (LoggedOutcome line) -> !line.alarms())
            .thenComparing(line -> line.is(Outcome.UNCONFIRMED) || line.is(Outcome.GONE))
            .thenComparing(LoggedOutcome::fromHistory)
            .thenComparing(LoggedOutcome::time);

    /** Returns the line that says most about each termination, oldest first. One that alarms is never hidden. */
    public static List<LoggedOutcome> oneForEachTermination(List<LoggedOutcome> lines) {
        return lines.stream().collect(Collectors.groupingBy(LoggedOutcome::instance)).values().stream()
                .flatMap(ofInstance -> byTermination(ofInstance).stream())
                .map(same -> Collections.min(same, BEST_FIRST))
                .sorted(Comparator.comparing(LoggedOutcome::time).thenComparing(LoggedOutcome::instance))
                .toList();
    }

    private static List<List<LoggedOutcome>> byTermination(List<LoggedOutcome> lines) {
        List<List<LoggedOutcome>> terminations = new ArrayList<>();
        for (LoggedOutcome line : lines) {
            List<LoggedOutcome> same = new ArrayList<>(List.of(line));
            for (Iterator<List<LoggedOutcome>> others = terminations.iterator(); others.hasNext(); ) {
                List<LoggedOutcome> other = others.next();
                if (other.stream().anyMatch(line::sameTermination)) {
                    same.addAll(other);
                    others.remove();
                }
            }
            terminations.add(same);
        }
        return terminations;
    }

    public boolean alarms() {
        return Outcome.named(outcome).filter(Outcome::alarms).isPresent();
    }

    private boolean is(Outcome named) {
        return outcome.equals(named.toString());
    }

    private boolean sameTermination(LoggedOutcome other) {
        if (repeatsDeathOf(other) || other.repeatsDeathOf(this)) {
            return true;
        }
        boolean commandsRaced = commandId.isPresent()
                && other.commandId.isPresent()
                && Duration.between(start(), other.start()).abs().compareTo(RACE) < 0;
        if (commandsRaced) {
            return true;
        }
        if (start().isBefore(other.end().plus(BETWEEN_HOLDS)) && other.start().isBefore(end().plus(BETWEEN_HOLDS))) {
            return true;
        }
        if (commandId.isPresent() || other.commandId.isPresent()) {
            return commandId.equals(other.commandId);
        }
        // A warm pool can take the same instance back many times a day, and each of those is skipped.
        return (began.isEmpty() || other.began.isEmpty())
                && outcome.equals(other.outcome)
                && Duration.between(time, other.time).abs().compareTo(is(Outcome.SKIPPED) ? RACE : LONGEST_REPEAT) < 0;
    }

    /** When a dead instance's release fails and EC2 then does not answer, the instance is sent a command as if it lived. */
    private boolean repeatsDeathOf(LoggedOutcome earlier) {
        return earlier.is(Outcome.GONE)
                && (is(Outcome.GONE) || is(Outcome.UNCONFIRMED))
                && !start().isBefore(earlier.start())
                && start().isBefore(earlier.time.plus(LONGEST_REPEAT));
    }

    private Instant start() {
        return began.orElseGet(() -> time.minusSeconds(seconds));
    }

    /** A line with no command is written at the release. Of the others, only some know when the drain ended. */
    private Instant end() {
        if (commandId.isEmpty()) {
            return time;
        }
        return start().plusSeconds(fromHistory || is(Outcome.UNCONFIRMED) ? 0 : seconds);
    }
}
