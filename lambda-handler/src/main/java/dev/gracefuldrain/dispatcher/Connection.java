package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.query.QueryClient;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.PartitionMetadata;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;

/** What every client shares. The SDK is told every setting, because its own discovery slows a cold start. */
final class Connection {
    /** One slow call must leave a sweep time for the other instances. */
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(25);

    /** An instance waits on the Query clients' calls, and none of them is essential to it. */
    private static final int QUERY_ATTEMPTS = 3;

    private final Region region;
    private final AwsCredentialsProvider credentials;
    private final Optional<URI> endpoint;
    private final SdkHttpClient http = http(Duration.ofSeconds(10));

    Connection(Map<String, String> variables) {
        region = Region.of(required(variables, "AWS_REGION"));
        String key = required(variables, "AWS_ACCESS_KEY_ID");
        String secret = required(variables, "AWS_SECRET_ACCESS_KEY");
        String token = variables.get("AWS_SESSION_TOKEN");
        credentials = StaticCredentialsProvider.create(
                token == null
                        ? AwsBasicCredentials.create(key, secret)
                        : AwsSessionCredentials.create(key, secret, token));
        endpoint = Optional.ofNullable(variables.get("AWS_ENDPOINT_URL")).map(URI::create);
    }

    <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(B builder, int attempts) {
        endpoint.ifPresent(builder::endpointOverride);
        return builder.region(region)
                .credentialsProvider(credentials)
                .httpClient(http)
                .overrideConfiguration(
                        override -> override.retryStrategy(retries(attempts)).apiCallTimeout(CALL_TIMEOUT))
                .build();
    }

    /** There is no circuit breaker, because a mass scale-in would trip it just when retries matter most. */
    private static RetryStrategy retries(int attempts) {
        return AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(attempts)
                .circuitBreakerEnabled(false)
                .backoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofSeconds(1)))
                .throttlingBackoffStrategy(
                        BackoffStrategy.exponentialDelay(Duration.ofMillis(250), Duration.ofSeconds(4)))
                .build();
    }

    QueryClient query(String service, String version) {
        return query(service, version, region, http);
    }

    QueryClient query(String service, String version, Region in, SdkHttpClient through) {
        URI address = endpoint.orElseGet(() -> URI.create("https://" + service + "." + in.id() + "."
                + PartitionMetadata.of(in).dnsSuffix()));
        return new QueryClient(
                service, version, address, in, credentials, through, retries(QUERY_ATTEMPTS), CALL_TIMEOUT);
    }

    Region region() {
        return region;
    }

    static SdkHttpClient http(Duration patience) {
        return UrlConnectionHttpClient.builder()
                .connectionTimeout(Duration.ofSeconds(2))
                .socketTimeout(patience)
                .build();
    }

    private static String required(Map<String, String> variables, String name) {
        String value = variables.get(name);
        if (value == null) {
            throw new IllegalArgumentException(
                    name + " is not set. Lambda sets it, unless SnapStart is on: turn that off");
        }
        return value;
    }
}
