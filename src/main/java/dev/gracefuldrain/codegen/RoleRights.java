package dev.gracefuldrain.codegen;

import dev.gracefuldrain.spec.GroupRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one role may do: a fixed part, and a part that grows with the groups that the role serves. */
public final class RoleRights {
    /** IAM's limit on all of a role's inline policies together. */
    public static final int INLINE_LIMIT = 10_240;

    private static final int MANAGED_LIMIT = 6_144;

    private final List<Statement> fixed;
    private final Function<List<GroupRef>, List<Statement>> reach;

    RoleRights(List<Statement> fixed, Function<List<GroupRef>, List<Statement>> reach) {
        this.fixed = List.copyOf(fixed);
        this.reach = reach;
    }

    /** The fixed part, and the rights over these groups. */
    public String inlinePolicy(List<GroupRef> groups) {
        return Statement.policy(
                Stream.concat(fixed.stream(), reach.apply(groups).stream()).toList());
    }

    /** The rights over groups that the inline policy had no room for. */
    public String overflowPolicy(List<GroupRef> groups) {
        return Statement.policy(reach.apply(groups));
    }

    /** Splits items, in order, into those of the inline policy and then those of each managed one. */
    public <T> List<List<T>> split(List<T> items, Function<T, GroupRef> groupOf, int inlineRoom) {
        // One group of each kind in use brings in every statement that a policy can have.
        Map<Boolean, GroupRef> kinds = items.stream()
                .map(groupOf)
                .collect(Collectors.toMap(GroupRef::beanstalk, g -> new GroupRef("xxxx", g.beanstalk()), (a, b) -> a));
        List<GroupRef> sample = List.copyOf(kinds.values());
        int frame = overflowPolicy(sample).length();
        int room = inlineRoom - inlinePolicy(sample).length();
        List<List<T>> parts = new ArrayList<>(List.of(new ArrayList<>()));
        for (T item : items) {
            List<GroupRef> grown = Stream.concat(sample.stream(), Stream.of(groupOf.apply(item)))
                    .toList();
            int cost = overflowPolicy(grown).length() - frame;
            if (cost > room) {
                parts.add(new ArrayList<>());
                room = MANAGED_LIMIT - frame;
            }
            parts.get(parts.size() - 1).add(item);
            room -= cost;
        }
        return parts;
    }
}
