package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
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
    private final Map<String, Integer> listings = new HashMap<>();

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
    public Activities activities(String group, Optional<String> token) {
        return network.call("autoscaling:DescribeScalingActivities", () -> {
            // A token keeps the time of the first page, so that the pages fit together.
            String[] parts = token.orElseGet(() -> network.readTime() + " 0").split(" ", -1);
            long time = Long.parseLong(parts[0]);
            int from = Integer.parseInt(parts[1]);
            List<ModelGroup.ModelActivity> all = new ArrayList<>(cloud.groups.get(group).activities);
            all.removeIf(activity -> activity.start > time);
            all.sort(Comparator.comparing((ModelGroup.ModelActivity activity) -> activity.end <= time)
                    .thenComparingLong(activity -> -activity.start));
            return new Activities(
                    all.subList(from, Math.min(from + 100, all.size())).stream()
                            .map(activity -> new ScalingActivity(
                                    "EC2 instance: " + activity.instance,
                                    Timeline.instant(activity.start),
                                    Optional.of(activity.end)
                                            .filter(end -> end <= time)
                                            .map(Timeline::instant)))
                            .toList(),
                    from + 100 < all.size() ? Optional.of(time + " " + (from + 100)) : Optional.empty());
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
            cloud.promises.check(
                    environment.key().equals(group.environment.key()), "put a hook on another environment's group");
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
                    ModelCommand command =
                            new ModelCommand(listed, enrolled.environment().document(), termination, cloud.timeline);
                    cloud.commands.put(listed.id(), command);
                    instance.commands.add(command);
                    termination.script.accept(command);
                    return Optional.of(listed.id());
                })
                .orElseThrow(() -> new AwsFailure(AwsFailure.Kind.REFUSED, "ssm:SendCommand: InvalidInstanceId"));
    }

    @Override
    public CommandListing commands(CommandQuery query, Optional<String> token) {
        query.instance()
                .ifPresent(id -> cloud.lambda.mostListingsOfOneInstance =
                        Math.max(cloud.lambda.mostListingsOfOneInstance, listings.merge(id, 1, Integer::sum)));
        return network.call("ssm:ListCommands", () -> ModelCommandList.page(cloud, network, query, token));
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
