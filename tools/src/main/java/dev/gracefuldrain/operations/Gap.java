package dev.gracefuldrain.operations;

/**
 * A part of a stack that could not be read, so that some of its environments may be missing from a {@link Fleet}.
 *
 * @param stackPrefix how the names of the stack that it is in begin; empty if it could be in any
 */
public record Gap(String stackPrefix, Kind kind, String problem, String fix) {
    /** Why it could not be read. */
    public enum Kind {
        /** It is known to be wrong. */
        BROKEN,
        UNREADABLE,
        /** It is a mistaken entry that the command was not asked about, and does not change the result. */
        NOT_ASKED
    }

    @Override
    public String toString() {
        return problem + ": " + fix;
    }
}
