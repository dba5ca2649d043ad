package dev.gracefuldrain.operations;

import com.google.common.base.Strings;
import com.google.common.collect.Multimap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.TagDescription;

/**
 * Environments, matched with an account's groups. Every command starts from this.
 *
 * @param entries every environment, with those that {@code discover} finds now
 * @param groups every group in the region
 */
public record Fleet(
        Aws aws,
        Extent extent,
        List<Stack> stacks,
        List<Entry> entries,
        List<AutoScalingGroup> groups,
        Dispatchers dispatchers,
        List<Gap> gaps) {
    /** What a fleet covers. */
    public enum Extent {
        ONE_CONFIG,
        STACKS_IN_AWS,
        ALL_IN_AWS
    }

    public Fleet {
        stacks = List.copyOf(stacks);
        entries = List.copyOf(entries);
        groups = List.copyOf(groups);
        gaps = List.copyOf(gaps);
    }

    /** Returns the fleet that a stack's config describes. */
    public static Fleet read(Aws aws, String stack, StackConfig config) {
        List<AutoScalingGroup> groups = aws.groups().require();
        GroupIndex index = new GroupIndex(groups);
        Layout layout = config.layout(stack);
        Set<String> written =
                config.environments().stream().map(Environment::key).collect(Collectors.toSet());
        List<Entry> entries = new ArrayList<>();
        for (Environment environment : config.resolve(stack, index.directory())) {
            GroupRef ref = environment.existing().orElseGet(() -> GroupRef.ofGroup(layout.newGroup(environment.id())));
            Entry.Source source = written.contains(environment.key()) ? Entry.Source.CONFIG : Entry.Source.DISCOVERY;
            entries.add(new Entry(environment.key(), environment, layout, ref, index.answeringTo(ref), source));
        }
        Fleet fleet = new Fleet(
                aws,
                Extent.ONE_CONFIG,
                List.of(new Stack(stack, layout.stackPrefix())),
                entries,
                groups,
                new Dispatchers(aws),
                List.of());
        if (!config.discover().isEmpty()
                || entries.stream().anyMatch(entry -> !entry.environment().isOff())) {
            fleet.requireDeployed(layout);
        }
        return fleet;
    }

    public static Map<String, String> tags(AutoScalingGroup group) {
        return group.tags().stream()
                .collect(Collectors.toMap(TagDescription::key, tag -> Strings.nullToEmpty(tag.value())));
    }

    /** Anyone may put any value in the tag, and one that no environment could have names none. */
    public static Optional<String> beanstalkEnvironment(AutoScalingGroup group) {
        return Optional.ofNullable(tags(group).get(GroupRef.BEANSTALK_TAG))
                .filter(name -> name.matches(GroupRef.BEANSTALK_NAME));
    }

    /** Returns the Beanstalk environment that a group belongs to, or else the group itself. */
    public static GroupRef owner(AutoScalingGroup group) {
        return beanstalkEnvironment(group)
                .map(GroupRef::ofBeanstalk)
                .orElseGet(() -> GroupRef.ofGroup(group.autoScalingGroupName()));
    }

    /** Returns this fleet with a gap in place of each entry that has a mistake in the config. */
    public Fleet without(Multimap<String, String> mistakes, Predicate<String> asked) {
        List<Gap> all = new ArrayList<>(gaps);
        mistakes.keySet()
                .forEach(key -> all.add(new Gap(
                        stacks.get(0).id(),
                        asked.test(key) ? Gap.Kind.BROKEN : Gap.Kind.NOT_ASKED,
                        "entry " + Text.show(key) + " was left out, since its config has a mistake",
                        "correct it, or pass --from-aws")));
        List<Entry> sound = entries.stream()
                .filter(entry -> !mistakes.containsKey(entry.key()))
                .toList();
        return new Fleet(aws, extent, stacks, sound, groups, dispatchers, all);
    }

    /** The gaps that make a report incomplete. */
    public List<Gap> gapsThatCount() {
        return gaps.stream().filter(gap -> gap.kind() != Gap.Kind.NOT_ASKED).toList();
    }

    public boolean fromAws() {
        return extent != Extent.ONE_CONFIG;
    }

    /** Whether a hook of this name is ours and must belong to one of the entries, since none can be missing. */
    public boolean accountsFor(String hook) {
        return Layout.stackPrefixOf(hook)
                .filter(id -> extent == Extent.ALL_IN_AWS
                        || stacks.stream().anyMatch(stack -> stack.id().equals(id)))
                .filter(id -> gaps.stream().noneMatch(gap -> id.startsWith(gap.stackPrefix())))
                .isPresent();
    }

    public String stackOf(Entry entry) {
        return stacks.stream()
                .filter(stack -> stack.id().equals(entry.layout().stackPrefix()))
                .findFirst()
                .orElseThrow()
                .name();
    }

    /** In the wrong region or stack every list would be empty, and a user could take that for good news. */
    private void requireDeployed(Layout layout) {
        if (isKnownEmpty(aws.logGroups(layout.scriptLogGroup())) && isKnownEmpty(aws.rules(layout.stackPrefix()))) {
            throw new OperationException("nothing of stack " + Text.show(layout.stack()) + " is in " + aws.place()
                    + ": --stack or the region may be wrong, or `pulumi up` has not run yet");
        }
    }

    private static boolean isKnownEmpty(Reading<? extends List<?>> list) {
        return list.known().filter(List::isEmpty).isPresent();
    }
}
