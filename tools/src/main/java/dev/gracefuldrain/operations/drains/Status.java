package dev.gracefuldrain.operations.drains;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Drains in progress and recent outcomes.
 *
 * @param outcomes the newest, first
 * @param counts of every outcome in the window, shown or not
 * @param unknown what could not be read, so that the rest may be incomplete
 * @param ok false if a drain is overdue, an outcome alarmed or something is unknown
 */
public record Status(
        boolean ok,
        List<Draining> draining,
        List<Quiet> quiet,
        List<OutcomeRecord> outcomes,
        Map<String, Long> counts,
        List<String> unknown) {
    /** Where a drain stands. */
    public enum State {
        NO_COMMAND("no command yet: the dispatcher is trying"),
        PENDING("the command has not reached the instance yet"),
        DRAINING("the script waits for work"),
        SPOT("draining after a spot warning"),
        ENDED("the script has ended: the dispatcher acts next"),
        OTHER_HOOK("our hook does not hold it, and another tool's does"),
        OVERDUE("overdue: it should have been released; run doctor"),
        UNKNOWN("held; its commands could not be read");

        private final String meaning;

        State(String meaning) {
            this.meaning = meaning;
        }

        public String meaning() {
            return meaning;
        }

        @Override
        public String toString() {
            return Ascii.toLowerCase(name()).replace('_', '-');
        }
    }

    /**
     * An instance in service that an operator has quieted.
     *
     * @param state {@code quieting}, {@code quiet}, {@code resuming}, or the outcome of a quiet that did not end clean
     * @param until when its workers come back by themselves
     */
    public record Quiet(String environment, String instance, String state, Instant until, String detail) {}

    /**
     * One instance.
     *
     * @param deadline when waiting for work ends
     * @param otherHooks its group's other termination hooks. No read shows which of them still hold it
     */
    public record Draining(
            String environment,
            String instance,
            String group,
            State state,
            Optional<Instant> since,
            Optional<Long> seconds,
            Optional<Instant> deadline,
            Optional<String> commandId,
            List<String> otherHooks,
            List<String> lastLines) {}
}
