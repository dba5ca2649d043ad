package dev.gracefuldrain.operations;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/**
 * An environment, with what answers to it in the account now.
 *
 * @param key what reports call it: the environment's key, as {@code STACK/KEY} where several stacks have that key
 * @param groups with a Beanstalk deploy's temporary group, if there is one
 */
public record Entry(
        String key,
        Environment environment,
        Layout layout,
        GroupRef ref,
        List<AutoScalingGroup> groups,
        Source source) {
    /** Where it was read. */
    public enum Source {
        CONFIG,
        DISCOVERY,
        /** A dispatcher's settings, which have neither its steps nor its role. Its spec has the default steps. */
        AWS,
        /** The same, from settings that do not say whether it should have a hook. It is taken to be enforced. */
        AWS_WITHOUT_MODE
    }

    public Entry {
        groups = List.copyOf(groups);
    }

    public Entry withKey(String other) {
        return new Entry(other, environment, layout, ref, groups, source);
    }

    /** Whether a rule of {@code discover} found it. */
    public boolean discovered() {
        return source == Source.DISCOVERY;
    }

    /** Whether there is a config to compare the deployment with. */
    public boolean configured() {
        return source == Source.CONFIG || source == Source.DISCOVERY;
    }

    public DrainSpec spec() {
        return environment.spec();
    }

    public String hook() {
        return layout.hook(environment.id());
    }

    /** The name of its rule and function. */
    public String dispatcher() {
        return layout.dispatcher(environment.id());
    }

    public String dispatcherLogGroup() {
        return layout.dispatcherLogGroup(environment.id());
    }

    public boolean enforced() {
        return environment.settings().mode() == Mode.ENFORCE;
    }

    /** Whether the script's output goes to CloudWatch Logs. */
    public boolean scriptLogs() {
        return environment.settings().scriptLogs();
    }

    public Optional<String> scriptLogGroup() {
        return scriptLogs() ? Optional.of(layout.scriptLogGroup()) : Optional.empty();
    }

    /** The name of the document that quiets and resumes its workers, if it allows that. */
    public Optional<String> quietDocument() {
        return deployed() && environment.settings().allowQuiet()
                ? Optional.of(layout.quietDocument(environment.id()))
                : Optional.empty();
    }

    /** Whether {@code pulumi up} deploys anything for it. */
    public boolean deployed() {
        return !environment.isOff() && !skipped();
    }

    /** Whether its group is missing, and {@code onMissing: skip} allows that. */
    public boolean skipped() {
        return permanent().isEmpty()
                && environment.existing().isPresent()
                && environment.settings().onMissing() == OnMissing.SKIP;
    }

    /** The names of the groups that {@code pulumi up} would find: one, unless something is wrong. */
    public List<String> permanent() {
        return ref.permanent(groupNames());
    }

    public List<String> groupNames() {
        return groups.stream().map(AutoScalingGroup::autoScalingGroupName).toList();
    }

    /** Returns the hooks that these entries own, by the name of the group. */
    public static SetMultimap<String, String> hooksByGroup(List<Entry> entries) {
        SetMultimap<String, String> hooks = HashMultimap.create();
        entries.stream()
                .filter(Entry::enforced)
                .forEach(entry -> entry.groupNames().forEach(group -> hooks.put(group, entry.hook())));
        return hooks;
    }

    /** Returns these entries by each key that a dispatcher's log may have for them, which includes one before a rename. */
    public static Map<String, Entry> byLoggedKey(List<Entry> entries) {
        Map<String, Entry> byKey = new HashMap<>();
        entries.forEach(entry -> byKey.put(entry.environment().id(), entry));
        entries.forEach(entry -> byKey.put(entry.environment().key(), entry));
        return byKey;
    }

    /** The ids of its instances that take work. */
    public List<String> inService() {
        return groups.stream().flatMap(group -> inService(group).stream()).toList();
    }

    public static List<String> inService(AutoScalingGroup group) {
        return group.instances().stream()
                .filter(instance -> "InService".equals(instance.lifecycleStateAsString()))
                .map(instance -> instance.instanceId())
                .toList();
    }
}
