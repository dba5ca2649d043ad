package dev.gracefuldrain.operations.standin;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The reads of SSM, EC2 and Auto Scaling that only an operator makes. */
public final class InstanceApis {
    public record Scaling(String group, String name, String type, boolean enabled) {}

    public final Set<String> windows = ConcurrentHashMap.newKeySet();
    public final Set<String> spot = ConcurrentHashMap.newKeySet();
    public final Set<String> withoutProfile = ConcurrentHashMap.newKeySet();
    public final List<Scaling> policies = new CopyOnWriteArrayList<>();

    /** The instance profile of each launch configuration by name, and of each launch template by id and version. */
    public final Map<String, String> launchProfiles = new ConcurrentHashMap<>();

    /** The role of Default Host Management. */
    public volatile String hostManagementRole = "$None";

    private final LocalAws aws;

    public InstanceApis(LocalAws aws) {
        this.aws = aws;
        aws.api().add(Service.SSM, "DescribeInstanceInformation", this::agents);
        aws.api()
                .add(
                        Service.SSM,
                        "GetDocument",
                        request -> Optional.ofNullable(aws.ssm().documents().get(request.text("Name")))
                                .map(document ->
                                        Fields.of("Name", document.name()).and("Content", document.content()))
                                .orElseThrow(() -> new AwsError("InvalidDocument", "The document does not exist.")));
        aws.api().add(Service.AUTO_SCALING, "DescribePolicies", this::scalingPolicies);
        aws.api().add(Service.EC2, "DescribeInstances", this::instances);
        aws.api().add(Service.SSM, "GetServiceSetting", request -> {
            request.text("SettingId", ".*/ssm/managed-instance/default-ec2-instance-management-role");
            return Fields.of("ServiceSetting", Fields.of("SettingValue", hostManagementRole));
        });
        aws.api()
                .add(
                        Service.AUTO_SCALING,
                        "DescribeLaunchConfigurations",
                        request -> Fields.of(
                                "LaunchConfigurations",
                                request.texts("LaunchConfigurationNames", 50).stream()
                                        .filter(launchProfiles::containsKey)
                                        .map(name -> Fields.of(
                                                "IamInstanceProfile", Optional.ofNullable(launchProfiles.get(name))))
                                        .toList()));
        aws.api().add(Service.EC2, "DescribeLaunchTemplateVersions", this::templateVersions);
    }

    private Fields templateVersions(Request request) {
        String version = Iterables.getOnlyElement(request.texts("LaunchTemplateVersion", 1));
        String profile = Optional.ofNullable(launchProfiles.get(request.text("LaunchTemplateId") + " " + version))
                .orElseThrow(() -> new AwsError("InvalidLaunchTemplateId.NotFound", "No such launch template."));
        Fields data = Fields.of("iamInstanceProfile", Fields.of(profile.startsWith("arn:") ? "arn" : "name", profile));
        return Fields.of("launchTemplateVersionSet", List.of(Fields.of("launchTemplateData", data)));
    }

    private Fields agents(Request request) {
        JsonNode filter = Iterables.getOnlyElement(request.items("Filters"));
        List<String> ids = Json.texts(filter.path("Values"));
        if (!filter.path("Key").asText().equals("InstanceIds") || ids.isEmpty() || ids.size() > 100) {
            throw request.invalid("The filter must be 1 to 100 InstanceIds");
        }
        List<Instance> registered = ids.stream()
                .flatMap(id -> aws.ec2().find(id).stream())
                .filter(instance ->
                        instance.hasPower() && aws.ssm().agent(instance).state() != Agent.State.UNREGISTERED)
                .toList();
        return request.page(
                "InstanceInformationList",
                registered,
                request.number("MaxResults", 5, 50).orElse(10),
                instance -> Fields.of("InstanceId", instance.id())
                        .and(
                                "PingStatus",
                                aws.ssm().agent(instance).state() == Agent.State.ONLINE ? "Online" : "ConnectionLost")
                        .and("PlatformType", windows.contains(instance.id()) ? "Windows" : "Linux"));
    }

    private Fields scalingPolicies(Request request) {
        List<String> types = request.texts("PolicyTypes", 4);
        return request.page(
                "ScalingPolicies",
                policies.stream()
                        .filter(policy -> types.isEmpty() || types.contains(policy.type()))
                        .toList(),
                request.number("MaxRecords", 1, 100).orElse(50),
                policy -> Fields.of("AutoScalingGroupName", policy.group())
                        .and("PolicyName", policy.name())
                        .and("PolicyType", policy.type())
                        .and("Enabled", policy.enabled()));
    }

    /** In place of the local AWS's own, which shows no instance profile. */
    private Fields instances(Request request) {
        List<String> ids = new ArrayList<>(request.texts("InstanceId", 1000));
        for (JsonNode filter : request.items("Filter")) {
            if (!filter.path("Name").asText().equals("instance-id")
                    || filter.path("Value").size() > 200) {
                throw request.invalid("The filter must be up to 200 values of instance-id");
            }
            ids.addAll(Json.texts(filter.path("Value")));
        }
        return Fields.of(
                "reservationSet",
                ids.stream()
                        .flatMap(id -> aws.ec2().find(id).stream())
                        .map(instance -> Fields.of("instancesSet", List.of(describe(instance))))
                        .toList());
    }

    private Fields describe(Instance instance) {
        Fields profile = Fields.of(
                "arn",
                aws.account()
                        .globalArn(
                                "iam",
                                "instance-profile/team/" + instance.role().name()));
        return Fields.of("instanceId", instance.id())
                .and(
                        "instanceState",
                        Fields.of(
                                "name",
                                Ascii.toLowerCase(instance.state().name()).replace('_', '-')))
                .and("platform", Optional.of("windows").filter(kind -> windows.contains(instance.id())))
                .and("instanceLifecycle", Optional.of("spot").filter(kind -> spot.contains(instance.id())))
                .and("iamInstanceProfile", Optional.of(profile).filter(own -> !withoutProfile.contains(instance.id())))
                .and(
                        "tagSet",
                        instance.tags().entrySet().stream()
                                .map(tag -> Fields.of("key", tag.getKey()).and("value", tag.getValue()))
                                .toList());
    }
}
