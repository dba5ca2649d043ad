package dev.gracefuldrain.config;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.re2j.Pattern;
import dev.gracefuldrain.spec.GroupRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * One rule of {@code discover}. In a name pattern, {@code *} is any text.
 *
 * @param tags all must be on the group
 * @param beanstalk true for Beanstalk environments only, false for other groups only
 */
public record DiscoveryRule(
        Map<String, String> tags,
        List<String> names,
        List<String> exclude,
        Optional<Boolean> beanstalk,
        Settings settings) {
    static final List<String> KEYS = Keys.DISCOVERY_RULE.names();

    public DiscoveryRule {
        tags = Map.copyOf(tags);
        names = List.copyOf(names);
        exclude = List.copyOf(exclude);
    }

    /** Whether the rule takes a group that has its tags. */
    public boolean takes(GroupRef ref) {
        return beanstalk.orElse(ref.beanstalk()) == ref.beanstalk()
                && (names.isEmpty() || matchesAny(names, ref.name()))
                && !matchesAny(exclude, ref.name());
    }

    static DiscoveryRule read(Value rule, Value defaults) {
        rule.allow(KEYS);
        Map<String, String> tags = new TreeMap<>();
        rule.get("tags")
                .entries()
                .forEach((key, value) -> value.required("shop").text().ifPresent(text -> tags.put(key, text)));
        List<String> names = patterns(rule.get("name"));
        if (tags.isEmpty() && names.isEmpty()) {
            rule.report("has neither tags nor name: give one. To enrol everything, write name: \"*\"");
        }
        Value only = rule.get("only");
        rule.get("settings").allow(SettingsReader.KEYS);
        return new DiscoveryRule(
                tags,
                names,
                patterns(rule.get("exclude")),
                only.text().flatMap(word -> only.choose(word, ImmutableMap.of("beanstalk", true, "groups", false))),
                new SettingsReader(rule.get("settings"), defaults).read());
    }

    private static List<String> patterns(Value list) {
        return list.items().stream()
                .flatMap(item -> item.required("\"shop-*\"").text().stream())
                .toList();
    }

    private static boolean matchesAny(List<String> patterns, String name) {
        return patterns.stream()
                .map(glob -> Splitter.on('*')
                        .splitToStream(glob)
                        .map(Pattern::quote)
                        .collect(Collectors.joining(".*", "(?s)", "")))
                .anyMatch(regex -> Pattern.matches(regex, name));
    }
}
