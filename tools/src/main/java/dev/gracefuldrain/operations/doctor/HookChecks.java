package dev.gracefuldrain.operations.doctor;

import static dev.gracefuldrain.operations.aws.Aws.TERMINATING;

import com.google.common.collect.SetMultimap;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.LifecycleActionResult;
import dev.gracefuldrain.spec.Text;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;

/** Our hook, other tools' hooks, and hooks of ours that nothing serves. */
final class HookChecks {
    private final Fleet fleet;

    /** A group can answer to two entries, so a hook is stray only if none of them owns it. */
    private final SetMultimap<String, String> owned;

    HookChecks(Fleet fleet) {
        this.fleet = fleet;
        owned = Entry.hooksByGroup(fleet.entries());
    }

    void check(Entry entry, Findings findings) {
        for (String name : entry.groupNames()) {
            findings.read(Check.HOOK, fleet.aws().hooks(name)).ifPresent(hooks -> {
                if (entry.enforced()) {
                    own(entry, name, hooks, findings);
                }
                strays(name, hooks, findings);
                hooks.stream()
                        .filter(hook -> !hook.lifecycleHookName()
                                        .startsWith(entry.layout().hookPrefix())
                                && TERMINATING.equals(hook.lifecycleTransition()))
                        .forEach(hook -> other(entry, name, hook, findings));
            });
        }
    }

    /**
     * The groups that are checked with no environment. With a config, those are the ones that can hold a repaired hook.
     * Without one, a hook on any group may be all that is left of an environment.
     */
    List<String> unclaimed() {
        Set<String> claimed = fleet.entries().stream()
                .filter(Entry::deployed)
                .flatMap(entry -> entry.groupNames().stream())
                .collect(Collectors.toSet());
        return fleet.groups().stream()
                .filter(group ->
                        fleet.fromAws() || Fleet.beanstalkEnvironment(group).isPresent())
                .map(AutoScalingGroup::autoScalingGroupName)
                .filter(name -> !claimed.contains(name))
                .toList();
    }

    List<Finding> straysOn(String group) {
        Findings findings = new Findings();
        findings.read(Check.STRAY_HOOK, fleet.aws().hooks(group)).ifPresent(hooks -> strays(group, hooks, findings));
        return findings.list();
    }

    private static void own(Entry entry, String group, List<LifecycleHook> hooks, Findings findings) {
        Optional<LifecycleHook> own = hooks.stream()
                .filter(hook -> hook.lifecycleHookName().equals(entry.hook()))
                .findFirst();
        if (own.isEmpty() && entry.source() == Entry.Source.AWS_WITHOUT_MODE) {
            findings.unknown(
                    Check.HOOK,
                    "group " + Text.show(group) + " has no hook " + entry.hook() + ", so it will not drain. The version"
                            + " that deployed it did not record whether its mode is observe",
                    "if its mode is enforce, " + Findings.PULUMI_REFRESH);
            return;
        }
        if (own.isEmpty()) {
            findings.fail(
                    Check.HOOK,
                    "group " + Text.show(group) + " has no hook " + entry.hook() + ", so nothing holds its instances",
                    Findings.PULUMI_REFRESH
                            + (entry.ref().beanstalk()
                                    ? "; on a group that Beanstalk has just made, wait a minute for the dispatcher"
                                    : ""));
            return;
        }
        LifecycleHook hook = own.get();
        long seconds = entry.spec().timing().heartbeatTimeout().toSeconds();
        differs("transition", hook.lifecycleTransition(), TERMINATING, findings);
        differs("default result", hook.defaultResult(), "CONTINUE", findings);
        differs("heartbeat timeout", hook.heartbeatTimeout() + "s", seconds + "s", findings);
    }

    private static void differs(String setting, String actual, String wanted, Findings findings) {
        if (!wanted.equals(actual)) {
            findings.drifted(Check.HOOK, "the hook's " + setting + " is " + actual + ", not " + wanted);
        }
    }

    private void strays(String group, List<LifecycleHook> hooks, Findings findings) {
        for (LifecycleHook hook : hooks) {
            if (fleet.accountsFor(hook.lifecycleHookName()) && !owned.containsEntry(group, hook.lifecycleHookName())) {
                findings.warn(
                        Check.STRAY_HOOK,
                        "no entry owns this stack's hook " + hook.lifecycleHookName() + " on group " + Text.show(group)
                                + ", so each instance there can be held for " + timeout(hook) + " with no drain",
                        "if it outlives `pulumi up`, run: " + deletion(group, hook));
            }
        }
    }

    private void other(Entry entry, String group, LifecycleHook hook, Findings findings) {
        Timing timing = entry.spec().timing();
        String name = "another tool's hook " + hook.lifecycleHookName();
        String removal = "if this drain replaces it, remove it where it is defined, or run: " + deletion(group, hook);
        boolean abandons = "ABANDON".equals(hook.defaultResult());
        if (abandons
                && hook.heartbeatTimeout()
                        < timing.timeout().plus(timing.grace()).toSeconds()) {
            // In observe mode the other hook cannot cut ours short, and is most likely the one being replaced.
            findings.add(
                    entry.enforced() ? Severity.FAIL : Severity.WARN,
                    Check.OTHER_HOOK,
                    hook.lifecycleHookName(),
                    name + " ends with ABANDON after " + timeout(hook) + " of silence, which cuts our drain off",
                    Optional.of("set its default result to CONTINUE; or " + removal));
        } else {
            findings.warn(
                    Check.OTHER_HOOK,
                    hook.lifecycleHookName(),
                    name + " also holds instances. If its tool completes with ABANDON, that cuts our drain off"
                            + (entry.spec().result() == LifecycleActionResult.ABANDON
                                    ? ", as our ABANDON does to it"
                                    : ""),
                    "make sure that both complete with CONTINUE; or " + removal);
        }
    }

    private static String timeout(LifecycleHook hook) {
        return Durations.format(Duration.ofSeconds(hook.heartbeatTimeout()));
    }

    private String deletion(String group, LifecycleHook hook) {
        String word = group.matches("[\\w.-]+") ? group : "'" + group.replace("'", "'\\''") + "'";
        return "aws autoscaling delete-lifecycle-hook --region "
                + fleet.aws().account().region() + " --auto-scaling-group-name=" + word + " --lifecycle-hook-name="
                + hook.lifecycleHookName();
    }
}
