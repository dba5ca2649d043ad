package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingException;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.DescribeAutoScalingGroupsRequest;
import software.amazon.awssdk.services.autoscaling.model.Filter;
import software.amazon.awssdk.services.autoscaling.model.Instance;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;
import software.amazon.awssdk.services.autoscaling.model.TagDescription;

/** {@link AutoScaling} on the SDK's client. */
final class AutoScalingApi implements AutoScaling {
    private static final String BEANSTALK_TAG = "elasticbeanstalk:environment-name";

    /** The API has no error type for an action, a hook or a group that is not there. */
    private static final Pattern NOT_THERE =
            Pattern.compile("^No active Lifecycle Action found|^No Lifecycle Hook found|not found");

    private final AutoScalingClient client;

    AutoScalingApi(Connection connection, int attempts) {
        client = connection.client(AutoScalingClient.builder(), attempts);
    }

    @Override
    public List<Group> groupsNamed(List<String> names) {
        return groups(DescribeAutoScalingGroupsRequest.builder().autoScalingGroupNames(names));
    }

    @Override
    public List<Group> groupsOfBeanstalk(List<String> environmentNames) {
        return groups(DescribeAutoScalingGroupsRequest.builder()
                .filters(Filter.builder()
                        .name("tag:" + BEANSTALK_TAG)
                        .values(environmentNames)
                        .build()));
    }

    @Override
    public List<Group> allBeanstalkGroups() {
        return groups(DescribeAutoScalingGroupsRequest.builder()
                .filters(Filter.builder().name("tag-key").values(BEANSTALK_TAG).build()));
    }

    @Override
    public List<Member> warmPool(String group) {
        return ifThere(
                        "DescribeWarmPool",
                        () ->
                                client
                                        .describeWarmPoolPaginator(request -> request.autoScalingGroupName(group))
                                        .instances()
                                        .stream()
                                        .map(instance -> member(group, instance))
                                        .toList())
                .orElse(List.of());
    }

    @Override
    public Optional<Member> member(String instance) {
        return Calls.make(
                        "autoscaling:DescribeAutoScalingInstances",
                        () -> client.describeAutoScalingInstances(request -> request.instanceIds(instance)))
                .autoScalingInstances()
                .stream()
                .findFirst()
                .map(found ->
                        new Member(found.autoScalingGroupName(), instance, String.valueOf(found.lifecycleState())));
    }

    @Override
    public Activities activities(String group, Optional<String> token) {
        return ifThere(
                        "DescribeScalingActivities",
                        () -> client.describeScalingActivities(request -> request.autoScalingGroupName(group)
                                .maxRecords(PAGE)
                                .nextToken(token.orElse(null))))
                .map(page -> new Activities(
                        page.activities().stream()
                                .map(activity -> new ScalingActivity(
                                        String.valueOf(activity.description()),
                                        activity.startTime(),
                                        Optional.ofNullable(activity.endTime())))
                                .toList(),
                        Optional.ofNullable(page.nextToken()).filter(next -> !next.isEmpty())))
                .orElseGet(() -> new Activities(List.of(), Optional.empty()));
    }

    @Override
    public boolean heartbeat(EnrolledInstance enrolled) {
        return ifThere(
                        "RecordLifecycleActionHeartbeat",
                        () -> client.recordLifecycleActionHeartbeat(request -> request.autoScalingGroupName(
                                        enrolled.group())
                                .lifecycleHookName(enrolled.environment().hook())
                                .instanceId(enrolled.instance())))
                .isPresent();
    }

    @Override
    public boolean complete(EnrolledInstance enrolled) {
        return ifThere(
                        "CompleteLifecycleAction",
                        () -> client.completeLifecycleAction(request -> request.autoScalingGroupName(enrolled.group())
                                .lifecycleHookName(enrolled.environment().hook())
                                .instanceId(enrolled.instance())
                                .lifecycleActionResult(enrolled.environment().result())))
                .isPresent();
    }

    @Override
    public Optional<Map<String, Duration>> hooks(String group) {
        return ifThere(
                "DescribeLifecycleHooks",
                () ->
                        client
                                .describeLifecycleHooks(request -> request.autoScalingGroupName(group))
                                .lifecycleHooks()
                                .stream()
                                .collect(Collectors.toMap(
                                        LifecycleHook::lifecycleHookName,
                                        hook -> Duration.ofSeconds(
                                                Objects.requireNonNullElse(hook.heartbeatTimeout(), 0)))));
    }

    @Override
    public boolean putHook(Environment environment, String group) {
        return ifThere(
                        "PutLifecycleHook",
                        () -> client.putLifecycleHook(request -> request.autoScalingGroupName(group)
                                .lifecycleHookName(environment.hook())
                                .lifecycleTransition("autoscaling:EC2_INSTANCE_TERMINATING")
                                .heartbeatTimeout(Math.toIntExact(
                                        environment.heartbeatTimeout().toSeconds()))
                                .defaultResult("CONTINUE")))
                .isPresent();
    }

    private List<Group> groups(DescribeAutoScalingGroupsRequest.Builder request) {
        return Calls.make(
                "autoscaling:DescribeAutoScalingGroups",
                () ->
                        client
                                .describeAutoScalingGroupsPaginator(
                                        request.maxRecords(PAGE).build())
                                .autoScalingGroups()
                                .stream()
                                .map(AutoScalingApi::group)
                                .toList());
    }

    private static Group group(AutoScalingGroup group) {
        String name = group.autoScalingGroupName();
        return new Group(
                name,
                group.tags().stream()
                        .filter(tag -> BEANSTALK_TAG.equals(tag.key()))
                        .findFirst()
                        .map(TagDescription::value),
                group.status() != null && group.status().startsWith("Delete"),
                group.instances().stream()
                        .map(instance -> member(name, instance))
                        .toList(),
                Optional.ofNullable(group.warmPoolConfiguration())
                        .map(pool -> Objects.requireNonNullElse(pool.poolStateAsString(), "Stopped")),
                group.targetGroupARNs(),
                group.loadBalancerNames());
    }

    private static Member member(String group, Instance instance) {
        return new Member(group, instance.instanceId(), String.valueOf(instance.lifecycleStateAsString()));
    }

    private static <T> Optional<T> ifThere(String action, Supplier<T> call) {
        return Calls.make("autoscaling:" + action, () -> {
            try {
                return Optional.of(call.get());
            } catch (AutoScalingException e) {
                if ("ValidationError".equals(e.awsErrorDetails().errorCode())
                        && NOT_THERE
                                .matcher(String.valueOf(e.awsErrorDetails().errorMessage()))
                                .find()) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }
}
