package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The Systems Manager calls that the dispatcher makes. Reads are eventually consistent. */
interface RunCommand {
    /** Returns the command's id. */
    String send(Target target, Mode mode, Instant deadline);

    /** All of them. Those that are not drains, such as probes, have an empty hook name. */
    List<Command> commands(String instance, Instant after);

    Run run(Command command, String instance);

    /** The agent's last ping, if SSM says that it has lost the agent. */
    Optional<Instant> lostSince(String instance);
}
