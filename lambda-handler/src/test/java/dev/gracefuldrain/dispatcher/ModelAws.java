package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The model's answers to the dispatcher's calls. */
final class ModelAws implements AutoScaling, RunCommand, Ec2, LoadBalancers, Notifier {
    private final Cloud cloud;
    private final ModelNetwork network;

    ModelAws(Cloud cloud, ModelNetwork network) {
        this.cloud = cloud;
        this.network = network;
    }

    @Override
    public List<Group> groupsNamed(List<String> names) {
        cloud.promises.check(names.size() <= 50, "asked for more than 50 groups by name");
        return groups(group -> names.contains(group.name));
    }

    @Override
    public List<Group> groupsOfBeanstalk(List<String> names) {
        cloud.promises.check(names.size() <= 5, "put more than 5 values in a filter");
        return groups(group ->
                group.environment.beanstalkEnvironment().filter(names::contains).isPresent());
    }

    @Override
    public List<Group> allBeanstalkGroups() {
        return groups(group -> group.environment.beanstalkEnvironment().isPresent());
    }

    @Override
    public List<Member> warmPool(String group) {
        return network.call(
                "autoscaling:DescribeWarmPool", () -> members(cloud.groups.get(group), true, network.readTime()));
    }

    @Override
    public Optional<Member> member(String id) {
        ModelInstance instance = cloud.instances.get(id);
        return network.call(
                "autoscaling:DescribeAutoScalingInstances",
                () -> Optional.of(instance.state.asOf(network.readTime()))
                        .filter(state -> !state.equals(ModelInstance.ABSENT))
                        .map(state -> new Member(instance.group.name, id, state)));
    }

    @Override
    public Map<String, ScalingActivity> latestActivities(String group, Set<String> instances) {
        return paged(
                "autoscaling:DescribeScalingActivities",
                cloud.groups.get(group).activities.size(),
                () -> {
                    long time = network.readTime();
                    Map<String, ScalingActivity> latest = new HashMap<>();
                    for (ModelGroup.ModelActivity activity : cloud.groups.get(group).activities) {
                        if (activity.start <= time && instances.contains(activity.instance)) {
                            latest.put(
                                    activity.instance,
                                    new ScalingActivity(
                                            "",
                                            Timeline.instant(activity.start),
                                            Optional.of(activity.end)
                                                    .filter(end -> end <= time)
                                                    .map(Timeline::instant)));
                        }
                    }
                    return latest;
                });
    }

    @Override
    public boolean heartbeat(EnrolledInstance enrolled) {
        return withAction("autoscaling:RecordLifecycleActionHeartbeat", enrolled, Termination::heartbeat);
    }

    @Override
    public boolean complete(EnrolledInstance enrolled) {
        return withAction(
                "autoscaling:CompleteLifecycleAction",
                enrolled,
                termination -> termination.release(Termination.Releaser.DISPATCHER));
    }

    @Override
    public Optional<Map<String, Duration>> hooks(String name) {
        ModelGroup group = cloud.groups.get(name);
        return network.call(
                "autoscaling:DescribeLifecycleHooks",
                () -> group.deleted ? Optional.empty() : Optional.of(Map.copyOf(group.hooks)));
    }

    @Override
    public boolean putHook(Environment environment, String name) {
        ModelGroup group = cloud.groups.get(name);
        return network.call("autoscaling:PutLifecycleHook", () -> {
            cloud.promises.check(environment.equals(group.environment), "put a hook on another environment's group");
            cloud.promises.check(!name.equals(environment.group()), "put a hook on the group that Pulumi deployed to");
            group.hooks.put(environment.hook(), environment.heartbeatTimeout());
            return !group.deleted;
        });
    }

    @Override
    public String send(EnrolledInstance enrolled, CommandMode mode, Instant deadline) {
        ModelInstance instance = cloud.instances.get(enrolled.instance());
        cloud.promises.sending(instance, mode, deadline);
        return network.call("ssm:SendCommand", () -> {
                    Termination termination = instance.termination;
                    if (termination == null || (!termination.agentOnline() && !termination.plan.acceptsWhileOffline)) {
                        return Optional.<String>empty();
                    }
                    DrainCommand listed = new DrainCommand(
                            "command-" + cloud.commands.size(),
                            enrolled.environment().hook(),
                            enrolled.group(),
                            mode,
                            cloud.timeline.instant(),
                            Optional.of(deadline));
                    ModelCommand command = new ModelCommand(listed, termination, cloud.timeline);
                    cloud.commands.put(listed.id(), command);
                    instance.commands.add(command);
                    termination.script.accept(command);
                    return Optional.of(listed.id());
                })
                .orElseThrow(() -> new AwsFailure(AwsFailure.Kind.REFUSED, "ssm:SendCommand: InvalidInstanceId"));
    }

    @Override
    public List<ListedCommand> commands(String instance, Instant after) {
        return network.call("ssm:ListCommands", () -> {
            Instant time = Timeline.instant(network.readTime());
            return cloud.instances.get(instance).commands.stream()
                    .map(command -> command.listed)
                    .filter(command -> command.requested().isAfter(after)
                            && !command.requested().isAfter(time))
                    .map(command -> new ListedCommand(command, "document", List.of(instance), "Pending"))
                    .toList();
        });
    }

    @Override
    public CommandRun run(DrainCommand command, String instance) {
        return network.call(
                "ssm:GetCommandInvocation",
                () -> cloud.commands.get(command.id()).status.asOf(network.readTime()));
    }

    @Override
    public Optional<Instant> lostSince(String instance) {
        return network.call(
                "ssm:DescribeInstanceInformation",
                () -> Optional.ofNullable(cloud.instances.get(instance).termination)
                        .filter(termination ->
                                cloud.timeline.now() < termination.holdStart + termination.plan.agentBack)
                        .map(termination -> Timeline.instant(termination.holdStart - termination.plan.silentFor)));
    }

    @Override
    public Set<String> dead(Set<String> instances) {
        return network.call("ec2:DescribeInstances", () -> {
            long time = network.readTime();
            return instances.stream()
                    .filter(id -> !cloud.instances.get(id).alive.asOf(time))
                    .collect(Collectors.toSet());
        });
    }

    @Override
    public Duration deregistrationDelay(Group group) {
        return group.targetGroups().isEmpty()
                ? Duration.ZERO
                : network.call(
                        "elasticloadbalancing:DescribeTargetGroupAttributes",
                        () -> Duration.ofMillis(cloud.groups.get(group.name()).deregistrationDelay));
    }

    @Override
    public void publish(EnrolledInstance enrolled, Ending ending) {
        network.call("sns:Publish", () -> cloud.published.add(ending.outcome() + " " + enrolled.instance()));
    }

    private boolean withAction(String action, EnrolledInstance enrolled, Consumer<Termination> effect) {
        ModelInstance instance = cloud.instances.get(enrolled.instance());
        return network.call(action, () -> {
            boolean open = instance.held()
                    && instance.group.name.equals(enrolled.group())
                    && instance.group
                            .environment
                            .hook()
                            .equals(enrolled.environment().hook());
            if (open) {
                effect.accept(instance.termination);
            }
            return open;
        });
    }

    private List<Group> groups(Predicate<ModelGroup> wanted) {
        List<ModelGroup> found = cloud.groups.values().stream()
                .filter(group -> !group.deleted)
                .filter(wanted)
                .toList();
        return paged("autoscaling:DescribeAutoScalingGroups", found.size(), () -> {
            long time = network.readTime();
            return found.stream()
                    .map(group -> new Group(
                            group.name,
                            group.environment.beanstalkEnvironment(),
                            false,
                            members(group, false, time),
                            Optional.ofNullable(group.warmPoolState),
                            group.deregistrationDelay > 0 ? List.of("targets") : List.of(),
                            List.of()))
                    .toList();
        });
    }

    private <T> T paged(String action, int items, Supplier<T> read) {
        for (int rest = items; rest > 100; rest -= 100) {
            network.call(action, () -> true);
        }
        return network.call(action, read);
    }

    private static List<Member> members(ModelGroup group, boolean warm, long time) {
        return group.instances.stream()
                .map(instance -> new Member(group.name, instance.id, instance.state.asOf(time)))
                .filter(member -> !member.state().equals(ModelInstance.ABSENT)
                        && member.state().startsWith("Warmed:") == warm)
                .toList();
    }
}
