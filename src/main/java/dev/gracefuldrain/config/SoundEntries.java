package dev.gracefuldrain.config;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import dev.gracefuldrain.spec.Text;
import java.util.List;

/**
 * A config whose mistaken entries have been set aside, so that they cannot block a command on the others.
 *
 * @param config such an entry is off in it where its target can be read, so that {@code discover} leaves the group alone
 * @param mistakes by the entry's key
 */
public record SoundEntries(StackConfig config, ImmutableListMultimap<String, String> mistakes) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Throws a {@link ConfigException} with every mistake if one is outside the entries, or no entry is sound. */
    public static SoundEntries of(ConfigFiles files) {
        try {
            return new SoundEntries(StackConfig.parse(files.strict()), ImmutableListMultimap.of());
        } catch (ConfigException whole) {
            RawConfig raw = files.lenient();
            ObjectNode entries = entries(raw, whole);
            if (!problems(raw, JSON.createObjectNode()).isEmpty()) {
                throw whole;
            }
            ListMultimap<String, String> mistakes =
                    MultimapBuilder.treeKeys().arrayListValues().build(files.entryMistakes());
            ObjectNode kept = JSON.createObjectNode();
            entries.properties().forEach(entry -> {
                String key = entry.getKey();
                mistakes.putAll(key, problems(raw, JSON.createObjectNode().set(key, entry.getValue())));
                JsonNode usable = mistakes.containsKey(key) ? switchedOff(entry.getValue()) : entry.getValue();
                if (!mistakes.containsKey(key)
                        || problems(raw, JSON.createObjectNode().set(key, usable))
                                .isEmpty()) {
                    kept.set(key, usable);
                }
            });
            removeClashes(raw, kept, mistakes);
            StackConfig config = StackConfig.parse(raw.with(RawConfig.ENVIRONMENTS, kept.toString()));
            if (mistakes.isEmpty()
                    || (config.discover().isEmpty()
                            && config.environments().stream().allMatch(Environment::isOff))) {
                throw whole;
            }
            return new SoundEntries(config, ImmutableListMultimap.copyOf(mistakes));
        }
    }

    /**
     * Two entries that are each sound can name one group. The reader reports the later one. An entry that is already set
     * aside gives way first, since it must not displace a sound one.
     */
    private static void removeClashes(RawConfig raw, ObjectNode kept, ListMultimap<String, String> mistakes) {
        if (!problems(raw, kept).isEmpty()) {
            kept.remove(mistakes.keySet());
            List<String> clashes = problems(raw, kept);
            kept.fieldNames()
                    .forEachRemaining(key -> clashes.stream()
                            .filter(problem -> problem.startsWith("environments." + Text.show(key) + ": "))
                            .forEach(problem -> mistakes.put(key, problem)));
            kept.remove(mistakes.keySet());
        }
    }

    private static JsonNode switchedOff(JsonNode entry) {
        ObjectNode off = JSON.createObjectNode().put("mode", "off");
        Keys.TARGETS.names().stream().filter(entry::has).forEach(target -> off.set(target, entry.get(target)));
        return off;
    }

    private static List<String> problems(RawConfig raw, JsonNode entries) {
        try {
            StackConfig.parse(raw.with(RawConfig.ENVIRONMENTS, entries.toString()));
            return List.of();
        } catch (ConfigException e) {
            return e.problems();
        }
    }

    private static ObjectNode entries(RawConfig raw, ConfigException otherwise) {
        try {
            if (JSON.readTree(raw.get(RawConfig.ENVIRONMENTS).orElse("")) instanceof ObjectNode entries) {
                return entries;
            }
        } catch (JsonProcessingException e) {
            throw otherwise;
        }
        throw otherwise;
    }
}
