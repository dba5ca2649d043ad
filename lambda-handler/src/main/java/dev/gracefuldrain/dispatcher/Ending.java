package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.Outcome;
import java.util.Optional;

/**
 * An outcome with its evidence.
 *
 * @param reason one sentence for a person
 * @param command the command whose output tells the story, if any was sent
 */
record Ending(Outcome outcome, String reason, Optional<CommandRun> command) {
    Ending(Outcome outcome, String reason, CommandRun command) {
        this(outcome, reason, Optional.of(command));
    }

    Ending(Outcome outcome, String reason) {
        this(outcome, reason, Optional.empty());
    }

    /** Returns the end of the drain, if this run reached one. The script's last line tells its causes apart. */
    static Optional<Ending> reportedBy(CommandRun run) {
        return run.outcome().map(outcome -> {
            String meaning =
                    run.state() == CommandRun.State.CANCELLED ? "An operator cancelled the drain" : outcome.meaning();
            // A clean drain's detail is whole sentences, which say more than the meaning does.
            String lead = outcome == Outcome.DRAINED ? "" : meaning + ": ";
            String reason = run.detail().isEmpty() ? meaning : lead + run.detail();
            // A full stop after a line of config would be pasted along with it.
            return new Ending(outcome, reason.matches("(?s).*[]}'\".]") ? reason : reason + ".", run);
        });
    }
}
