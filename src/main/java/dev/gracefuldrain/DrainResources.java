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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The resources that drain one environment. With a shared dispatcher, all but the hook and the group are the fleet's. */
public final class DrainResources {
    private final Optional<Group> newGroup;
    private final Output<String> groupName;
    private final Document document;
    private final Dispatcher dispatcher;
    private final Optional<LifecycleHook> hook;
    private final Output<String> instancePolicy;
    private final Outlets outlets;

    DrainResources(Resource component, Commons commons, Enrolment enrolment) {
        Site site = commons.site.within(component, enrolment.args().tags);
        newGroup = enrolment.args().target instanceof Target.Created created
                ? Optional.of(NewGroup.create(site, site.layout().newGroup(enrolment.id()), created))
                : Optional.empty();
        groupName = newGroup.map(Group::name).orElse(enrolment.group());
        document = commons.document(site, enrolment);
        dispatcher = commons.dispatcher(site, enrolment, document);
        outlets = commons.outlets;
        instancePolicy =
                enrolment.ref().applyValue(ref -> site.policies().instances().inlinePolicy(List.of(ref)));

        // The hook holds instances, so it is created after all that releases them, and deleted before.
        List<Resource> needs = new ArrayList<>(commons.instancePolicies.neededBy(enrolment));
        needs.addAll(List.of(
                document, dispatcher.function(), dispatcher.rule(), dispatcher.permission(), dispatcher.target()));
        hook = enrolment.hooked() ? Optional.of(hook(site, enrolment, groupName, needs)) : Optional.empty();
    }

    private static LifecycleHook hook(Site site, Enrolment enrolment, Output<String> group, List<Resource> needs) {
        return new LifecycleHook(
                site.name("hook"),
                LifecycleHookArgs.builder()
                        .name(site.layout().hook(enrolment.id()))
                        .autoscalingGroupName(group)
                        .lifecycleTransition("autoscaling:EC2_INSTANCE_TERMINATING")
                        .heartbeatTimeout((int) enrolment
                                .args()
                                .spec
                                .timing()
                                .heartbeatTimeout()
                                .toSeconds())
                        .defaultResult("CONTINUE")
                        .build(),
                // The provider would treat a new group as an update, and leave the hook on the old one too.
                site.after(needs).replaceOnChanges("autoscalingGroupName").build());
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

    /** The SSM document that holds the drain script. */
    public Document document() {
        return document;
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

    /** The ARN of the topic that alarms and unclean outcomes go to. */
    public Output<String> alarmTopic() {
        return outlets.alarmTopic();
    }

    /** Holds the events that could not be delivered or handled. */
    public Queue deadLetterQueue() {
        return outlets.deadLetters();
    }

    /** Holds the drain scripts' output. */
    public LogGroup scriptLogGroup() {
        return outlets.scriptLogs();
    }

    Dispatcher dispatcher() {
        return dispatcher;
    }
}
