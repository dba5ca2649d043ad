package dev.gracefuldrain.operations.drains;

import com.google.common.base.Strings;
import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.Instance;

/** Finds the instances that wait in a termination hook. No read can tell which hook that is. */
public final class Holds {
    private final Aws aws;
    private final Consumer<Failure> unread;

    /** The consumer is told of each read that failed, and may be called from any thread. */
    public Holds(Aws aws, Consumer<Failure> unread) {
        this.aws = aws;
        this.unread = unread;
    }

    public List<Hold> of(List<Entry> entries, Parallel parallel) {
        List<Entry> candidates = entries.stream()
                .filter(Entry::deployed)
                .filter(entry -> entry.groups().stream().anyMatch(Holds::mayHold))
                .toList();
        return parallel.flatMap(
                "environments read",
                candidates,
                entry -> entry.groups().stream()
                        .flatMap(group -> in(entry, group).stream())
                        .toList());
    }

    /** A group does not list the instances in its warm pool. */
    public static boolean mayHold(AutoScalingGroup group) {
        return group.warmPoolConfiguration() != null
                || group.instances().stream().anyMatch(Holds::waits);
    }

    /** Returns the instances that drain after a spot warning, and that no hook holds yet. */
    List<Hold> spot(List<Entry> entries, List<Hold> held) {
        Map<String, Entry> byHook = entries.stream()
                .filter(entry -> entry.deployed() && entry.spec().drainOnSpotInterruption())
                .collect(Collectors.toMap(Entry::hook, entry -> entry, (first, later) -> first));
        if (byHook.isEmpty()) {
            return List.of();
        }
        Set<String> listed = held.stream().map(Hold::instance).collect(Collectors.toCollection(HashSet::new));
        List<Hold> found = new ArrayList<>();
        for (ListedCommand spot : aws.commands().executing().orReport(unread).orElse(List.of())) {
            Entry entry = byHook.get(spot.command().hook());
            if (entry != null && spot.command().mode() == CommandMode.SPOT) {
                entry.groups()
                        .forEach(group -> group.instances().stream()
                                .map(Instance::instanceId)
                                .filter(id -> spot.instances().contains(id) && listed.add(id))
                                .forEach(id -> found.add(new Hold(
                                        entry,
                                        group.autoScalingGroupName(),
                                        id,
                                        Optional.empty(),
                                        Optional.of(List.of(spot.run()))))));
            }
        }
        return found;
    }

    /** The hold as it is now. */
    Hold refresh(Hold hold) {
        return read(hold.entry(), hold.group(), hold.instance(), hold.activity());
    }

    private List<Hold> in(Entry entry, AutoScalingGroup group) {
        AutoScalingClient client = aws.autoScaling();
        String name = group.autoScalingGroupName();
        List<Instance> members = new ArrayList<>(group.instances());
        if (group.warmPoolConfiguration() != null) {
            Reading.of(
                            "autoscaling:DescribeWarmPool",
                            () -> client
                                    .describeWarmPoolPaginator(request -> request.autoScalingGroupName(name))
                                    .instances()
                                    .stream()
                                    .toList())
                    .orReport(unread)
                    .ifPresent(members::addAll);
        }
        List<String> waiting = members.stream()
                .filter(Holds::waits)
                .map(Instance::instanceId)
                .distinct()
                .toList();
        Map<String, ScalingActivity> activities = waiting.isEmpty() ? Map.of() : activities(name, waiting);
        List<Hold> holds = new ArrayList<>();
        for (String id : waiting) {
            Optional<ScalingActivity> activity = Optional.ofNullable(activities.get(id));
            // A new instance waits for a launch hook in the same state as one that returns to the pool.
            if (activity.filter(each -> each.open() && each.description().startsWith("Launching"))
                    .isEmpty()) {
                holds.add(read(entry, name, id, activity));
            }
        }
        return holds;
    }

    private Hold read(Entry entry, String group, String instance, Optional<ScalingActivity> activity) {
        HoldRules rules = Hold.rules(entry);
        Instant now = Instant.now();
        Optional<List<CommandRun>> commands = aws.commands()
                .since(instance, rules.earliestRequest(activity, now))
                .orReport(unread)
                .map(listed -> HoldRules.counted(rules.select(listed, activity, now).stream()
                        .map(ListedCommand::run)
                        .toList()));
        return new Hold(entry, group, instance, activity, commands);
    }

    private Map<String, ScalingActivity> activities(String group, List<String> instances) {
        return Reading.of(
                        "autoscaling:DescribeScalingActivities",
                        () -> ScalingActivity.latest(
                                aws.activities(group)
                                        .map(each -> new ScalingActivity(
                                                Strings.nullToEmpty(each.description()),
                                                each.startTime(),
                                                Optional.ofNullable(each.endTime()))),
                                Set.copyOf(instances)))
                .orReport(unread)
                .orElse(Map.of());
    }

    private static boolean waits(Instance instance) {
        return Member.isWaiting(Strings.nullToEmpty(instance.lifecycleStateAsString()));
    }
}
