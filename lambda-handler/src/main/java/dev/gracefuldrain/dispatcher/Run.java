package dev.gracefuldrain.dispatcher;

import java.util.Optional;

/**
 * A command and what has become of it.
 *
 * @param started whether SSM says that the script began
 * @param exitCode negative when there is none
 * @param detail what the script's last line adds to its outcome, or else empty
 */
record Run(Command command, State state, boolean started, int exitCode, String detail) {
    private static final int NOT_TERMINATING = 13;
    private static final int NO_WITNESS = 14;
    private static final int ENDED_BY_ANOTHER = 15;

    enum State {
        PENDING,
        RUNNING,
        CANCELLED,
        ENDED
    }

    static Run pending(Command command) {
        return new Run(command, State.PENDING, false, -1, "");
    }

    boolean over() {
        return state == State.ENDED || state == State.CANCELLED;
    }

    /** The script found its instance in service. */
    boolean notTerminating() {
        return state == State.ENDED && exitCode == NOT_TERMINATING;
    }

    /** The script could not prove that its instance is going, so it signalled nothing. */
    boolean touchedNothing() {
        return notTerminating() || (state == State.ENDED && exitCode == NO_WITNESS);
    }

    /** The end of the drain, if this run reached one. A script that died has none. */
    Optional<Ending> verdict() {
        if (state == State.CANCELLED) {
            return ending(Outcome.SKIPPED, "An operator cancelled the drain");
        }
        if (state != State.ENDED) {
            return Optional.empty();
        }
        return switch (exitCode) {
            case 0 -> ending(Outcome.DRAINED, "All work finished");
            case 10 -> ending(Outcome.TIMED_OUT, "Work was left at the deadline");
            case 11 -> ending(Outcome.STEP_FAILED, "A step or an `after` line failed");
            case 12 -> ending(Outcome.NOTHING_FOUND, "A step that is not optional matched nothing");
            case ENDED_BY_ANOTHER -> ending(Outcome.SKIPPED, "Something else ended the lifecycle action in mid-drain");
            default -> Optional.empty();
        };
    }

    private Optional<Ending> ending(Outcome outcome, String reason) {
        return Optional.of(new Ending(outcome, reason + (detail.isEmpty() ? "" : ": " + detail) + ".", this));
    }
}
