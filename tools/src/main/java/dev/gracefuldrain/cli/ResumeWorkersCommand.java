package dev.gracefuldrain.cli;

import dev.gracefuldrain.contract.QuietCommand;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
        name = "resume",
        header = "Bring back the workers that a quiet, or a deploy that failed, has stopped.",
        description =
                "Asks first. A worker that still has a job finishes it before it is restarted. An instance that is"
                        + " not quiet is left as it is.",
        footer = "%nExit status: 0 all work again, 1 some may not, 2 bad usage, config or credentials.")
final class ResumeWorkersCommand extends OrderCommand {
    @Override
    boolean needsEveryEntry() {
        return false;
    }

    @Override
    String question(String count) {
        return "Let the workers on " + count + " take jobs again?";
    }

    @Override
    Map<String, List<String>> parameters() {
        return QuietCommand.resume();
    }
}
