package dev.gracefuldrain.rehearsal.aws.wire;

/** An error reply. An action throws it, and the service's protocol gives it its envelope. */
public final class AwsError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;
    private final String text;

    public AwsError(int status, String code, String text) {
        super(code + ": " + text);
        this.status = status;
        this.code = code;
        this.text = text;
    }

    /** With HTTP status 400. */
    public AwsError(String code, String text) {
        this(400, code, text);
    }

    public int status() {
        return status;
    }

    public String code() {
        return code;
    }

    public String text() {
        return text;
    }
}
