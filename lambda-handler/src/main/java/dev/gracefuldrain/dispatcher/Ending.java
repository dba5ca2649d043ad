package dev.gracefuldrain.dispatcher;

import java.util.Optional;

/**
 * An outcome with its evidence.
 *
 * @param reason one sentence for a person
 * @param command the command whose output tells the story, if any was sent
 */
record Ending(Outcome outcome, String reason, Optional<Run> command) {
    Ending(Outcome outcome, String reason, Run command) {
        this(outcome, reason, Optional.of(command));
    }

    Ending(Outcome outcome, String reason) {
        this(outcome, reason, Optional.empty());
    }
}
