package dev.gracefuldrain;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.pulumi.asset.Archive;
import com.pulumi.asset.AssetArchive;
import com.pulumi.asset.StringAsset;
import com.pulumi.aws.cloudwatch.EventRule;
import com.pulumi.aws.cloudwatch.EventRuleArgs;
import com.pulumi.aws.cloudwatch.EventTarget;
import com.pulumi.aws.cloudwatch.EventTargetArgs;
import com.pulumi.aws.cloudwatch.LogGroup;
import com.pulumi.aws.cloudwatch.inputs.EventTargetDeadLetterConfigArgs;
import com.pulumi.aws.iam.Role;
import com.pulumi.aws.iam.RoleArgs;
import com.pulumi.aws.lambda.Function;
import com.pulumi.aws.lambda.FunctionArgs;
import com.pulumi.aws.lambda.FunctionEventInvokeConfig;
import com.pulumi.aws.lambda.FunctionEventInvokeConfigArgs;
import com.pulumi.aws.lambda.LayerVersion;
import com.pulumi.aws.lambda.LayerVersionArgs;
import com.pulumi.aws.lambda.Permission;
import com.pulumi.aws.lambda.PermissionArgs;
import com.pulumi.aws.lambda.inputs.FunctionEnvironmentArgs;
import com.pulumi.aws.lambda.inputs.FunctionEventInvokeConfigDestinationConfigArgs;
import com.pulumi.aws.lambda.inputs.FunctionEventInvokeConfigDestinationConfigOnFailureArgs;
import com.pulumi.core.Output;
import com.pulumi.exceptions.RunException;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.DispatcherSettings;
import dev.gracefuldrain.codegen.EventPattern;
import dev.gracefuldrain.codegen.Policies;
import dev.gracefuldrain.contract.StoredSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rule, function and role that serve one environment or many. The target is made last, once all else works. */
record DispatcherResources(
        Role role, LogGroup logGroup, Function function, EventRule rule, Permission permission, EventTarget target) {
    private static final String PART = "dispatcher";
    private static final String HANDLER = "dev.gracefuldrain.dispatcher.Handler::handleRequest";
    private static final int MEMORY_MB = 512;
    private static final int MOST_VARIABLE_BYTES = 4096;
    private static final int TIMEOUT_SECONDS = 120;

    /** The optimising compiler slows a cold start, and never pays off in calls this short. */
    private static final String JAVA_OPTIONS = "-XX:+TieredCompilation -XX:TieredStopAtLevel=1";

    /** The documents are those that it will send, which must exist before it is told of them. */
    static DispatcherResources create(
            ResourceContext context,
            MonitoringResources monitoring,
            DispatcherCode code,
            List<ResolvedEnvironment> served,
            List<Resource> documents) {
        String id = served.get(0).id();
        String name = context.layout().dispatcher(id);
        LogGroup logs =
                MonitoringResources.logGroup(context, PART, context.layout().dispatcherLogGroup(id));
        Role role = role(
                context, context.layout().dispatcherRole(id, context.account().region()));
        List<Resource> needs = new ArrayList<>(documents);
        needs.add(logs);
        needs.add(monitoring.scriptLogs());
        needs.addAll(RolePolicies.grant(
                context,
                PART,
                role.name(),
                Output.tuple(context.rolePolicies(), topics(monitoring, served))
                        .applyValue(known -> known.t1.dispatcher(id, known.t2)),
                QuotaCheck.dispatcherSplit(context, served)));

        FunctionArgs.Builder args = FunctionArgs.builder()
                .name(name)
                .description("Starts each drain, and sees that it ends")
                .role(role.arn())
                .runtime("java21")
                .architectures("arm64")
                .handler(HANDLER)
                .memorySize(MEMORY_MB)
                .timeout(TIMEOUT_SECONDS)
                .tags(context.tags());
        code.applyTo(args);
        configure(context, args, settings(context, monitoring, served));
        Function function = new Function(
                context.name(PART), args.build(), context.after(needs).build());

        boolean spot = served.stream().anyMatch(e -> e.hooked() && e.args().spec.drainOnSpotInterruption());
        EventRule rule = new EventRule(
                context.name(PART),
                EventRuleArgs.builder()
                        .name(name)
                        .description("Wakes the drain dispatcher: on events, and each minute for those that were lost")
                        .eventPattern(EventPattern.of(context.layout(), id, spot))
                        .scheduleExpression(EventPattern.SCHEDULE)
                        .tags(context.tags())
                        .build(),
                context.child());
        Permission permission = new Permission(
                context.name(PART),
                PermissionArgs.builder()
                        .statementId("eventbridge")
                        .action("lambda:InvokeFunction")
                        .function(function.name())
                        .principal("events.amazonaws.com")
                        .sourceArn(rule.arn())
                        .build(),
                context.child());
        EventTarget target = new EventTarget(
                context.name(PART),
                EventTargetArgs.builder()
                        .targetId(PART)
                        .rule(rule.name())
                        .arn(function.arn())
                        .deadLetterConfig(EventTargetDeadLetterConfigArgs.builder()
                                .arn(monitoring.deadLetters().arn())
                                .build())
                        .build(),
                context.child(permission, keepFailures(context, function, monitoring), monitoring.deadLetterPolicy()));
        return new DispatcherResources(role, logs, function, rule, permission, target);
    }

    private static Role role(ResourceContext context, String name) {
        RoleArgs.Builder args = RoleArgs.builder()
                .name(name)
                .path(context.common().rolePath)
                .assumeRolePolicy(Policies.lambdaTrust())
                .tags(context.tags());
        context.common().permissionsBoundary.ifPresent(args::permissionsBoundary);
        return new Role(context.name(PART), args.build(), context.child());
    }

    private static Output<List<String>> topics(MonitoringResources monitoring, List<ResolvedEnvironment> served) {
        return Output.all(Stream.concat(
                                Stream.of(monitoring.alarmTopic()),
                                served.stream().flatMap(e -> e.alarmTopic().stream()))
                        .toList())
                .applyValue(arns -> arns.stream().distinct().toList());
    }

    private static Output<String> settings(
            ResourceContext context, MonitoringResources monitoring, List<ResolvedEnvironment> served) {
        return Output.tuple(
                        monitoring.alarmTopic(),
                        Output.all(served.stream().map(e -> e.served(context)).toList()))
                .applyValue(known -> DispatcherSettings.of(context.account(), context.layout(), known.t1, known.t2));
    }

    /** A function's variables hold 4 KB in all, so a fleet's settings travel as a file in a layer. */
    private static void configure(ResourceContext context, FunctionArgs.Builder function, Output<String> settings) {
        Output<Map<String, String>> variables;
        if (context.layout().shared()) {
            LayerVersion layer = new LayerVersion(
                    context.name("settings"),
                    LayerVersionArgs.builder()
                            .layerName(context.layout().scope())
                            .code(settings.<Archive>applyValue(json ->
                                    new AssetArchive(Map.of(StoredSettings.PATH_IN_LAYER, new StringAsset(json)))))
                            .build(),
                    context.child());
            function.layers(layer.arn().applyValue(List::of));
            variables = Output.of(variables(StoredSettings.FILE_VARIABLE, "/opt/" + StoredSettings.PATH_IN_LAYER));
        } else {
            variables = settings.applyValue(json -> fitting(context, variables(StoredSettings.VARIABLE, json)));
        }
        function.environment(
                FunctionEnvironmentArgs.builder().variables(variables).build());
    }

    /** Each value has a limit of its own, but several at their limits can still be too much. */
    private static Map<String, String> fitting(ResourceContext context, Map<String, String> variables) {
        if (new ObjectMapper().valueToTree(variables).toString().length() > MOST_VARIABLE_BYTES) {
            throw new RunException(
                    context.parent().pulumiResourceName() + ": its names and alarmTags take more than the"
                            + " 4 KB of a function's variables: pick fewer alarmTags, or set dispatcher: shared");
        }
        return variables;
    }

    private static Map<String, String> variables(String settingsKey, String settingsValue) {
        return Map.of("JAVA_TOOL_OPTIONS", JAVA_OPTIONS, settingsKey, settingsValue);
    }

    /** EventBridge calls the function asynchronously, so the function's own failures never reach the rule's queue. */
    private static Resource keepFailures(ResourceContext context, Function function, MonitoringResources monitoring) {
        return new FunctionEventInvokeConfig(
                context.name(PART),
                FunctionEventInvokeConfigArgs.builder()
                        .functionName(function.name())
                        .maximumRetryAttempts(2)
                        .destinationConfig(FunctionEventInvokeConfigDestinationConfigArgs.builder()
                                .onFailure(FunctionEventInvokeConfigDestinationConfigOnFailureArgs.builder()
                                        .destination(monitoring.deadLetters().arn())
                                        .build())
                                .build())
                        .build(),
                context.child());
    }
}
