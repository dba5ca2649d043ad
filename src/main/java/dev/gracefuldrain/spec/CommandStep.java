package dev.gracefuldrain.spec;

import java.util.Optional;

/** Runs the shell line {@code quiet} once, then {@code idle} until it exits 0. Either may be left out. */
public record CommandStep(Optional<String> quiet, Optional<String> idle, boolean optional) implements DrainStep {
    public CommandStep {
        if (quiet.isEmpty() && idle.isEmpty()) {
            throw new InvalidValueException("type", "command", "has nothing to run: give quiet, idle or both");
        }
        quiet.ifPresent(line -> Text.forScript("quiet", line));
        idle.ifPresent(line -> Text.forScript("idle", line));
    }

    @Override
    public String type() {
        return "command";
    }

    @Override
    public CommandStep asOptional() {
        return new CommandStep(quiet, idle, true);
    }
}
