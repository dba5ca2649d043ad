package dev.gracefuldrain.rehearsal.instance;

/** A program that the rehearsal needs is not installed. */
public final class MissingProgramException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    MissingProgramException(Program missing) {
        super(missing.name() + " is not installed (Debian package " + missing.debianPackage() + ")");
    }
}
