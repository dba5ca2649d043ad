package dev.gracefuldrain.config;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One rule of {@code discover}. */
public record DiscoveryRule(GroupSelector selector, Settings settings) {
    static final List<String> KEYS = Keys.DISCOVERY_RULE.names();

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
                new GroupSelector(
                        tags,
                        names,
                        patterns(rule.get("exclude")),
                        only.text()
                                .flatMap(word ->
                                        only.choose(word, ImmutableMap.of("beanstalk", true, "groups", false)))),
                new SettingsReader(rule.get("settings"), defaults).read());
    }

    private static List<String> patterns(Value list) {
        return list.items().stream()
                .flatMap(item -> item.required("\"shop-*\"").text().stream())
                .toList();
    }
}
