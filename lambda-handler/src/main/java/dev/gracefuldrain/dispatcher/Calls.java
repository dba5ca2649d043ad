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
    private static final int ROUNDS = 5;

    private Calls() {}

    /** Makes a call that comes before others when AWS throttles, by trying it for longer. */
    static <T> T insist(Supplier<T> call) {
        for (int round = 1; ; round++) {
            try {
                return call.get();
            } catch (AwsFailure failure) {
                if (round == ROUNDS || !AwsFailure.throttled(failure)) {
                    throw failure;
                }
            }
        }
    }

    static XmlElement query(QueryClient client, String action, Map<String, String> parameters) {
        return make(client.service() + ":" + action, () -> client.call(action, parameters));
    }

    static <T> T make(String action, Supplier<T> call) {
        try {
            return call.get();
        } catch (AwsServiceException e) {
            String code = String.valueOf(e.awsErrorDetails().errorCode());
            String message = e.awsErrorDetails().errorMessage();
            AwsFailure.Kind kind = kind(e, code);
            throw new AwsFailure(
                    kind, action + ": " + code + (message == null || message.isEmpty() ? "" : ": " + message));
        } catch (SdkException | UncheckedIOException e) {
            throw new AwsFailure(AwsFailure.Kind.TEMPORARY, action + ": " + e.getMessage());
        }
    }

    private static AwsFailure.Kind kind(AwsServiceException refusal, String code) {
        if (refusal.isThrottlingException()) {
            return AwsFailure.Kind.THROTTLED;
        }
        if (refusal.statusCode() >= 500) {
            return AwsFailure.Kind.TEMPORARY;
        }
        return code.equals("InvalidInstanceId") ? AwsFailure.Kind.REFUSED : AwsFailure.Kind.PERMANENT;
    }
}
