package dev.gracefuldrain.operations.drains;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.aws.RunCommands;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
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
import software.amazon.awssdk.services.autoscaling.model.Activity;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.Instance;

/** Finds the instances that wait in a termination hook. Which hook, no read can tell. */
public final class Holds {
    static final Set<String> WAITING = Set.of("Terminating:Wait", "Warmed:Terminating:Wait", "Warmed:Pending:Wait");

    /** No hook holds an instance for longer. */
    private static final Duration LONGEST = Duration.ofHours(49);

    /** A spot drain starts before its scaling activity. The dispatcher counts one from this far back. */
    private static final Duration SPOT_LEAD = Timing.HOLD_MARGIN;

    private final Fleet fleet;
    private final Consumer<Failure> unread;

    /** The consumer hears, from any thread, of each read that failed. */
    public Holds(Fleet fleet, Consumer<Failure> unread) {
        this.fleet = fleet;
        this.unread = unread;
    }

    public List<Hold> of(List<Entry> entries, Parallel parallel) {
        List<Entry> candidates = entries.stream()
                .filter(Entry::deployed)
                .filter(entry -> entry.groups().stream()
                        .anyMatch(group -> group.warmPoolConfiguration() != null
                                || group.instances().stream().anyMatch(Holds::waits)))
                .toList();
        return parallel
                .map(
                        "environments read",
                        candidates,
                        entry -> entry.groups().stream()
                                .flatMap(group -> in(entry, group).stream())
                                .toList())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Those that drain from a spot warning, which no hook holds yet. */
    List<Hold> spot(List<Entry> entries, List<Hold> held) {
        Map<String, Entry> byHook = entries.stream()
                .filter(entry -> entry.deployed() && entry.spec().drainOnSpotInterruption())
                .collect(Collectors.toMap(Entry::hook, entry -> entry, (first, later) -> first));
        if (byHook.isEmpty()) {
            return List.of();
        }
        Set<String> listed = held.stream().map(Hold::instance).collect(Collectors.toCollection(HashSet::new));
        List<Hold> found = new ArrayList<>();
        for (RunCommands.Drain command :
                new RunCommands(fleet.aws()).executing().orReport(unread).orElse(List.of())) {
            Entry entry = byHook.get(command.hook());
            if (entry != null && command.spot()) {
                entry.groups()
                        .forEach(group -> group.instances().stream()
                                .map(Instance::instanceId)
                                .filter(id -> command.instances().contains(id) && listed.add(id))
                                .forEach(id -> found.add(new Hold(
                                        entry,
                                        group.autoScalingGroupName(),
                                        id,
                                        Optional.empty(),
                                        Optional.of(List.of(command))))));
            }
        }
        return found;
    }

    /** The hold as it is now. */
    Hold refresh(Hold hold) {
        return read(hold.entry(), hold.group(), hold.instance(), hold.since());
    }

    private List<Hold> in(Entry entry, AutoScalingGroup group) {
        AutoScalingClient client = fleet.aws().autoScaling();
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
        List<Activity> open = waiting.isEmpty() ? List.of() : openActivities(name);
        List<Hold> holds = new ArrayList<>();
        for (String id : waiting) {
            Optional<Activity> activity = open.stream()
                    .filter(each -> Strings.nullToEmpty(each.description()).contains(id))
                    .findFirst();
            // A new instance waits for a launch hook in the same state as one that returns to the pool.
            if (activity.filter(each -> each.description().startsWith("Launching"))
                    .isEmpty()) {
                holds.add(read(entry, name, id, activity.map(Activity::startTime)));
            }
        }
        return holds;
    }

    private Hold read(Entry entry, String group, String instance, Optional<Instant> since) {
        Instant start =
                since.orElseGet(() -> Instant.now().minus(entry.spec().timing().longestHold()));
        Optional<List<RunCommands.Drain>> commands = new RunCommands(fleet.aws())
                .since(instance, start.minus(SPOT_LEAD))
                .orReport(unread)
                .map(all -> all.stream()
                        .filter(command -> command.hook().equals(entry.hook()))
                        // An instance from a warm pool has the commands of its earlier holds too.
                        .filter(command -> command.spot()
                                || since.map(time -> !command.requested().isBefore(time.minusSeconds(1)))
                                        .orElse(command.live()))
                        .toList());
        return new Hold(entry, group, instance, since, commands);
    }

    /** Auto Scaling lists those that are in progress first. */
    private List<Activity> openActivities(String group) {
        Instant oldest = Instant.now().minus(LONGEST);
        return Reading.of(
                        "autoscaling:DescribeScalingActivities",
                        () -> fleet
                                .aws()
                                .autoScaling()
                                .describeScalingActivitiesPaginator(request -> request.autoScalingGroupName(group))
                                .activities()
                                .stream()
                                .takeWhile(activity -> activity.endTime() == null
                                        || activity.startTime().isAfter(oldest))
                                .filter(activity -> activity.endTime() == null)
                                .toList())
                .orReport(unread)
                .orElse(List.of());
    }

    private static boolean waits(Instance instance) {
        return WAITING.contains(Strings.nullToEmpty(instance.lifecycleStateAsString()));
    }
}
