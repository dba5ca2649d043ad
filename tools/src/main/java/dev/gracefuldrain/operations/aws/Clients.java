package dev.gracefuldrain.operations.aws;

import com.google.common.base.Ascii;
import dev.gracefuldrain.query.QueryClient;
import java.net.URI;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.endpoint.DualstackEnabledProvider;
import software.amazon.awssdk.awscore.endpoint.FipsEnabledProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.autoscaling.endpoints.AutoScalingEndpointProvider;

/** Makes clients that share one identity, region and way of retrying. */
record Clients(
        ProviderConfig config,
        ProfileFile profiles,
        String profile,
        Region region,
        SdkHttpClient http,
        AwsCredentialsProvider credentials) {
    /** Ends a call to an endpoint that accepts connections and never answers. */
    static final Duration LONGEST_CALL = Duration.ofMinutes(2);

    /** A fleet's reads are throttled as a matter of course, so the SDK's three tries and retry budget are too few. */
    static final RetryStrategy RETRIES = AwsRetryStrategy.standardRetryStrategy().toBuilder()
            .maxAttempts(12)
            .circuitBreakerEnabled(false)
            .backoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(50), Duration.ofMillis(500)))
            .throttlingBackoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(10)))
            .build();

    Clients as(AwsCredentialsProvider other) {
        return new Clients(config, profiles, profile, region, http, other);
    }

    /** The names are those that {@code aws:endpoints} may have for the service. */
    <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C sdk(B builder, String... names) {
        config.endpoint(names).ifPresent(builder::endpointOverride);
        return builder.region(region)
                .credentialsProvider(credentials)
                .httpClient(http)
                .overrideConfiguration(options -> options.defaultProfileFile(profiles)
                        .defaultProfileName(profile)
                        .retryStrategy(RETRIES)
                        .apiCallTimeout(LONGEST_CALL))
                .build();
    }

    /** The service id is as the standard endpoint settings spell it, like {@code Elastic Beanstalk}. */
    QueryClient query(String service, String serviceId, String version, String... names) {
        String snake = serviceId.replace(' ', '_');
        URI endpoint = AwsClientEndpointProvider.builder()
                .clientEndpointOverride(config.endpoint(names).orElse(null))
                .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_" + Ascii.toUpperCase(snake))
                .serviceEndpointOverrideSystemProperty("aws.endpointUrl" + serviceId.replace(" ", ""))
                .serviceProfileProperty(Ascii.toLowerCase(snake))
                .profileFile(() -> profiles)
                .profileName(profile)
                .resolveFromOverrides()
                .orElseGet(() -> standardEndpoint(service));
        return new QueryClient(service, version, endpoint, region, credentials, http, RETRIES, LONGEST_CALL);
    }

    /** EC2 and Beanstalk name their hosts as Auto Scaling does, whose rules know each partition, FIPS and dual stack. */
    URI standardEndpoint(String service) {
        boolean fips = FipsEnabledProvider.builder()
                .profileFile(() -> profiles)
                .profileName(profile)
                .build()
                .isFipsEnabled()
                .orElse(false);
        boolean dualStack = DualstackEnabledProvider.builder()
                .profileFile(() -> profiles)
                .profileName(profile)
                .build()
                .isDualstackEnabled()
                .orElse(false);
        URI sibling = AutoScalingEndpointProvider.defaultProvider()
                .resolveEndpoint(rules -> rules.region(region).useFips(fips).useDualStack(dualStack))
                .join()
                .endpointUrl()
                .toUri();
        return URI.create(sibling.toString().replace("//autoscaling", "//" + service));
    }
}
