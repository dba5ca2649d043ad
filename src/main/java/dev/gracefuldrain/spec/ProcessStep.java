package dev.gracefuldrain.spec;

import java.util.Optional;

/** Signals a process once, sparing its children, and waits for it to exit. */
@StepDescription(
        type = "process",
        example = "{type: process, match: indexer}",
        quiet = "the signal, once",
        idle = "it has exited",
        atDeadline = "the signal, if not yet sent")
public record ProcessStep(Optional<String> pidFile, Optional<String> match, Signal signal, boolean optional)
        implements DrainStep {
    public ProcessStep {
        if (pidFile.isPresent() == match.isPresent()) {
            throw new InvalidValueException("type", "process", "needs either pidFile or match: give exactly one");
        }
        pidFile.ifPresent(path -> Text.absolutePath("pidFile", path));
        match.ifPresent(regex -> ExtendedRegex.check("match", Text.forScript("match", regex)));
    }

    /** Returns a copy of this step with another signal. With {@link Signal#NONE} it only waits. */
    public ProcessStep withSignal(Signal other) {
        return new ProcessStep(pidFile, match, other, optional);
    }

    @Override
    public ProcessStep asOptional() {
        return new ProcessStep(pidFile, match, signal, true);
    }
}
