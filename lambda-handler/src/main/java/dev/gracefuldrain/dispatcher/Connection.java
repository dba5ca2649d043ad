package dev.gracefuldrain.dispatcher;

import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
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

/** What every client shares. All is given outright, because the SDK's discovery slows a cold start. */
final class Connection {
    /** One slow call must leave a sweep time for the other instances. */
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(25);

    private static final int ATTEMPTS = 6;

    private final Region region;
    private final AwsCredentials credentials;
    private final Optional<URI> endpoint;
    private final SdkHttpClient http = http(Duration.ofSeconds(10));

    Connection(Map<String, String> variables) {
        region = Region.of(required(variables, "AWS_REGION"));
        String key = required(variables, "AWS_ACCESS_KEY_ID");
        String secret = required(variables, "AWS_SECRET_ACCESS_KEY");
        String token = variables.get("AWS_SESSION_TOKEN");
        credentials = token == null
                ? AwsBasicCredentials.create(key, secret)
                : AwsSessionCredentials.create(key, secret, token);
        endpoint = Optional.ofNullable(variables.get("AWS_ENDPOINT_URL")).map(URI::create);
    }

    <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C client(B builder) {
        endpoint.ifPresent(builder::endpointOverride);
        return builder.region(region)
                .credentialsProvider(StaticCredentialsProvider.create(credentials))
                .httpClient(http)
                .overrideConfiguration(
                        override -> override.retryStrategy(retries(ATTEMPTS)).apiCallTimeout(CALL_TIMEOUT))
                .build();
    }

    /** With no circuit breaker: a mass scale-in would trip it just when retries matter most. */
    static RetryStrategy retries(int attempts) {
        return AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(attempts)
                .circuitBreakerEnabled(false)
                .backoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofSeconds(1)))
                .throttlingBackoffStrategy(
                        BackoffStrategy.exponentialDelay(Duration.ofMillis(250), Duration.ofSeconds(4)))
                .build();
    }

    URI endpoint(String service, Region in) {
        return endpoint.orElseGet(() -> URI.create("https://" + service + "." + in.id() + "."
                + PartitionMetadata.of(in).dnsSuffix()));
    }

    Region region() {
        return region;
    }

    AwsCredentials credentials() {
        return credentials;
    }

    SdkHttpClient http() {
        return http;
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
