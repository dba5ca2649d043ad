package dev.gracefuldrain.rehearsal.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gracefuldrain.rehearsal.aws.iam.Session;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.regions.Region;

/** Real AWS SDK clients, aimed at a local AWS. They never retry, so that a test sees each reply. */
public final class Clients {
    private Clients() {}

    public static <B extends AwsClientBuilder<B, C>, C> C of(B builder, LocalAws aws, Session session) {
        return builder.endpointOverride(aws.endpoint())
                .region(Region.of(aws.account().region()))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsSessionCredentials.create(session.accessKeyId(), session.secretKey(), session.token())))
                .overrideConfiguration(config -> config.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
    }

    /** Like {@code 400 Throttling: Rate exceeded}. */
    public static String refusal(ThrowingCallable call) {
        AwsServiceException error = catchThrowableOfType(AwsServiceException.class, call);
        assertThat(error).as("the refusal").isNotNull();
        return error.statusCode() + " " + error.awsErrorDetails().errorCode() + ": "
                + error.awsErrorDetails().errorMessage();
    }
}
