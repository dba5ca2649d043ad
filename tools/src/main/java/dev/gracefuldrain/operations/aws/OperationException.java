package dev.gracefuldrain.operations.aws;

/** Why a command cannot go on, as one line with the way out. A mistake in the user's set-up is a ConfigException. */
public final class OperationException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public OperationException(String line) {
        super(line);
    }
}
