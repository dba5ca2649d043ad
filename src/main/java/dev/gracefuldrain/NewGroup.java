package dev.gracefuldrain;

import com.pulumi.aws.autoscaling.Group;
import com.pulumi.aws.autoscaling.GroupArgs;
import com.pulumi.aws.autoscaling.Policy;
import com.pulumi.aws.autoscaling.PolicyArgs;
import com.pulumi.aws.autoscaling.inputs.GroupTagArgs;
import com.pulumi.aws.autoscaling.inputs.PolicyStepAdjustmentArgs;
import com.pulumi.aws.cloudwatch.MetricAlarm;
import com.pulumi.aws.cloudwatch.MetricAlarmArgs;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.spec.Backlog;
import dev.gracefuldrain.spec.GroupSizing;
import java.util.List;

/** A group that the component makes, and the alarms that scale it. */
final class NewGroup {
    /** Quick to grow and slow to shrink, so that a lull between batches removes nothing. */
    private static final int MINUTES_TO_GROW = 2;

    private static final int MINUTES_TO_SHRINK = 10;
    private static final int WARMUP_SECONDS = 180;

    private NewGroup() {}

    /** It waits for its instances' policies, since an SSM agent that is denied once sleeps for up to an hour. */
    static Group create(ResourceContext context, String name, Target.Created target, List<Resource> policies) {
        GroupSizing sizing = target.sizing;
        GroupArgs.Builder args = GroupArgs.builder()
                .name(name)
                .launchTemplate(target.template)
                .vpcZoneIdentifiers(target.subnets)
                .minSize(sizing.minSize())
                .maxSize(sizing.maxSize())
                // The provider would wait for exactly the capacity in its state, which scaling has made stale.
                .waitForCapacityTimeout("0")
                .tags(context.tags().entrySet().stream()
                        .map(tag -> GroupTagArgs.builder()
                                .key(tag.getKey())
                                .value(tag.getValue())
                                .propagateAtLaunch(true)
                                .build())
                        .toList());
        sizing.desiredCapacity().ifPresent(args::desiredCapacity);
        // Once the group exists, its capacity is Auto Scaling's to set.
        Group group = new Group(
                context.name("group"),
                args.build(),
                context.after(policies).ignoreChanges("desiredCapacity").build());
        sizing.scaleOn().ifPresent(backlog -> {
            scale(context, name, group, backlog, true);
            scale(context, name, group, backlog, false);
        });
        return group;
    }

    private static void scale(ResourceContext context, String name, Group group, Backlog backlog, boolean out) {
        String part = out ? "scale-out" : "scale-in";
        PolicyStepAdjustmentArgs step = out
                ? PolicyStepAdjustmentArgs.builder()
                        .metricIntervalLowerBound("0")
                        .scalingAdjustment(1)
                        .build()
                : PolicyStepAdjustmentArgs.builder()
                        .metricIntervalUpperBound("0")
                        .scalingAdjustment(-1)
                        .build();
        Policy policy = new Policy(
                context.name(part),
                PolicyArgs.builder()
                        .name(part)
                        .autoscalingGroupName(group.name())
                        // Simple scaling would pause for as long as any instance drains.
                        .policyType("StepScaling")
                        .adjustmentType("ChangeInCapacity")
                        .estimatedInstanceWarmup(WARMUP_SECONDS)
                        .stepAdjustments(step)
                        .build(),
                context.child());
        new MetricAlarm(
                context.name(part),
                MetricAlarmArgs.builder()
                        .name(name + "/" + part)
                        .namespace(backlog.namespace())
                        .metricName(backlog.metric())
                        .dimensions(backlog.dimensions())
                        .statistic("Maximum")
                        .period(60)
                        .evaluationPeriods(out ? MINUTES_TO_GROW : MINUTES_TO_SHRINK)
                        .comparisonOperator(out ? "GreaterThanThreshold" : "LessThanThreshold")
                        .threshold(out ? backlog.scaleOutAbove() : backlog.scaleInBelow())
                        // Missing data means that the publisher has died, not that the backlog is empty.
                        .treatMissingData("notBreaching")
                        .alarmActions(policy.arn().applyValue(List::of))
                        .tags(context.tags())
                        .build(),
                context.child());
    }
}
