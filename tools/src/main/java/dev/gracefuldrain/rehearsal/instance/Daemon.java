package dev.gracefuldrain.rehearsal.instance;

import java.nio.file.Path;

/**
 * A process that an instance's init has adopted, as it does a service.
 *
 * @param pid inside the instance
 * @param log its stdout and stderr
 */
public record Daemon(long pid, Path log) {
    public String output() {
        return TextFiles.read(log);
    }
}
