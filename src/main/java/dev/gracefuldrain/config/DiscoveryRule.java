package dev.gracefuldrain.config;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;

/** One rule of {@code discover}. */
public record DiscoveryRule(GroupSelector selector, Settings settings) {
    /** Shown where a pattern is blank. */
    private static final String EXAMPLE = "\"shop-*\"";

    static DiscoveryRule read(Value rule, Value defaults) {
        rule.allow(Keys.DISCOVERY_RULE);
        Map<String, String> tags = rule.get("tags").textsByKey("shop");
        List<String> names = rule.get("name").texts(EXAMPLE);
        if (tags.isEmpty() && names.isEmpty()) {
            rule.report("has neither tags nor name: give one. To enrol everything, write name: \"*\"");
        }
        Value only = rule.get("only");
        rule.get("settings").allow(Keys.SETTINGS);
        return new DiscoveryRule(
                new GroupSelector(
                        tags,
                        names,
                        rule.get("exclude").texts(EXAMPLE),
                        only.text()
                                .flatMap(word ->
                                        only.choose(word, ImmutableMap.of("beanstalk", true, "groups", false)))),
                new SettingsReader(rule.get("settings"), defaults).read());
    }
}
