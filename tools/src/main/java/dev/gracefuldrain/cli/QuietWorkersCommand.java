package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "quiet",
        header = "Stop the background workers of instances in service from taking jobs, for a stated time.",
        description = "Asks first, and waits for the running jobs. Web servers go on serving. The workers come back"
                + " when the time is up, or at resume. The entry needs allowQuiet.",
        footer = "%nExit status: 0 all are quiet, 1 some are not, 2 bad usage, config or credentials.")
final class QuietWorkersCommand extends OrderCommand {
    @Option(
            names = "--for",
            required = true,
            paramLabel = "DURATION",
            description = "How long until the workers come back by themselves, like 30m. At most 48h.")
    private String length = "";

    @Option(names = "--all", description = "Every environment of the stack.")
    private boolean all;

    private Duration quietFor = Duration.ZERO;

    @Override
    void validate() {
        super.validate();
        quietFor = DurationOption.read("--for", length, QuietCommand.LONGEST, Durations.format(QuietCommand.LONGEST));
        if (!all && !options.narrowed() && instances.isEmpty()) {
            throw new ConfigException("say what to quiet: pass --env, name instances, or pass --all");
        }
        if (all && !instances.isEmpty()) {
            throw new ConfigException("name instances, or pass --all, but not both");
        }
    }

    @Override
    boolean needsEveryEntry() {
        return true;
    }

    @Override
    String question(String count) {
        return "Quiet the workers on " + count + " for " + Durations.format(quietFor)
                + "? An instance that is launched meanwhile will work as usual.";
    }

    @Override
    Map<String, List<String>> parameters() {
        return QuietCommand.quietUntil(Instant.now().plus(quietFor));
    }
}
