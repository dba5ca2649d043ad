package dev.gracefuldrain.config;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The config in a stack's file, in its project's, or in both.
 *
 * @param lenient the config, even if the YAML of an entry has a mistake
 * @param entryMistakes those mistakes, by the entry's key
 * @param escEnvironments the ESC environments that the stack imports, which only Pulumi can open
 */
public record ConfigFiles(
        RawConfig lenient, ImmutableListMultimap<String, String> entryMistakes, List<String> escEnvironments) {
    public static final ConfigFiles NONE =
            new ConfigFiles(new RawConfig(Map.of(), Set.of()), ImmutableListMultimap.of(), List.of());

    public ConfigFiles {
        escEnvironments = List.copyOf(escEnvironments);
    }

    /** Returns the config, or throws a {@link ConfigException} with every mistake. */
    public RawConfig strict() {
        if (!entryMistakes.isEmpty()) {
            throw new ConfigException(entryMistakes.values().stream().distinct().toList());
        }
        return lenient;
    }

    /** As in Pulumi, a key of the stack replaces the project's as a whole, even when it is blank. */
    public ConfigFiles over(ConfigFiles project) {
        Map<String, String> values = new HashMap<>(project.lenient.values());
        values.putAll(lenient.values());
        Set<String> secrets = Sets.union(
                lenient.secretKeys(),
                Sets.difference(project.lenient.secretKeys(), lenient.values().keySet()));
        return new ConfigFiles(
                new RawConfig(values, secrets),
                lenient.values().containsKey(RawConfig.ENVIRONMENTS) ? entryMistakes : project.entryMistakes,
                escEnvironments);
    }
}
