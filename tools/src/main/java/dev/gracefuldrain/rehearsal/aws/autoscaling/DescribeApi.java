package dev.gracefuldrain.rehearsal.aws.autoscaling;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The Auto Scaling actions that only read. */
record DescribeApi(Account account, AutoScaling autoScaling) {
    private static final int MOST_FILTER_VALUES = 5;

    void addTo(Api api) {
        api.add(Service.AUTO_SCALING, "DescribeAutoScalingGroups", this::groups);
        api.add(Service.AUTO_SCALING, "DescribeAutoScalingInstances", this::instances);
        api.add(Service.AUTO_SCALING, "DescribeLifecycleHooks", this::hooks);
        api.add(Service.AUTO_SCALING, "DescribeScalingActivities", this::activities);
        api.add(Service.AUTO_SCALING, "DescribeWarmPool", this::warmPool);
    }

    private Fields groups(Request request) {
        int size = request.number("MaxRecords", 1, 100).orElse(50);
        // The list of names may be only as long as a page.
        List<String> names = request.texts("AutoScalingGroupNames", Math.max(size, 50));
        Predicate<Group> wanted = group -> names.isEmpty() || names.contains(group.name());
        for (JsonNode filter : request.items("Filters")) {
            wanted = wanted.and(filter(request, filter.path("Name").asText(), Json.texts(filter.path("Values"))));
        }
        boolean withInstances = !request.optional("IncludeInstances").equals(Optional.of("false"));
        return request.page(
                "AutoScalingGroups",
                autoScaling.groups().stream().filter(wanted).toList(),
                size,
                group -> describe(group, withInstances));
    }

    private Predicate<Group> filter(Request request, String name, List<String> values) {
        if (values.size() > MOST_FILTER_VALUES && !account.has(Quirk.UNLIMITED_FILTER_VALUES)) {
            throw request.invalid("Maximum number of filter values exceeded: at most " + MOST_FILTER_VALUES);
        }
        if (name.startsWith("tag:")) {
            return group -> Optional.ofNullable(group.tags().get(name.substring("tag:".length())))
                    .filter(values::contains)
                    .isPresent();
        }
        return switch (name) {
            case "tag-key" -> group -> !Collections.disjoint(group.tags().keySet(), values);
            case "tag-value" -> group -> !Collections.disjoint(group.tags().values(), values);
            default -> throw request.invalid("Filter type " + name + " is not correct");
        };
    }

    private Fields instances(Request request) {
        List<String> ids = request.texts("InstanceIds", 50);
        List<Map.Entry<Group, Instance>> found = autoScaling.groups().stream()
                .flatMap(group -> group.instances().stream()
                        .filter(instance -> ids.isEmpty() || ids.contains(instance.id()))
                        .map(instance -> Map.entry(group, instance)))
                .toList();
        return request.page(
                "AutoScalingInstances",
                found,
                request.number("MaxRecords", 1, 50).orElse(50),
                member -> describe(member.getKey(), member.getValue())
                        .and("HealthStatus", "HEALTHY")
                        .and("AutoScalingGroupName", member.getKey().name()));
    }

    private Fields hooks(Request request) {
        Group group = autoScaling.group(request.text("AutoScalingGroupName"));
        List<String> names = request.texts("LifecycleHookNames", 50);
        return Fields.of(
                "LifecycleHooks",
                group.hooks().stream()
                        .filter(hook -> names.isEmpty() || names.contains(hook.name()))
                        .map(hook -> Fields.of("LifecycleHookName", hook.name())
                                .and("AutoScalingGroupName", group.name())
                                .and("LifecycleTransition", hook.transition())
                                .and("NotificationMetadata", hook.metadata())
                                .and("HeartbeatTimeout", hook.heartbeatTimeout().toSeconds())
                                .and("GlobalTimeout", hook.globalTimeout().toSeconds())
                                .and("DefaultResult", hook.defaultResult()))
                        .toList());
    }

    private Fields activities(Request request) {
        List<Group> groups = request.optional("AutoScalingGroupName")
                .map(name -> List.of(autoScaling.group(name)))
                .orElseGet(autoScaling::groups);
        return request.page(
                "Activities",
                groups.stream().flatMap(group -> group.activities().stream()).toList(),
                request.number("MaxRecords", 1, 100).orElse(100),
                Termination::describe);
    }

    private Fields warmPool(Request request) {
        Group group = autoScaling.group(request.text("AutoScalingGroupName"));
        return request.page(
                        "Instances",
                        members(group, true),
                        request.number("MaxRecords", 1, 50).orElse(50),
                        instance -> describe(group, instance))
                .and("WarmPoolConfiguration", group.warmPool().map(DescribeApi::describe));
    }

    private static List<Instance> members(Group group, boolean warmed) {
        return group.instances().stream()
                .filter(instance -> group.state(instance).startsWith("Warmed:") == warmed)
                .toList();
    }

    private Fields describe(Group group, boolean withInstances) {
        List<Instance> members = members(group, false);
        long inService = members.stream()
                .filter(instance -> group.state(instance).equals("InService"))
                .count();
        List<Fields> tags = new TreeMap<>(group.tags())
                .entrySet().stream()
                        .map(tag -> Fields.of("ResourceId", group.name())
                                .and("ResourceType", "auto-scaling-group")
                                .and("Key", tag.getKey())
                                .and("Value", tag.getValue())
                                .and("PropagateAtLaunch", true))
                        .toList();
        Fields retention = Fields.of("TerminateHookAbandon", group.retainsOnAbandon() ? "retain" : "terminate");
        return Fields.of("AutoScalingGroupName", group.name())
                .and("AutoScalingGroupARN", group.arn())
                .and("MinSize", 0)
                .and("MaxSize", Math.max(members.size(), 1))
                .and("DesiredCapacity", inService)
                .and("DefaultCooldown", 300)
                .and("AvailabilityZones", List.of(account.zone()))
                .and("HealthCheckType", "EC2")
                .and("CreatedTime", group.created())
                .and(
                        "Instances",
                        members.stream()
                                .filter(instance -> withInstances)
                                .map(instance -> describe(group, instance))
                                .toList())
                .and("Tags", tags)
                .and("WarmPoolConfiguration", group.warmPool().map(DescribeApi::describe))
                .and(
                        "WarmPoolSize",
                        group.warmPool().map(pool -> members(group, true).size()))
                .and("InstanceLifecyclePolicy", Fields.of("RetentionTriggers", retention))
                .andAll(group.settings());
    }

    /** The health status lags, and says nothing of whether an instance is alive. */
    private Fields describe(Group group, Instance instance) {
        return Fields.of("InstanceId", instance.id())
                .and("AvailabilityZone", account.zone())
                .and("LifecycleState", group.state(instance))
                .and("HealthStatus", "Healthy")
                .and("ProtectedFromScaleIn", false);
    }

    private static Fields describe(WarmPool pool) {
        return Fields.of("MinSize", 0)
                .and("PoolState", pool.state())
                .and("InstanceReusePolicy", Fields.of("ReuseOnScaleIn", pool.reuseOnScaleIn()));
    }
}
