package dev.gracefuldrain.operations.deployed;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.contract.ServedEnvironment;
import dev.gracefuldrain.contract.StoredSettings;
import dev.gracefuldrain.operations.Dispatchers;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Gap;
import dev.gracefuldrain.operations.GroupIndex;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.Stack;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.drains.Holds;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;

/** Builds a fleet from the dispatchers in a region, whose settings list the environments that they serve. */
public final class DeploymentFinder {
    private static final String REDEPLOY = "run `pulumi up --refresh` on its stack";

    private final Aws aws;
    private final Parallel parallel;
    private final Optional<String> wanted;
    private final StackNames names;
    private final Dispatchers dispatchers;
    private final List<AutoScalingGroup> groups;
    private final GroupIndex index;
    private final List<Entry> entries = new ArrayList<>();
    private final Set<Gap> gaps = new LinkedHashSet<>();

    /**
     * Reads the groups and the dispatchers.
     *
     * @param stack as {@code --stack} gives it
     * @param projects the Pulumi projects that the stack is likely to be in
     */
    public DeploymentFinder(Aws aws, Parallel parallel, Optional<String> stack, List<String> projects) {
        this.aws = aws;
        this.parallel = parallel;
        wanted = stack;
        names = new StackNames(stack, projects);
        dispatchers = new Dispatchers(aws);
        groups = aws.groups().require();
        index = new GroupIndex(groups);
        readDispatchers();
    }

    /**
     * Also asks each group that holds an instance for its hooks. An instance must be found and released even when its
     * dispatcher is gone or cannot be read, since that is when it is held longest.
     */
    public void addUnservedHooks() {
        SetMultimap<String, String> served = Entry.hooksByGroup(entries);
        List<String> holding = groups.stream()
                .filter(Holds::mayHold)
                .map(AutoScalingGroup::autoScalingGroupName)
                .toList();
        parallel.byItem("groups read", holding, aws::hooks).forEach((group, hooks) -> {
            for (LifecycleHook hook :
                    hooks.orReport(failure -> unread("", failure)).orElse(List.of())) {
                String name = hook.lifecycleHookName();
                Layout.stackPrefixOf(name)
                        .filter(prefix -> !served.containsEntry(group, name))
                        .ifPresent(prefix -> entries.add(
                                DeployedEnvironment.ofHook(prefix, name, group).entry(index)));
            }
        });
    }

    /** Whether no environment was found. {@link #gaps} says whether that is certain. */
    public boolean isEmpty() {
        return entries.isEmpty();
    }

    public List<Gap> gaps() {
        return List.copyOf(gaps);
    }

    public List<AutoScalingGroup> groups() {
        return groups;
    }

    /** Throws an {@link OperationException} if there is nothing, which would otherwise read like good news. */
    public Fleet fleet() {
        Set<String> ids = new TreeSet<>();
        entries.forEach(entry -> ids.add(entry.layout().stackPrefix()));
        Set<String> read = Set.copyOf(ids);
        gaps.stream().map(Gap::stackPrefix).filter(id -> !id.isEmpty()).forEach(ids::add);
        List<Stack> stacks = names.select(ids);
        Map<String, String> nameById = stacks.stream().collect(Collectors.toMap(Stack::id, Stack::name));
        // A stack of which nothing could be read may be the one that was asked for.
        List<Gap> relevant = gaps.stream()
                .filter(gap -> nameById.containsKey(gap.stackPrefix())
                        || !(read.contains(gap.stackPrefix()) || names.knows(gap.stackPrefix())))
                .toList();
        if (stacks.isEmpty()) {
            throw new OperationException(
                    relevant.isEmpty() ? nothing(ids) : relevant.get(0).toString());
        }
        List<Entry> chosen = entries.stream()
                .filter(entry -> nameById.containsKey(entry.layout().stackPrefix()))
                .toList();
        SetMultimap<String, String> stacksByKey = HashMultimap.create();
        chosen.forEach(entry -> stacksByKey.put(entry.key(), entry.layout().stackPrefix()));
        List<Entry> keyed = chosen.stream()
                .map(entry -> stacksByKey.get(entry.key()).size() == 1
                        ? entry
                        : entry.withKey(nameById.get(entry.layout().stackPrefix()) + "/" + entry.key()))
                .sorted(Comparator.comparing(Entry::key))
                .toList();
        return new Fleet(
                aws,
                wanted.isPresent() ? Fleet.Extent.STACKS_IN_AWS : Fleet.Extent.ALL_IN_AWS,
                stacks,
                keyed,
                groups,
                dispatchers,
                relevant);
    }

    /** A dispatcher has a rule and a log group of its own name. Both are listed, since either may have been deleted. */
    private void readDispatchers() {
        Set<String> rules = new HashSet<>();
        aws.rules(Layout.NAME_PREFIX)
                .orReport(failure -> unread("", failure))
                .orElse(List.of())
                .forEach(rule -> rules.add(rule.name()));
        Set<String> all = new TreeSet<>(rules);
        aws.logGroups(Layout.FUNCTION_LOGS + Layout.NAME_PREFIX)
                .orReport(failure -> unread("", failure))
                .orElse(List.of())
                .forEach(logGroup -> all.add(logGroup.logGroupName().substring(Layout.FUNCTION_LOGS.length())));
        all.removeIf(name -> Layout.stackPrefixOf(name).isEmpty());
        Map<String, Reading<Map<?, ?>>> settings =
                parallel.byItem("dispatchers read", List.copyOf(all), dispatchers::settings);
        settings.forEach((name, read) -> {
            String prefix = Layout.stackPrefixOf(name).orElseThrow();
            read.orReport(failure -> unread(prefix, failure)).ifPresent(json -> {
                if (dispatchers.function(name).require().isPresent()) {
                    add(prefix, name, json);
                } else if (rules.contains(name)) {
                    gaps.add(new Gap(
                            prefix, Gap.Kind.BROKEN, "rule " + name + " has no function of that name", REDEPLOY));
                }
            });
        });
    }

    private void add(String prefix, String function, Map<?, ?> json) {
        String whose = "the settings of function " + function;
        if (StoredSettings.areFromALaterRelease(json)) {
            gaps.add(new Gap(
                    prefix, Gap.Kind.UNREADABLE, whose + " are from a later version", "use that version's commands"));
            return;
        }
        Optional<StoredSettings> settings =
                Dispatchers.read(json).filter(read -> !read.environments().isEmpty());
        String scope = settings.map(StoredSettings::scope).orElse("");
        Optional<Layout> layout = Layout.ofScope(
                        scope, scope.equals(function) ? Placement.SHARED : Placement.PER_ENVIRONMENT)
                .filter(found -> found.stackPrefix().equals(prefix));
        if (layout.isEmpty() || settings.isEmpty()) {
            gaps.add(new Gap(prefix, Gap.Kind.BROKEN, whose + " are missing or damaged", REDEPLOY));
            return;
        }
        names.learn(settings.get().project().orElse(""), settings.get().stack().orElse(""));
        for (ServedEnvironment served : settings.get().environments()) {
            try {
                entries.add(DeployedEnvironment.servedBy(layout.get(), served).entry(index));
            } catch (ConfigException e) {
                String key = Text.show(served.key());
                gaps.add(new Gap(prefix, Gap.Kind.BROKEN, whose + " are damaged for " + key, REDEPLOY));
            }
        }
    }

    private String nothing(Set<String> ids) {
        if (ids.isEmpty()) {
            return "nothing of graceful-drain is in " + aws.place() + ": --region or --profile may be wrong";
        }
        return "nothing of stack " + Text.show(wanted.orElseThrow()) + " is in " + aws.place() + ": use one of "
                + names.describe(ids).stream().map(Stack::name).map(Text::show).collect(Collectors.joining(", "))
                + (ids.stream().allMatch(names::knows)
                        ? ""
                        : ". A stack that is shown by its id also answers to PROJECT/STACK");
    }

    private void unread(String stackPrefix, Failure failure) {
        gaps.add(new Gap(stackPrefix, Gap.Kind.UNREADABLE, failure.problem(), failure.fix()));
    }
}
