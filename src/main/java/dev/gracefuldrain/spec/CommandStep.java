package dev.gracefuldrain.spec;

import dev.gracefuldrain.spec.StepDescription.ShellLine;
import java.util.Optional;

/**
 * Runs the shell line {@code quiet} once, then {@code idle} until it exits 0. Either may be left out.
 *
 * @param resume the line that undoes {@code quiet}, on an instance that stays
 */
@StepDescription(
        type = "command",
        example = "{type: command, quiet: appctl pause, idle: appctl idle}",
        quiet = "runs `quiet`",
        idle = "`idle` exits 0",
        atDeadline = "a running line is killed")
public record CommandStep(
        @ShellLine Optional<String> quiet,
        @ShellLine Optional<String> idle,
        Optional<String> user,
        boolean optional,
        @ShellLine Optional<String> resume)
        implements DrainStep {
    public CommandStep {
        if (quiet.isEmpty() && idle.isEmpty()) {
            throw new InvalidValueException("type", "command", "has nothing to run: give quiet, idle or both");
        }
        quiet.ifPresent(line -> Text.forScript("quiet", line));
        idle.ifPresent(line -> Text.forScript("idle", line));
        resume.ifPresent(line -> Text.forScript("resume", line));
        if (resume.isPresent() && quiet.isEmpty()) {
            throw new InvalidValueException(
                    "type", "command", "has a resume line with nothing to undo: give quiet too, or remove resume");
        }
        user.ifPresent(name ->
                Text.matching("user", name, "\\w[\\w.@-]{0,255}", "is not a user's name: write it like webapp"));
    }

    /** A step whose lines run as root. */
    public CommandStep(Optional<String> quiet, Optional<String> idle, boolean optional) {
        this(quiet, idle, Optional.empty(), optional, Optional.empty());
    }

    /** Returns a copy of this step whose lines run as this user. */
    public CommandStep withUser(String name) {
        return new CommandStep(quiet, idle, Optional.of(name), optional, resume);
    }

    /** Returns a copy of this step that runs this line to undo {@code quiet}, after a deploy or an operator's quiet. */
    public CommandStep withResume(String line) {
        return new CommandStep(quiet, idle, user, optional, Optional.of(line));
    }

    @Override
    public CommandStep asOptional() {
        return new CommandStep(quiet, idle, user, true, resume);
    }
}
