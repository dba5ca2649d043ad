package dev.gracefuldrain.contract;

import java.util.Optional;

/**
 * A drain command and what has become of it.
 *
 * @param started whether SSM says that the script began
 * @param exitCode negative when there is none
 * @param detail what the script's last line adds to its outcome, or else empty
 */
public record CommandRun(DrainCommand command, State state, boolean started, int exitCode, String detail) {

    /** SSM's statuses, as far as they make a difference to a drain. */
    public enum State {
        PENDING,
        RUNNING,
        CANCELLED,
        ENDED;

        /** A status that AWS adds later counts as running, which can only make us wait. */
        public static State of(String status) {
            return switch (status) {
                case "Pending", "Delayed" -> PENDING;
                case "Cancelling", "Cancelled" -> CANCELLED;
                case "Success", "Failed", "TimedOut" -> ENDED;
                default -> RUNNING;
            };
        }

        public boolean over() {
            return this == ENDED || this == CANCELLED;
        }
    }

    public static CommandRun pending(DrainCommand command) {
        return new CommandRun(command, State.PENDING, false, -1, "");
    }

    /** Reads the fields of a GetCommandInvocation reply. A text that is absent is given as empty, and a code as -1. */
    public static CommandRun of(
            DrainCommand command, String status, String statusDetails, int responseCode, String start, String output) {
        State state =
                State.of(status) == State.RUNNING && statusDetails.equals("Delayed") ? State.PENDING : State.of(status);
        // Only Success means 0, whatever code a command that never ran may show.
        int exitCode = status.equals("Success") ? 0 : responseCode > 0 ? responseCode : -1;
        boolean started = state == State.RUNNING || exitCode >= 0 || (state != State.PENDING && !start.isEmpty());

        return new CommandRun(
                command,
                state,
                started,
                exitCode,
                OutcomeLine.endOf(output).map(OutcomeLine::detail).orElse(""));
    }

    public boolean over() {
        return state.over();
    }

    public boolean running() {
        return state == State.RUNNING;
    }

    public boolean exitedWith(ScriptExit exit) {
        return state == State.ENDED && exitCode == exit.code();
    }

    /** Returns the outcome of the drain, if this run reached one. A script that died reached none. */
    public Optional<Outcome> outcome() {
        return switch (state) {
            case CANCELLED -> Optional.of(Outcome.SKIPPED);
            case ENDED -> Outcome.ofExitCode(exitCode);
            case PENDING, RUNNING -> Optional.empty();
        };
    }
}
