package dev.gracefuldrain.rehearsal.aws.autoscaling;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Auto Scaling actions that change something. */
record LifecycleApi(Account account, AutoScaling autoScaling) {
    private static final String HOOK_NAME = "[A-Za-z0-9\\-_/]{1,255}";

    private record Open(Termination termination, LifecycleAction action) {}

    void addTo(Api api) {
        api.addScoped(Service.AUTO_SCALING, "RecordLifecycleActionHeartbeat", this::heartbeat);
        api.addScoped(Service.AUTO_SCALING, "CompleteLifecycleAction", this::complete);
        api.addScoped(Service.AUTO_SCALING, "PutLifecycleHook", this::putHook);
        api.addScoped(Service.AUTO_SCALING, "DeleteLifecycleHook", this::deleteHook);
        api.addScoped(Service.AUTO_SCALING, "TerminateInstanceInAutoScalingGroup", this::terminate);
    }

    private Fields heartbeat(Request request) {
        open(request).action().heartbeat();
        return Fields.none();
    }

    private Fields complete(Request request) {
        String result = request.text("LifecycleActionResult", "CONTINUE|ABANDON");
        Open open = open(request);
        open.termination()
                .end(
                        open.action(),
                        Release.now(
                                Release.Cause.COMPLETED,
                                result,
                                request.caller().name()));
        return Fields.none();
    }

    private Open open(Request request) {
        String hook = request.text("LifecycleHookName", HOOK_NAME);
        Optional<String> token = request.optional("LifecycleActionToken", ".{36}");
        Optional<String> instanceId = request.optional("InstanceId", ".{1,19}");
        if (token.isEmpty() && instanceId.isEmpty()) {
            throw request.invalid("Either an instance id or a lifecycle action token must be specified");
        }
        List<Termination> activities =
                authorizedGroup(request).map(Group::activities).orElse(List.of());
        activities.forEach(Termination::expire);
        List<Open> named = activities.stream()
                .filter(each -> instanceId.map(each.instance().id()::equals).orElse(true))
                .flatMap(each -> each.openActions().stream().map(action -> new Open(each, action)))
                .filter(open -> token.map(open.action().token()::equals).orElse(true))
                .toList();
        return named.stream()
                .filter(open -> open.action().hook().name().equals(hook))
                .findFirst()
                .orElseThrow(() -> request.invalid("No active Lifecycle Action found with "
                        + token.map(value -> "token " + value)
                                .orElseGet(() -> "instance ID " + instanceId.orElseThrow()
                                        + (named.isEmpty() ? "" : " and HookName " + hook))));
    }

    private Fields putHook(Request request) {
        String name = request.text("LifecycleHookName", HOOK_NAME);
        Group group = existingGroup(request);
        Optional<Hook> old = group.hook(name);
        group.putHook(new Hook(
                name,
                request.optional("LifecycleTransition")
                        .or(() -> old.map(Hook::transition))
                        .orElseGet(() -> request.text("LifecycleTransition")),
                request.number("HeartbeatTimeout", 30, 7200)
                        .map(Duration::ofSeconds)
                        .or(() -> old.map(Hook::heartbeatTimeout))
                        .orElse(Duration.ofHours(1)),
                request.optional("DefaultResult")
                        .or(() -> old.map(Hook::defaultResult))
                        .orElse("ABANDON"),
                request.optional("NotificationMetadata").or(() -> old.flatMap(Hook::metadata))));
        return Fields.none();
    }

    private Fields deleteHook(Request request) {
        String name = request.text("LifecycleHookName", HOOK_NAME);
        Group group = existingGroup(request);
        if (group.hook(name).isEmpty()) {
            throw request.invalid("No Lifecycle Hook found with name " + name + " for group " + group.name());
        }
        group.deleteHook(name);
        return Fields.none();
    }

    private Fields terminate(Request request) {
        String id = request.text("InstanceId", ".{1,19}");
        request.text("ShouldDecrementDesiredCapacity", "true|false");
        for (Group group : autoScaling.groups()) {
            for (Instance instance : group.instances()) {
                if (instance.id().equals(id)) {
                    request.authorize(group.arn(), group.tags());
                    return Fields.of("Activity", group.terminate(instance).describe());
                }
            }
        }
        throw request.invalid("Instance Id not found - No managed instance found for " + id);
    }

    private Group existingGroup(Request request) {
        return authorizedGroup(request).orElseGet(() -> autoScaling.group(request.text("AutoScalingGroupName")));
    }

    /** A group that is gone has no tags, so a policy that goes by tag denies the call before it can be "not found". */
    private Optional<Group> authorizedGroup(Request request) {
        String name = request.text("AutoScalingGroupName", ".{1,255}");
        Optional<Group> group = autoScaling.find(name);
        request.authorize(
                group.map(Group::arn)
                        .orElseGet(() -> account.arn("autoscaling", "autoScalingGroup:*:autoScalingGroupName/" + name)),
                group.map(Group::tags).orElse(Map.of()));
        return group;
    }
}
