package dev.gracefuldrain.rehearsal.instance;

/**
 * How a command ended.
 *
 * @param exitCode 128 plus the signal's number if one ended it: 137 when it, or its instance, was killed
 */
public record CommandResult(int exitCode, String stdout, String stderr) {
    /** Its stdout, provided that it succeeded. */
    public String orThrow() {
        if (exitCode != 0) {
            throw new IllegalStateException(
                    "a command in a local instance exited " + exitCode + ": " + stderr + stdout);
        }
        return stdout;
    }
}
