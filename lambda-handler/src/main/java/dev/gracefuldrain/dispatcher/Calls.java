package dev.gracefuldrain.dispatcher;

import java.io.UncheckedIOException;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Turns the SDK's exceptions into {@link AwsFailure}s that name the IAM action. */
final class Calls {
    private Calls() {}

    static <T> T make(String action, Supplier<T> call) {
        try {
            return call.get();
        } catch (AwsServiceException e) {
            String code = String.valueOf(e.awsErrorDetails().errorCode());
            String message = e.awsErrorDetails().errorMessage();
            AwsFailure.Kind kind = e.isThrottlingException() || e.statusCode() >= 500
                    ? AwsFailure.Kind.PASSING
                    : code.equals("InvalidInstanceId") ? AwsFailure.Kind.REFUSED : AwsFailure.Kind.LASTING;
            throw new AwsFailure(kind, action + ": " + code + (message == null ? "" : ": " + message));
        } catch (SdkException | UncheckedIOException e) {
            throw new AwsFailure(AwsFailure.Kind.PASSING, action + ": " + e.getMessage());
        }
    }
}
