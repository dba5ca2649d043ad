package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Suppliers;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.ScalingPolicy;
import software.amazon.awssdk.services.autoscaling.model.WarmPoolConfiguration;

/** The group, and those of its own settings that work against a drain. */
final class GroupChecks {
    private final Fleet fleet;
    private final Supplier<Reading<Map<String, List<ScalingPolicy>>>> policies;

    GroupChecks(Fleet fleet) {
        this.fleet = fleet;
        policies = Suppliers.memoize(() -> Reading.of(
                "autoscaling:DescribePolicies",
                () -> fleet
                        .aws()
                        .autoScaling()
                        .describePoliciesPaginator(request -> request.policyTypes("SimpleScaling"))
                        .scalingPolicies()
                        .stream()
                        .collect(Collectors.groupingBy(ScalingPolicy::autoScalingGroupName))));
    }

    /** Returns whether the environment has a group, without which no other check can run. */
    boolean exists(Entry entry, Findings findings) {
        List<String> permanent = entry.permanent();
        String target = entry.ref().kind() + " " + Text.show(entry.ref().name());
        if (permanent.isEmpty()) {
            findings.fail(
                    Check.GROUP,
                    target + " was not found in " + fleet.aws().place(),
                    entry.environment().newGroup().isPresent()
                            ? Findings.PULUMI_REFRESH
                            : "correct the name, remove the entry, or set onMissing: skip");
        } else if (permanent.size() > 1) {
            findings.fail(
                    Check.GROUP,
                    permanent.size() + " groups carry the tag of " + target + ": " + Findings.some(permanent),
                    "wait for a rebuild to end, or remove the tag from the stray group");
        }
        return !permanent.isEmpty();
    }

    void check(Entry entry, Findings findings) {
        for (AutoScalingGroup group : entry.groups()) {
            retention(entry, group, findings);
            warmPool(group, findings);
            scalingPolicies(entry, group, findings);
        }
    }

    private static void retention(Entry entry, AutoScalingGroup group, Findings findings) {
        boolean retains = Optional.ofNullable(group.instanceLifecyclePolicy())
                .map(policy -> policy.retentionTriggers())
                .filter(triggers -> "retain".equals(triggers.terminateHookAbandonAsString()))
                .isPresent();
        if (retains && entry.spec().result() == LifecycleActionResult.ABANDON) {
            findings.warn(
                    Check.RETAIN,
                    "the group retains an instance whose hook ends with ABANDON, so each drained one stays and is billed",
                    "set lifecycleActionResult: CONTINUE, or the group's TerminateHookAbandon to terminate");
        }
    }

    private static void warmPool(AutoScalingGroup group, Findings findings) {
        WarmPoolConfiguration pool = group.warmPoolConfiguration();
        if (pool == null || pool.instanceReusePolicy() == null) {
            return;
        }
        String state = Objects.requireNonNullElse(pool.poolStateAsString(), "Stopped");
        if (Boolean.TRUE.equals(pool.instanceReusePolicy().reuseOnScaleIn()) && !state.equals("Stopped")) {
            findings.fail(
                    Check.WARM_POOL,
                    "instances return to a " + state + " warm pool, which keeps processes alive, so they go undrained",
                    "set the pool's state to Stopped, or turn off its reuse on scale in");
        }
    }

    private void scalingPolicies(Entry entry, AutoScalingGroup group, Findings findings) {
        List<String> simple = findings.read(Check.SCALING_POLICY, policies.get()).stream()
                .flatMap(all -> all.getOrDefault(group.autoScalingGroupName(), List.of()).stream())
                .filter(policy -> !Boolean.FALSE.equals(policy.enabled()))
                .map(policy -> Text.show(policy.policyName()))
                .toList();
        if (!simple.isEmpty()) {
            findings.warn(
                    Check.SCALING_POLICY,
                    "simple scaling policies pause while an instance drains, for up to "
                            + Durations.format(entry.spec().timing().timeout()) + " and then their cooldown: "
                            + Findings.some(simple),
                    "replace them with step or target tracking policies, or accept that the group cannot grow meanwhile");
        }
    }
}
