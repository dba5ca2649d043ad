package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import java.time.Instant;
import java.util.Optional;

/** The Systems Manager calls that the dispatcher makes. Reads are eventually consistent. */
interface RunCommand {
    int PAGE = 50;

    /** A filtered listing can have empty pages, and no more than this are read for one instance. */
    int MOST_PAGES = 10;

    /** Returns the command's id. */
    String send(EnrolledInstance enrolled, CommandMode mode, Instant deadline);

    /** Returns one page. */
    CommandListing commands(CommandQuery query, Optional<String> token);

    CommandRun run(DrainCommand command, String instance);

    /** The agent's last ping, if SSM says that it has lost the agent. */
    Optional<Instant> lostSince(String instance);
}
