package dev.gracefuldrain.operations.aws;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkException;

/** A call that failed, after its retries. */
public record Failure(String action, SdkException cause) {
    private static final Set<String> DENIED =
            Set.of("AccessDenied", "AccessDeniedException", "UnauthorizedOperation", "InsufficientPrivilegesException");

    public String code() {
        return cause instanceof AwsServiceException refusal && refusal.awsErrorDetails() != null
                ? Strings.nullToEmpty(refusal.awsErrorDetails().errorCode())
                : "";
    }

    /** AWS's own words, or the network's, on one line. */
    public String detail() {
        String text = cause instanceof AwsServiceException refusal ? describe(refusal) : describeRootCause();
        return Ascii.truncate(CharMatcher.whitespace().trimAndCollapseFrom(text, ' '), 400, "...");
    }

    /** An error from a proxy or a load balancer has a status, but neither a code nor a message. */
    private String describe(AwsServiceException refusal) {
        String name = code().isEmpty() ? "HTTP " + refusal.statusCode() : code();
        String message = refusal.awsErrorDetails() == null
                ? ""
                : Strings.nullToEmpty(refusal.awsErrorDetails().errorMessage());
        return message.isBlank() ? name : name + ": " + message;
    }

    private String describeRootCause() {
        Throwable root = Throwables.getRootCause(cause);
        return root instanceof SdkException sdk
                ? String.valueOf(sdk.rawMessage())
                : root.toString().replaceFirst("^[\\w.]+\\.", "");
    }

    public boolean denied() {
        return DENIED.contains(code());
    }

    /** Whether nothing answered at all. */
    boolean unreachable() {
        return cause instanceof ApiCallTimeoutException
                || Throwables.getCausalChain(cause).stream().anyMatch(IOException.class::isInstance);
    }

    public String problem() {
        return denied() ? "you may not call " + action : action + " failed (" + detail() + ")";
    }

    public String fix() {
        return denied() ? "allow " + action + " to the identity that runs this command" : "try again";
    }

    /** The problem and its fix. */
    @Override
    public String toString() {
        return problem() + ": " + fix();
    }
}
