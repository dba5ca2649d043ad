package dev.gracefuldrain.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Keys;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.Suggestion;
import dev.gracefuldrain.program.ConfigArgs;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a component's inputs as the stack config that says the same, so that one reader checks both. */
final class InputConfig {
    private static final String PREFIX = RawConfig.PROJECT + ":";
    private static final String ENVIRONMENTS = "environments";

    private InputConfig() {}

    /** Throws a {@link ConfigException} that lists every mistake, each at its place among the inputs. */
    static ConfigArgs read(ComponentType type, String name, Inputs inputs) {
        boolean alone = type == ComponentType.COMPONENT;
        List<String> allowed = type.inputs().names();
        List<String> problems = new ArrayList<>();
        Map<String, String> values = new HashMap<>();
        Set<String> secretKeys = new HashSet<>();
        ObjectNode entry = JsonNodeFactory.instance.objectNode();
        for (Map.Entry<String, JsonNode> input : inputs.json.properties()) {
            String key = input.getKey();
            JsonNode value = input.getValue();
            boolean inEntry = alone && Keys.COMMON.key(key).isEmpty();
            if (alone && !allowed.contains(key)) {
                problems.add(Text.show(key) + ": is not a key here: " + Suggestion.forWord(key, allowed));
            } else if (inEntry) {
                entry.set(key, value);
            } else if (!value.isNull()) {
                values.put(PREFIX + key, value.isContainerNode() ? value.toString() : value.asText());
            }
            if (inputs.secretKeys.contains(key)) {
                secretKeys.add(PREFIX + (inEntry ? ENVIRONMENTS : key));
            }
        }
        if (alone) {
            values.put(
                    PREFIX + ENVIRONMENTS,
                    JsonNodeFactory.instance.objectNode().set(name, entry).toString());
        }
        RawConfig raw = new RawConfig(values, secretKeys);
        try {
            ConfigArgs args = new ConfigArgs(StackConfig.parse(raw), raw, inputs);
            if (problems.isEmpty()) {
                return args;
            }
        } catch (ConfigException e) {
            e.problems().forEach(problem -> problems.add(alone ? withoutEntry(problem, name) : withoutFile(problem)));
        }
        throw new ConfigException(problems);
    }

    private static String withoutEntry(String problem, String name) {
        String entry = ENVIRONMENTS + "." + Text.show(name);
        return problem.replace(entry + ".", "").replace(entry, Text.show(name));
    }

    private static String withoutFile(String problem) {
        return problem.replace(PREFIX, "").replace(" under `config:`", "");
    }
}
