package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Ec2.Machine;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.InstancesDistribution;
import software.amazon.awssdk.services.autoscaling.model.MixedInstancesPolicy;

/** Spot instances, which EC2 takes two minutes after its warning whatever the hook does. */
record SpotCheck(Reading<Map<String, Machine>> machines) {
    void check(Entry entry, Findings findings) {
        for (AutoScalingGroup group : entry.groups()) {
            boolean drained = entry.spec().drainOnSpotInterruption();
            boolean rebalanced = Boolean.TRUE.equals(group.capacityRebalance());
            if (drained && rebalanced) {
                continue;
            }
            spotUse(group, findings).ifPresent(use -> {
                if (!drained) {
                    findings.warn(
                            Check.SPOT,
                            "drainOnSpotInterruption",
                            use + ", and an interruption can take one before any drain has begun",
                            "set drainOnSpotInterruption: true");
                }
                if (!rebalanced) {
                    findings.warn(
                            Check.SPOT,
                            "CapacityRebalance",
                            use + " without Capacity Rebalancing, so work gets no more than the two-minute warning",
                            rebalancingFix(group));
                }
            });
        }
    }

    /** A launch template can ask for spot too, and that shows only on the instances. */
    private Optional<String> spotUse(AutoScalingGroup group, Findings findings) {
        List<String> running = Entry.inService(group).stream()
                .flatMap(id -> findings.read(Check.SPOT, machines).map(all -> all.get(id)).stream())
                .filter(Machine::spot)
                .map(Machine::id)
                .toList();
        if (!running.isEmpty()) {
            return Optional.of("the group has spot instances (" + Findings.some(running) + ")");
        }
        return Optional.ofNullable(group.mixedInstancesPolicy())
                .map(MixedInstancesPolicy::instancesDistribution)
                .filter(distribution -> allowsSpot(distribution, group.maxSize()))
                .map(distribution -> "the group may launch spot instances");
    }

    private static boolean allowsSpot(InstancesDistribution distribution, int maxSize) {
        return Objects.requireNonNullElse(distribution.onDemandPercentageAboveBaseCapacity(), 100) < 100
                && Objects.requireNonNullElse(distribution.onDemandBaseCapacity(), 0) < maxSize;
    }

    private static String rebalancingFix(AutoScalingGroup group) {
        return Fleet.beanstalkEnvironment(group).isPresent()
                ? "set EnableCapacityRebalancing to true under aws:autoscaling:asg"
                : "turn it on where the group is defined, or with `aws autoscaling update-auto-scaling-group"
                        + " --capacity-rebalance`";
    }
}
