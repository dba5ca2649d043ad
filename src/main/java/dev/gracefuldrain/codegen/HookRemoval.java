package dev.gracefuldrain.codegen;

import dev.gracefuldrain.spec.GroupRef;
import java.util.Optional;

/** The shell line that deletes a hook which the dispatcher put on a rebuilt group, and which Pulumi never learned of. */
public final class HookRemoval {
    private HookRemoval() {}

    /**
     * The line finds the group when it is run, and does nothing if there is no such hook. It has no double quote or
     * backslash, which Pulumi would escape when it prints the line. None of the three values can need quoting.
     *
     * @param environment the Beanstalk environment's name. Without it the line searches every Beanstalk group
     */
    public static String command(String region, String hook, Optional<String> environment) {
        String filter = environment
                .map(name -> "Name=tag:" + GroupRef.BEANSTALK_TAG + ",Values=" + name)
                .orElse("Name=tag-key,Values=" + GroupRef.BEANSTALK_TAG);
        return """
                for g in $(aws autoscaling describe-auto-scaling-groups --region %1$s --filters %2$s \
                --query 'AutoScalingGroups[].AutoScalingGroupName' --output text); do \
                for h in $(aws autoscaling describe-lifecycle-hooks --region %1$s --auto-scaling-group-name=$g \
                --lifecycle-hook-names %3$s --query 'LifecycleHooks[].LifecycleHookName' --output text); do \
                aws autoscaling delete-lifecycle-hook --region %1$s --auto-scaling-group-name=$g \
                --lifecycle-hook-name $h; done; done""".formatted(region, filter, hook);
    }
}
