package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import java.time.Instant;
import java.util.Optional;

/** All that the decision table knows about one instance. */
sealed interface Facts {
    Instant now();

    Drain drain();

    /**
     * A heartbeat has just proved that our hook holds the instance.
     *
     * @param dead EC2 says that the instance is stopped, going or gone
     * @param refusal why SSM has just turned a command down
     */
    record Held(Instant now, Drain drain, boolean dead, Destination destination, Optional<Refusal> refusal)
            implements Facts {
        Held refused(Refusal reason) {
            return new Held(now, drain, dead, destination, Optional.of(reason));
        }
    }

    /** A command that SSM turned down, and when the hold began, if that is known. */
    record Refusal(String reason, Optional<Instant> heldSince) {}

    /**
     * A command has ended, and our hook does not hold its instance.
     *
     * @param reported when it ended
     * @param left when the instance's scaling activity ended, or else now; absent if the command is an earlier hold's
     * @param hookToCome a spot instance has yet to reach its hook
     */
    record NotHeld(
            Instant now, Drain drain, CommandRun ended, Instant reported, Optional<Instant> left, boolean hookToCome)
            implements Facts {}

    /**
     * A sweep has found these commands in SSM's history, and no hook holds their instance for them.
     *
     * @param left a time by which the instance had left the hold, if Auto Scaling shows one
     */
    record Past(Instant now, Drain drain, Optional<Instant> left) implements Facts {}

    /** A spot warning, with what EC2 is about to do: terminate, stop or hibernate. */
    record Warned(Instant now, Drain drain, Instant warning, String action) implements Facts {}
}
