package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.List;

/** The Systems Manager calls that the dispatcher makes. Reads are eventually consistent. */
interface RunCommand {
    /** Returns the command's id. */
    String send(Target target, Mode mode, Instant deadline);

    /** All of them. Those that are not drains, such as probes, have an empty hook name. */
    List<Command> commands(String instance, Instant after);

    Run run(Command command, String instance);
}
