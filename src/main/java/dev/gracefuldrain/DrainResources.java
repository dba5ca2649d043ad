package dev.gracefuldrain;

import com.pulumi.aws.autoscaling.Group;
import com.pulumi.aws.autoscaling.LifecycleHook;
import com.pulumi.aws.autoscaling.LifecycleHookArgs;
import com.pulumi.aws.cloudwatch.EventRule;
import com.pulumi.aws.cloudwatch.EventTarget;
import com.pulumi.aws.cloudwatch.LogGroup;
import com.pulumi.aws.iam.Role;
import com.pulumi.aws.lambda.Function;
import com.pulumi.aws.lambda.Permission;
import com.pulumi.aws.sqs.Queue;
import com.pulumi.aws.ssm.Document;
import com.pulumi.core.Output;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.codegen.HookRemoval;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The resources that drain one environment. With a shared dispatcher, all but the hook and the group are the fleet's. */
public final class DrainResources {
    private final Optional<Group> newGroup;
    private final Output<String> groupName;
    private final Document document;
    private final Optional<Document> quietDocument;
    private final DispatcherResources dispatcher;
    private final Optional<LifecycleHook> hook;
    private final Output<String> instancePolicy;
    private final Optional<Output<String>> runAfterRemoval;
    private final MonitoringResources monitoring;

    DrainResources(Resource component, SharedResources shared, ResolvedEnvironment environment) {
        ResourceContext context = shared.context.within(component, environment.args().tags);
        List<Resource> policies = shared.instancePolicies.neededBy(environment);
        newGroup = environment.args().target instanceof Target.Created created
                ? Optional.of(NewGroup.create(context, context.layout().newGroup(environment.id()), created, policies))
                : Optional.empty();
        groupName = newGroup.map(Group::name).orElse(environment.group());
        document = shared.document(context, environment);
        quietDocument = shared.quietDocument(context, environment);
        dispatcher = shared.dispatcher(context, environment, document);
        monitoring = shared.monitoring;
        instancePolicy = Output.tuple(context.rolePolicies(), environment.ref())
                .applyValue(known -> known.t1.instances().inlinePolicy(List.of(known.t2)));
        runAfterRemoval = environment.hooked() && environment.roomiest().beanstalk()
                ? Optional.of(removalCommand(context, environment))
                : Optional.empty();

        // The hook holds instances, so it is created after all that releases them, and deleted before.
        List<Resource> needs = new ArrayList<>(policies);
        needs.addAll(List.of(
                document, dispatcher.function(), dispatcher.rule(), dispatcher.permission(), dispatcher.target()));
        hook = environment.hooked() ? Optional.of(hook(context, environment, groupName, needs)) : Optional.empty();
    }

    private static LifecycleHook hook(
            ResourceContext context, ResolvedEnvironment environment, Output<String> group, List<Resource> needs) {
        return new LifecycleHook(
                context.name("hook"),
                LifecycleHookArgs.builder()
                        .name(context.layout().hook(environment.id()))
                        .autoscalingGroupName(group)
                        .lifecycleTransition("autoscaling:EC2_INSTANCE_TERMINATING")
                        .heartbeatTimeout((int) environment
                                .args()
                                .spec
                                .timing()
                                .heartbeatTimeout()
                                .toSeconds())
                        .defaultResult("CONTINUE")
                        .build(),
                // The provider would treat a new group as an update, and leave the hook on the old one too.
                context.after(needs).replaceOnChanges("autoscalingGroupName").build());
    }

    /** Pulumi would not show a secret line, so a secret environment's line leaves out the name. */
    private static Output<String> removalCommand(ResourceContext context, ResolvedEnvironment environment) {
        String region = context.account().region();
        String hook = context.layout().hook(environment.id());
        return environment.args().secret
                ? Output.of(HookRemoval.command(region, hook, Optional.empty()))
                : environment.ref().applyValue(ref -> HookRemoval.command(region, hook, ref.beanstalkEnvironment()));
    }

    /** The name of the group that the stack was deployed to. */
    public Output<String> groupName() {
        return groupName;
    }

    /** The group, if the component made it. */
    public Optional<Group> newGroup() {
        return newGroup;
    }

    /** The lifecycle hook, unless the environment is only observed. */
    public Optional<LifecycleHook> hook() {
        return hook;
    }

    /**
     * For a Beanstalk environment that has a hook: the shell line that deletes the hook from a group that was rebuilt
     * since the last update. Export it, and Pulumi shows it when the environment is removed.
     */
    public Optional<Output<String>> runAfterRemoval() {
        return runAfterRemoval;
    }

    /** The SSM document that holds the drain script. */
    public Document document() {
        return document;
    }

    /** The SSM document of the {@code quiet} and {@code resume} commands, if they are allowed. */
    public Optional<Document> quietDocument() {
        return quietDocument;
    }

    /** The dispatcher. */
    public Function function() {
        return dispatcher.function();
    }

    /** The dispatcher's role. */
    public Role role() {
        return dispatcher.role();
    }

    /** The dispatcher's log group. */
    public LogGroup logGroup() {
        return dispatcher.logGroup();
    }

    /** The rule, with both the event pattern and the schedule. */
    public EventRule rule() {
        return dispatcher.rule();
    }

    /** The rule's target. */
    public EventTarget target() {
        return dispatcher.target();
    }

    /** The rule's permission to call the dispatcher. */
    public Permission permission() {
        return dispatcher.permission();
    }

    /** The policy that this environment's instances need, as JSON, for those who attach it themselves. */
    public Output<String> instancePolicy() {
        return instancePolicy;
    }

    /** The ARN of the topic that alarms and alarming outcomes go to. */
    public Output<String> alarmTopic() {
        return monitoring.alarmTopic();
    }

    /** Holds the events that could not be delivered or handled. */
    public Queue deadLetterQueue() {
        return monitoring.deadLetters();
    }

    /** Holds the drain scripts' output. */
    public LogGroup scriptLogGroup() {
        return monitoring.scriptLogs();
    }

    DispatcherResources dispatcher() {
        return dispatcher;
    }
}
