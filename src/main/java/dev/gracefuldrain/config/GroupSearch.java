package dev.gracefuldrain.config;

import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** One run of discovery. An explicit entry wins over any rule, and an earlier rule over a later one. */
public final class GroupSearch {
    private final GroupDirectory directory;
    private final Set<String> keys = new HashSet<>();
    private final Set<GroupRef> taken = new HashSet<>();
    private final List<String> problems = new ArrayList<>();

    public GroupSearch(GroupDirectory directory) {
        this.directory = directory;
    }

    /** Keeps an explicit entry's key and target from every rule. A preview may not know the target. */
    public void reserve(String key, Optional<GroupRef> target) {
        keys.add(key);
        target.ifPresent(taken::add);
    }

    /** Returns the targets that the selector takes and that nothing before it has, by their new keys. */
    public Map<String, GroupRef> find(GroupSelector selector) {
        Map<String, GroupRef> tagged = new TreeMap<>(directory.withTags(selector.tags()));
        // An entry may name a Beanstalk environment's group directly.
        tagged.forEach((group, ref) -> {
            if (taken.contains(GroupRef.ofGroup(group))) {
                taken.add(ref);
            }
        });
        Map<String, GroupRef> found = new TreeMap<>();
        for (GroupRef ref : tagged.values()) {
            if (!selector.takes(ref) || !taken.add(ref)) {
                continue;
            }
            String key = Environment.keyFor(ref);
            if (keys.add(key)) {
                found.put(key, ref);
            } else {
                problems.add(
                        "discover: found " + ref.kind() + " " + key
                                + ", but that key is taken by another target: exclude it, or give it an entry under another key");
            }
        }
        return found;
    }

    /** The targets that were left out, a line each. */
    public List<String> problems() {
        return List.copyOf(problems);
    }
}
