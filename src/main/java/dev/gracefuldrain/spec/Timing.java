package dev.gracefuldrain.spec;

import com.google.common.collect.Comparators;
import dev.gracefuldrain.contract.Limits;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/**
 * Every time limit of a drain. They all follow from {@code timeout}, so that they cannot disagree.
 *
 * @param timeout the longest wait for work
 * @param heartbeatTimeout the hook's
 * @param afterTimeout the limit on all {@code after} lines together; zero when there are none
 */
public record Timing(Duration timeout, Duration heartbeatTimeout, Duration afterTimeout) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
    public static final Duration DEFAULT_AFTER_TIMEOUT = Duration.ofMinutes(5);

    /** Sidekiq gives its jobs 25 s after TERM, and only then puts them back on the queue. */
    public static final Duration LAST_CALL = Limits.LAST_CALL;

    /** The dispatcher heartbeats once a minute, and a sweep can be lost. */
    public static final Duration SHORTEST_BACKSTOPPED_HEARTBEAT = Limits.SHORTEST_BACKSTOPPED_HEARTBEAT;

    /** SSM kills a command with no warning, so the script's own deadline must come well before. */
    private static final Duration STEP_MARGIN = Duration.ofMinutes(2);

    /** The hook also has to cover the tries to deliver a command, and the sweep that releases the instance. */
    public static final Duration HOLD_MARGIN = Limits.HOLD_MARGIN;

    /** Lets several sweeps fail before the hook gives up. */
    private static final Duration SHORTEST_DERIVED_HEARTBEAT = Duration.ofMinutes(5);

    private static final Duration SHORTEST_HEARTBEAT = Duration.ofSeconds(30);
    private static final Duration LONGEST_HEARTBEAT = Duration.ofHours(2);

    private static final Duration LONGEST_AFTER = Duration.ofHours(12);
    private static final int MOST_HEARTBEAT_TIMEOUTS = 100;

    public Timing {
        within("heartbeatTimeout", heartbeatTimeout, SHORTEST_HEARTBEAT, LONGEST_HEARTBEAT);
        within("afterTimeout", afterTimeout, Duration.ZERO, LONGEST_AFTER);
        Duration overhead = overhead(afterTimeout);
        Duration longest = Limits.LONGEST_HOLD.minus(overhead);
        if (timeout.compareTo(longest) > 0) {
            throw new InvalidValueException(
                    "timeout",
                    Durations.format(timeout),
                    "is more than a lifecycle hook can wait (at most " + Durations.format(longest)
                            + ", so that the whole drain fits AWS's limit of 48h)");
        }
        within("timeout", timeout, Duration.ofSeconds(1), longest);
        Duration needed = shortestHeartbeatFor(timeout.plus(overhead));
        if (heartbeatTimeout.compareTo(needed) < 0) {
            throw new InvalidValueException(
                    "heartbeatTimeout",
                    Durations.format(heartbeatTimeout),
                    "would end the drain early, since a hook waits at most 100 heartbeat timeouts: raise it to "
                            + Durations.format(needed) + ", or remove it");
        }
    }

    /** If no heartbeat timeout is given, it is {@code timeout} where AWS allows, so a drain needs no heartbeat. */
    public static Timing of(Duration timeout, Optional<Duration> heartbeatTimeout, Duration afterTimeout) {
        Duration wanted = Comparators.max(timeout, afterTimeout);
        Duration derived = Comparators.min(Comparators.max(wanted, SHORTEST_DERIVED_HEARTBEAT), LONGEST_HEARTBEAT);
        return new Timing(timeout, heartbeatTimeout.orElse(Duration.ofSeconds(derived.toSeconds())), afterTimeout);
    }

    /** Returns the {@code timeout} in whole minutes that covers a wait, or the longest that a hook allows. */
    public Duration timeoutFor(Duration wait) {
        return Comparators.min(wait.plusSeconds(59), Limits.LONGEST_HOLD.minus(overhead(afterTimeout)))
                .truncatedTo(ChronoUnit.MINUTES);
    }

    /** The script's mean pause between heartbeats. Three in a row may be lost. */
    public Duration heartbeatInterval() {
        return Duration.ofSeconds(Math.min(heartbeatTimeout.toSeconds() / 5, 300));
    }

    /** How long the script may go on after its deadline. */
    public Duration grace() {
        return LAST_CALL.plus(afterTimeout);
    }

    /** The SSM step's own limit. */
    public Duration stepTimeout() {
        return timeout.plus(grace()).plus(STEP_MARGIN);
    }

    /** How long the hook must be able to hold an instance. */
    public Duration longestHold() {
        return timeout.plus(overhead(afterTimeout));
    }

    private static Duration overhead(Duration afterTimeout) {
        return LAST_CALL.plus(afterTimeout).plus(HOLD_MARGIN);
    }

    private static Duration shortestHeartbeatFor(Duration hold) {
        return Duration.ofSeconds((hold.toSeconds() + MOST_HEARTBEAT_TIMEOUTS - 1) / MOST_HEARTBEAT_TIMEOUTS);
    }

    private static void within(String key, Duration value, Duration least, Duration most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0 || value.toNanosPart() != 0) {
            throw new InvalidValueException(
                    key,
                    Durations.format(value),
                    "is out of range: use whole seconds, from " + Durations.format(least) + " to "
                            + Durations.format(most));
        }
    }
}
