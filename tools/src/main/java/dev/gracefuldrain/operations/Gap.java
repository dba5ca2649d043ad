package dev.gracefuldrain.operations;

/**
 * A part of a stack that could not be read, so that some of its environments may be missing from a {@link Fleet}.
 *
 * @param stackPrefix how the names of the stack that it is in begin; empty if it could be in any
 * @param broken whether it is known to be wrong, and not only unreadable
 */
public record Gap(String stackPrefix, boolean broken, String problem, String fix) {
    @Override
    public String toString() {
        return problem + ": " + fix;
    }
}
