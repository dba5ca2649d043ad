package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.GroupRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which groups a rule of discovery is about. Its names are {@link NamePattern}s.
 *
 * @param tags all must be on the group
 * @param beanstalk true for Beanstalk environments only, false for other groups only
 */
public record GroupSelector(
        Map<String, String> tags, List<String> names, List<String> exclude, Optional<Boolean> beanstalk) {
    public GroupSelector {
        tags = Map.copyOf(tags);
        names = List.copyOf(names);
        exclude = List.copyOf(exclude);
    }

    /** Whether it takes a group that has its tags. */
    public boolean takes(GroupRef ref) {
        return beanstalk.orElse(ref.beanstalk()) == ref.beanstalk()
                && (names.isEmpty() || matchesAny(names, ref.name()))
                && !matchesAny(exclude, ref.name());
    }

    private static boolean matchesAny(List<String> patterns, String name) {
        return patterns.stream().map(NamePattern::of).anyMatch(pattern -> pattern.test(name));
    }
}
