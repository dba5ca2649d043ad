package dev.gracefuldrain.dispatcher;

/** A call to AWS that failed after its retries. */
final class AwsFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    enum Kind {
        /** Throttling, a fault at AWS, the network or a stale read: a later try should work. */
        TEMPORARY,
        /** SSM cannot reach the instance, which may or may not pass. */
        REFUSED,
        /** A missing permission or a bug: somebody has to look. */
        PERMANENT
    }

    private final Kind kind;

    AwsFailure(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    static boolean temporary(RuntimeException failure) {
        return failure instanceof AwsFailure aws && aws.kind != Kind.PERMANENT;
    }
}
