package dev.gracefuldrain.operations.aws;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.spec.Text;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileLocation;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.PolicyDescriptorType;
import software.amazon.awssdk.services.sts.model.Tag;

/** The stack's {@code aws:} keys, so that a command reaches the account that {@code pulumi up} does. */
final class ProviderConfig {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private static final List<String> USED = List.of(
            "region",
            "profile",
            "sharedConfigFiles",
            "sharedCredentialsFiles",
            "assumeRole",
            "assumeRoles",
            "allowedAccountIds",
            "forbiddenAccountIds",
            "endpoints");

    /** The provider's keys that have no bearing on the account, the region or the identity. */
    private static final Pattern HARMLESS = Pattern.compile(
            "defaultTags|ignoreTags|maxRetries|retryMode|tokenBucketRateLimiterCapacity|skip\\w+|s3\\w+|version");

    record AssumeRole(
            @Nullable String roleArn,
            @Nullable String sessionName,
            @Nullable String externalId,
            @Nullable String sourceIdentity,
            @Nullable String policy,
            @Nullable List<String> policyArns,
            @Nullable Map<String, String> tags,
            @Nullable List<String> transitiveTagKeys) {}

    private final RawConfig raw;

    ProviderConfig(RawConfig raw) {
        this.raw = raw;
    }

    Optional<String> text(String name) {
        String key = "aws:" + name;
        if (raw.secretKeys().contains(key)) {
            throw new ConfigException(key + " holds a secure value, which only pulumi can decrypt: store it in plain"
                    + " text, or pass --config a copy of the stack file that does");
        }
        return raw.get(key);
    }

    List<String> list(String name, String example) {
        return json(name, new TypeReference<List<String>>() {}, "[" + example + "]").stream()
                .flatMap(List::stream)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The key that names the roles: {@code assumeRoles} is the list that version 7 of the provider takes. */
    String roleKey() {
        return raw.get("aws:assumeRoles").isPresent() ? "assumeRoles" : "assumeRole";
    }

    /** The roles to assume, each with the credentials of the one before. */
    List<AssumeRoleRequest> roles() {
        if (raw.get("aws:assumeRoles").isPresent() && raw.get("aws:assumeRole").isPresent()) {
            throw new ConfigException(
                    "aws:assumeRole and aws:assumeRoles are both set: keep the one that your AWS provider reads");
        }
        String one = "{roleArn: arn:aws:iam::123456789012:role/deploy}";
        String example = roleKey().equals("assumeRoles") ? "[" + one + "]" : one;
        return json(roleKey(), new TypeReference<List<AssumeRole>>() {}, example).stream()
                .flatMap(List::stream)
                .map(role -> request(role, example))
                .toList();
    }

    /** Returns a line for each key that could change where or as whom {@code pulumi up} works, and is not used here. */
    List<String> unusedKeys() {
        return raw.values().keySet().stream()
                .filter(key -> key.startsWith("aws:") && raw.get(key).isPresent())
                .map(key -> key.substring("aws:".length()))
                .filter(name -> !USED.contains(name) && !HARMLESS.matcher(name).matches())
                .sorted()
                .map(name -> "aws:" + Text.show(name) + " is not used here: " + insteadOf(name))
                .toList();
    }

    private static String insteadOf(String name) {
        return switch (name) {
            case "accessKey", "secretKey", "token" -> "credentials come from aws:profile or the environment";
            case "assumeRoleWithWebIdentity" -> "set AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE, or use a profile";
            default ->
                "see that the account and region are the ones you mean. The keys that are used are "
                        + String.join(", ", USED);
        };
    }

    private AssumeRoleRequest request(@Nullable AssumeRole role, String example) {
        if (role == null || Strings.isNullOrEmpty(role.roleArn())) {
            throw new ConfigException("aws:" + roleKey() + " has no roleArn: write it like " + example);
        }
        AssumeRoleRequest.Builder request = AssumeRoleRequest.builder()
                .roleArn(role.roleArn())
                .roleSessionName(Objects.requireNonNullElse(role.sessionName(), "graceful-drain"))
                .externalId(role.externalId())
                .sourceIdentity(role.sourceIdentity())
                .policy(role.policy())
                .transitiveTagKeys(role.transitiveTagKeys());
        if (role.policyArns() != null) {
            request.policyArns(role.policyArns().stream()
                    .map(arn -> PolicyDescriptorType.builder().arn(arn).build())
                    .toList());
        }
        if (role.tags() != null) {
            request.tags(role.tags().entrySet().stream()
                    .map(tag -> Tag.builder()
                            .key(tag.getKey())
                            .value(tag.getValue())
                            .build())
                    .toList());
        }
        return request.build();
    }

    /** The URL that {@code aws:endpoints} gives a service, under any of the provider's names for it. */
    Optional<URI> endpoint(String... names) {
        return json("endpoints", new TypeReference<List<Map<String, String>>>() {}, "[{ssm: https://host}]").stream()
                .flatMap(List::stream)
                .filter(Objects::nonNull)
                .flatMap(urls -> Arrays.stream(names).map(urls::get))
                .filter(url -> !Strings.isNullOrEmpty(url))
                .findFirst()
                .map(url -> {
                    if (!url.matches("https?://[\\w.-]+(:\\d{1,5})?(/[\\w./-]*)?")) {
                        throw new ConfigException("aws:endpoints: " + Text.show(url)
                                + " is not a URL: write it like https://ssm.eu-west-1.amazonaws.com");
                    }
                    return URI.create(url);
                });
    }

    ProfileFile profiles() {
        ProfileFile.Aggregator all = ProfileFile.aggregator();
        addFiles(
                all, ProfileFile.Type.CREDENTIALS, "sharedCredentialsFiles", ProfileFileLocation.credentialsFilePath());
        addFiles(all, ProfileFile.Type.CONFIGURATION, "sharedConfigFiles", ProfileFileLocation.configurationFilePath());
        return all.build();
    }

    private void addFiles(ProfileFile.Aggregator all, ProfileFile.Type type, String name, Path standard) {
        List<Path> given = list(name, "/path/to/file").stream()
                .map(path ->
                        Path.of(path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path))
                .toList();
        // The provider lets a later file win, and the SDK an earlier one.
        for (Path file : given.isEmpty() ? List.of(standard) : Lists.reverse(given)) {
            try {
                if (Files.isRegularFile(file)) {
                    all.addFile(ProfileFile.builder().type(type).content(file).build());
                }
            } catch (IllegalArgumentException | IllegalStateException | UncheckedIOException e) {
                throw new ConfigException(
                        file + " cannot be read as AWS profiles (" + e.getMessage() + "): correct it");
            }
        }
    }

    private <T> Optional<T> json(String name, TypeReference<T> type, String example) {
        return text(name).map(value -> {
            try {
                return JSON.readValue(value, type);
            } catch (JsonProcessingException e) {
                // The value is left out, since it may hold an external id.
                throw new ConfigException("aws:" + name + " has the wrong shape: write it like " + example);
            }
        });
    }
}
