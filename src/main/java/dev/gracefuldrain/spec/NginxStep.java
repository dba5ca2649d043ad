package dev.gracefuldrain.spec;

import java.util.Optional;

/** Sends QUIT to nginx, and waits for the master to exit. */
@StepDescription(
        type = "nginx",
        example = "nginx",
        quiet = "QUIT",
        idle = "the master has exited",
        atDeadline = "nothing")
public record NginxStep(Optional<String> pidFile, boolean optional) implements DrainStep {
    public NginxStep {
        pidFile.ifPresent(path -> Text.absolutePath("pidFile", path));
    }

    @Override
    public NginxStep asOptional() {
        return new NginxStep(pidFile, true);
    }
}
