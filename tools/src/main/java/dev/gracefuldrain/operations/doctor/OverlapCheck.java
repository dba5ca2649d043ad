package dev.gracefuldrain.operations.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Reading;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.eventbridge.model.Rule;
import software.amazon.event.ruler.Machine;

/** Finds other rules that match our hook's events. An event has the action's token, so its target can end a drain. */
final class OverlapCheck {
    /** These only store an event. */
    private static final Pattern PASSIVE_TARGET = Pattern.compile("arn:[^:]+:(logs|firehose):.*");

    private record Patterns(Machine machine, List<String> unreadable) {}

    private final Fleet fleet;
    private final Rules rules;
    private final Supplier<Reading<Patterns>> patterns;

    OverlapCheck(Fleet fleet, Rules rules) {
        this.fleet = fleet;
        this.rules = rules;
        patterns = Suppliers.memoize(() -> rules.all().map(all -> compile(all.values())));
    }

    void check(Entry entry, Findings findings) {
        findings.read(Check.OTHER_RULE, patterns.get()).ifPresent(compiled -> {
            if (!compiled.unreadable().isEmpty()) {
                findings.add(
                        Severity.UNKNOWN,
                        Check.OTHER_RULE,
                        Check.UNREAD,
                        "cannot read the pattern of rule " + Findings.some(compiled.unreadable()),
                        Optional.of("see with `aws events test-event-pattern` whether it matches lifecycle actions"));
            }
            entry.groups().stream()
                    .flatMap(group -> compiled.machine().rulesForJSONEvent(event(entry, group)).stream())
                    .filter(rule -> !isOfSameStack(rule, entry))
                    .sorted()
                    .forEach(rule -> report(rule, findings));
        });
    }

    /** A shared rule matches every hook of its stack, and its dispatcher passes over those that it does not serve. */
    private static boolean isOfSameStack(String rule, Entry entry) {
        return Layout.stackPrefixOf(rule).equals(Optional.of(entry.layout().stackPrefix()));
    }

    private void report(String rule, Findings findings) {
        List<String> active = findings.read(Check.OTHER_RULE, rules.targets(rule)).stream()
                .flatMap(List::stream)
                .map(target -> target.arn())
                .filter(arn -> !PASSIVE_TARGET.matcher(arn).matches())
                .toList();
        if (!active.isEmpty()) {
            findings.warn(
                    Check.OTHER_RULE,
                    rule,
                    "rule " + rule + " also matches our hook's events, so " + Findings.some(active)
                            + " could release an instance early",
                    "narrow that rule to its own detail.LifecycleHookName, or delete it");
        }
    }

    /** With EventBridge's own matcher, which costs no call for each pair of rule and environment. */
    private static Patterns compile(Collection<Rule> all) {
        Machine machine = Machine.builder().build();
        List<String> unreadable = new ArrayList<>();
        for (Rule rule : all) {
            if (Rules.enabled(rule) && rule.eventPattern() != null) {
                try {
                    machine.addRule(rule.name(), rule.eventPattern());
                } catch (IOException | IllegalArgumentException e) {
                    unreadable.add(rule.name());
                }
            }
        }
        return new Patterns(machine, unreadable);
    }

    private JsonNode event(Entry entry, AutoScalingGroup group) {
        ObjectNode event = JsonNodeFactory.instance
                .objectNode()
                .put("version", "0")
                .put("source", "aws.autoscaling")
                .put("detail-type", "EC2 Instance-terminate Lifecycle Action")
                .put("account", fleet.aws().account().id())
                .put("region", fleet.aws().account().region());
        event.putArray("resources").add(group.autoScalingGroupARN());
        event.putObject("detail")
                .put("LifecycleActionToken", "00000000-0000-0000-0000-000000000000")
                .put("AutoScalingGroupName", group.autoScalingGroupName())
                .put("LifecycleHookName", entry.hook())
                .put("EC2InstanceId", Iterables.getFirst(Entry.inService(group), "i-00000000000000000"))
                .put("LifecycleTransition", "autoscaling:EC2_INSTANCE_TERMINATING")
                .put("Origin", "AutoScalingGroup")
                .put("Destination", "EC2");
        return event;
    }
}
