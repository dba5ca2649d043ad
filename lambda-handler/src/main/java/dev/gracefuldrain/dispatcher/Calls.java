package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.query.QueryClient;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Supplier;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** Turns the SDK's exceptions into {@link AwsFailure}s that name the IAM action. */
final class Calls {
    private Calls() {}

    static XmlElement query(QueryClient client, String action, Map<String, String> parameters) {
        return make(client.service() + ":" + action, () -> client.call(action, parameters));
    }

    static <T> T make(String action, Supplier<T> call) {
        try {
            return call.get();
        } catch (AwsServiceException e) {
            String code = String.valueOf(e.awsErrorDetails().errorCode());
            String message = e.awsErrorDetails().errorMessage();
            AwsFailure.Kind kind = e.isThrottlingException() || e.statusCode() >= 500
                    ? AwsFailure.Kind.TEMPORARY
                    : code.equals("InvalidInstanceId") ? AwsFailure.Kind.REFUSED : AwsFailure.Kind.PERMANENT;
            throw new AwsFailure(
                    kind, action + ": " + code + (message == null || message.isEmpty() ? "" : ": " + message));
        } catch (SdkException | UncheckedIOException e) {
            throw new AwsFailure(AwsFailure.Kind.TEMPORARY, action + ": " + e.getMessage());
        }
    }
}
