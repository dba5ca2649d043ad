package dev.gracefuldrain.rehearsal.instance;

/** A program that the rehearsal needs is not installed. */
public final class MissingProgramException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String program;
    private final String debianPackage;

    MissingProgramException(Program missing) {
        super(missing.name() + " is not installed (Debian package " + missing.debianPackage() + ")");
        this.program = missing.name();
        this.debianPackage = missing.debianPackage();
    }

    public String program() {
        return program;
    }

    public String debianPackage() {
        return debianPackage;
    }
}
