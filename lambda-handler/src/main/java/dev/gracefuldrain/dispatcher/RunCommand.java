package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The Systems Manager calls that the dispatcher makes. Reads are eventually consistent. */
interface RunCommand {
    /** Returns the command's id. */
    String send(EnrolledInstance enrolled, CommandMode mode, Instant deadline);

    /** All of them. Those that are not drains, such as probes, have an empty hook name. */
    List<ListedCommand> commands(String instance, Instant after);

    CommandRun run(DrainCommand command, String instance);

    /** The agent's last ping, if SSM says that it has lost the agent. */
    Optional<Instant> lostSince(String instance);
}
