package dev.gracefuldrain.operations;

import com.google.common.base.Strings;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.GroupDirectory;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.TagDescription;

/**
 * A stack's config, matched with an account's groups. Every command starts from this.
 *
 * @param entries every environment, with those that {@code discover} finds now
 * @param groups every group in the region
 */
public record Fleet(Aws aws, String stack, Layout layout, List<Entry> entries, List<AutoScalingGroup> groups) {
    public Fleet {
        entries = List.copyOf(entries);
        groups = List.copyOf(groups);
    }

    public static Fleet read(Aws aws, String stack, StackConfig config) {
        List<AutoScalingGroup> groups = aws.groups().require();
        Map<String, Map<String, String>> tagsByGroup = new HashMap<>();
        ListMultimap<GroupRef, AutoScalingGroup> byRef = ArrayListMultimap.create();
        for (AutoScalingGroup group : groups) {
            tagsByGroup.put(group.autoScalingGroupName(), tags(group));
            byRef.put(GroupRef.ofGroup(group.autoScalingGroupName()), group);
            beanstalkEnvironment(group).ifPresent(name -> byRef.put(GroupRef.ofBeanstalk(name), group));
        }
        Layout layout = config.layout(stack);
        Set<String> written =
                config.environments().stream().map(Environment::key).collect(Collectors.toSet());
        List<Entry> entries = new ArrayList<>();
        for (Environment environment : config.resolve(stack, GroupDirectory.of(tagsByGroup))) {
            GroupRef ref = environment.existing().orElseGet(() -> GroupRef.ofGroup(layout.newGroup(environment.id())));
            entries.add(new Entry(environment, layout, ref, byRef.get(ref), !written.contains(environment.key())));
        }
        Fleet fleet = new Fleet(aws, stack, layout, entries, groups);
        if (!config.discover().isEmpty()
                || entries.stream().anyMatch(entry -> !entry.environment().isOff())) {
            fleet.requireDeployed();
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

    /** Like {@code account 123456789012, eu-west-1}. */
    public String place() {
        return "account " + aws.account().id() + ", " + aws.account().region();
    }

    /** In the wrong region or stack every list would be empty, and a user could take that for good news. */
    private void requireDeployed() {
        Reading<Boolean> found = Reading.of(
                        "logs:DescribeLogGroups",
                        () -> aws.logs()
                                .describeLogGroupsPaginator(
                                        request -> request.logGroupNamePrefix(layout.scriptLogGroup()))
                                .logGroups()
                                .iterator()
                                .hasNext())
                .then(logged -> Reading.of(
                        "events:ListRules",
                        () -> logged || !aws.rules(layout.stackPrefix()).isEmpty()));
        if (!found.known().orElse(true)) {
            throw new OperationException("nothing of stack " + Text.show(stack) + " is in " + place()
                    + ": --stack or the region may be wrong, or `pulumi up` has not run yet");
        }
    }
}
