package dev.gracefuldrain.config;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Config as Pulumi hands it to a program: each full key with its text, which is JSON for a map or a list.
 *
 * @param secretKeys the keys that hold a {@code secure:} value anywhere
 */
public record RawConfig(Map<String, String> values, Set<String> secretKeys) {
    /** The Pulumi project, and so the namespace of our keys. */
    public static final String PROJECT = "graceful-drain";

    public static final String ENVIRONMENTS = PROJECT + ":environments";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Linux's limit on one environment variable, which is how all config travels. */
    private static final int LONGEST_VARIABLE = 128 * 1024;

    public RawConfig {
        values = Map.copyOf(values);
        secretKeys = Set.copyOf(secretKeys);
    }

    /** Read from the variables, since the SDK cannot list keys and so would hide a misspelt one. */
    public static RawConfig fromEnvironment(Map<String, String> environment) {
        try {
            return new RawConfig(
                    JSON.readValue(
                            variable(environment, "PULUMI_CONFIG", "{}"), new TypeReference<Map<String, String>>() {}),
                    JSON.readValue(
                            variable(environment, "PULUMI_CONFIG_SECRET_KEYS", "[]"),
                            new TypeReference<Set<String>>() {}));
        } catch (JsonProcessingException e) {
            // Jackson's message would quote the text, secrets and all.
            throw new ConfigException(
                    "PULUMI_CONFIG is not the JSON that Pulumi writes: start this program with pulumi");
        }
    }

    /** This config with one full key set. */
    public RawConfig with(String key, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(key, value);
        return new RawConfig(changed, secretKeys);
    }

    /** This config with one full key set, and no longer secret. */
    public RawConfig withPlain(String key, String value) {
        return new RawConfig(with(key, value).values(), Sets.difference(secretKeys, Set.of(key)));
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key)).filter(value -> !value.isEmpty());
    }

    /** Returns a warning if Pulumi could not start the program with this much config. */
    public Optional<String> sizeWarning() {
        int size = JSON.valueToTree(values).toString().length();
        return size < LONGEST_VARIABLE
                ? Optional.empty()
                : Optional.of("this config takes " + size / 1024 + " KiB, and pulumi can pass at most 128 KiB on Linux."
                        + " Move repeated keys to defaults, or use discover");
    }

    private static String variable(Map<String, String> environment, String name, String unset) {
        return Optional.ofNullable(environment.get(name))
                .filter(value -> !value.isEmpty())
                .orElse(unset);
    }
}
