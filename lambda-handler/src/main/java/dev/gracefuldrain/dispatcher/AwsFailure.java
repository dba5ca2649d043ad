package dev.gracefuldrain.dispatcher;

/** A call to AWS that failed after its retries. */
final class AwsFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    enum Kind {
        /** AWS limits the rate of calls, so one more try at once would take a call from another instance. */
        THROTTLED,
        /** A fault at AWS, the network or a stale read: a later try should work. */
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

    static boolean throttled(RuntimeException failure) {
        return failure instanceof AwsFailure aws && aws.kind == Kind.THROTTLED;
    }

    /** Says whether the call had no answer, so that it tells nothing about the instance or our rights. */
    boolean unanswered() {
        return kind == Kind.THROTTLED || kind == Kind.TEMPORARY;
    }
}
