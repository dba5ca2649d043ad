package dev.gracefuldrain.operations.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.config.RawConfig;
import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;

/** Only works names out: no call is made. */
class ClientsTest {
    @ParameterizedTest
    @CsvSource({
        "ec2, eu-west-1, '', https://ec2.eu-west-1.amazonaws.com",
        "elasticbeanstalk, cn-north-1, '', https://elasticbeanstalk.cn-north-1.amazonaws.com.cn",
        "ec2, us-east-1, use_fips_endpoint = true, https://ec2-fips.us-east-1.amazonaws.com",
        "ec2, us-east-1, use_dualstack_endpoint = true, https://ec2.us-east-1.api.aws"
    })
    void aServiceWithNoModuleGetsItsStandardEndpoint(String service, String region, String setting, String url) {
        ProfileFile profiles = ProfileFile.builder()
                .type(ProfileFile.Type.CONFIGURATION)
                .content(new ByteArrayInputStream(("[profile ops]\n" + setting + "\n").getBytes(UTF_8)))
                .build();
        try (SdkHttpClient http = UrlConnectionHttpClient.create()) {
            Clients clients = new Clients(
                    new ProviderConfig(new RawConfig(Map.of(), Set.of())),
                    profiles,
                    "ops",
                    Region.of(region),
                    http,
                    AnonymousCredentialsProvider.create());
            assertThat(clients.standardEndpoint(service)).hasToString(url);
        }
    }
}
