package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import java.time.Instant;

/** What the decision table says to do. */
sealed interface Action {
    record Send(CommandMode mode, Instant deadline) implements Action {}

    record Wait(String reason) implements Action {}

    /** Record the outcome, and then let the instance go. */
    record Release(Ending ending) implements Action {}

    /** Record the outcome of an instance that our hook does not hold. */
    record Report(Ending ending) implements Action {}

    record Ignore(String reason) implements Action {}
}
