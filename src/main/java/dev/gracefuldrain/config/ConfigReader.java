package dev.gracefuldrain.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.gracefuldrain.spec.AwsValues;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the keys in our namespace, and ignores other programs' keys. */
final class ConfigReader {

    private static final String PREFIX = RawConfig.PROJECT + ":";
    private static final int MOST_ENVIRONMENTS = 5_000;
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private final RawConfig raw;
    private final Set<String> problems = new LinkedHashSet<>();

    ConfigReader(RawConfig raw) {
        this.raw = raw;
    }

    StackConfig read() {
        raw.values().keySet().stream()
                .filter(key -> key.startsWith(PREFIX))
                .map(key -> key.substring(PREFIX.length()))
                .filter(key -> Keys.STACK.key(key).isEmpty())
                .sorted()
                .forEach(key -> problems.add(PREFIX + Text.show(key) + ": is not a key here: "
                        + (Keys.SETTINGS.key(key).isPresent()
                                ? "move it under " + PREFIX + "defaults"
                                : Suggestion.forWord(key, Keys.STACK.names()))));
        // With no environments an update would remove every hook, so the user must ask for that explicitly.
        if (!raw.values().containsKey(PREFIX + "environments") && !raw.values().containsKey(PREFIX + "discover")) {
            problems.add(PREFIX + "environments: is missing: add it under `config:` and list what to drain, or set "
                    + PREFIX + "discover");
        }
        Value defaults = get("defaults");
        SettingsReader.checkDefaults(defaults);
        Value retention = get("logRetentionDays");
        Value tags = get("tags");
        StackConfig config = new StackConfig(
                get("dispatcher").choice(Placement.class, Keys::inCamelCase).orElse(Placement.PER_ENVIRONMENT),
                environments(defaults),
                get("discover").items().stream()
                        .map(rule -> DiscoveryRule.read(rule, defaults))
                        .toList(),
                tags.check(() -> AwsValues.tags(SettingsReader.tags(tags))).orElse(Map.of()),
                get("permissionsBoundary")
                        .as(AwsValues::permissionsBoundary, "arn:aws:iam::000000000000:policy/secret"),
                get("rolePath").as(AwsValues::rolePath),
                retention.integer().flatMap(days -> retention.check(() -> AwsValues.logRetentionDays(days))),
                SettingsReader.alarmTopic(get("alarmTopic")),
                get("kmsKey").as(AwsValues::kmsKey, "arn:aws:kms:secret:000000000000:key/secret"),
                quotas(get("quotas")));
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return config;
    }

    private List<Environment> environments(Value defaults) {
        Value all = get("environments");
        if (all.json().size() > MOST_ENVIRONMENTS) {
            all.report(
                    all.json().size() + " entries are more than a stack takes (5,000): split it into several stacks");
            return List.of();
        }
        List<Environment> environments = new ArrayList<>();
        Map<GroupRef, String> keyByTarget = new HashMap<>();
        Map<String, String> keyById = new HashMap<>();
        all.entries().forEach((key, written) -> {
            // `pulumi config set --path environments.KEY '{}'` stores text, and is how an entry with no keys is added.
            Value entry = written.json().isTextual()
                            && written.json().asText().stripLeading().startsWith("{")
                    ? new Value(
                            written.path(), parse(written.path(), written.json().asText()), written.secret(), problems)
                    : written;
            Environment environment = Environment.read(key, entry, defaults);
            environments.add(environment);
            environment
                    .existing()
                    .map(target -> keyByTarget.putIfAbsent(target, key))
                    .ifPresent(first ->
                            entry.report("names the same group as environments." + first + ": remove one of them"));
            Optional.ofNullable(keyById.putIfAbsent(environment.id(), key))
                    .ifPresent(first -> entry.report("would have the same resources as environments." + first
                            + ", through renamedFrom: choose another key"));
        });
        return environments;
    }

    private static Map<String, Integer> quotas(Value quotas) {
        quotas.allow(Keys.QUOTAS);
        Map<String, Integer> raised = new HashMap<>();
        Keys.QUOTAS.names().forEach(key -> quotas.get(key).integer().ifPresent(number -> raised.put(key, number)));
        return raised;
    }

    private Value get(String key) {
        JsonNode json = raw.get(PREFIX + key).map(text -> parse(key, text)).orElse(MissingNode.getInstance());
        return new Value(key, json, raw.secretKeys().contains(PREFIX + key), problems);
    }

    private JsonNode parse(String key, String text) {
        try {
            return text.stripLeading().matches("(?s)[{\\[].*") ? JSON.readTree(text) : TextNode.valueOf(text);
        } catch (JsonProcessingException e) {
            problems.add(
                    key + ": is text that starts like JSON but is not: write it as YAML, with no quotes around it");
            return MissingNode.getInstance();
        }
    }
}
