package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.GroupRef;
import java.util.Map;
import java.util.TreeMap;

/** An account's Auto Scaling groups, for discovery. */
@FunctionalInterface
public interface GroupDirectory {
    /** The groups that have all these tags, by name; each with its Beanstalk environment, or else as itself. */
    Map<String, GroupRef> withTags(Map<String, String> tags);

    /** Returns a directory over groups whose tags have been read already. */
    static GroupDirectory of(Map<String, Map<String, String>> tagsByGroup) {
        return tags -> {
            Map<String, GroupRef> found = new TreeMap<>();
            tagsByGroup.forEach((group, own) -> {
                if (own.entrySet().containsAll(tags.entrySet())) {
                    found.put(group, refOf(group, own));
                }
            });
            return found;
        };
    }

    static GroupRef refOf(String group, Map<String, String> tags) {
        String environment = tags.get(GroupRef.BEANSTALK_TAG);
        return environment == null ? GroupRef.ofGroup(group) : GroupRef.ofBeanstalk(environment);
    }
}
