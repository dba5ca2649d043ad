package dev.gracefuldrain.operations.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Streams;
import dev.gracefuldrain.codegen.EventPattern;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.config.NamePattern;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.eventbridge.model.Rule;
import software.amazon.awssdk.services.eventbridge.model.Target;

/** The way from an event to the dispatcher: the rule, its target, and the permission to invoke. */
final class RuleChecks {
    private final Fleet fleet;
    private final Rules rules;
    private final Once<String, Reading<JsonNode>> policies;

    /** The rules that serve an environment that drains on a spot warning. */
    private final Set<String> spotRules;

    RuleChecks(Fleet fleet, Rules rules) {
        this.fleet = fleet;
        this.rules = rules;
        policies = new Once<>(function -> Reading.unless(
                        "ResourceNotFoundException",
                        "lambda:GetPolicy",
                        () -> Reading.required(
                                "Policy",
                                fleet.aws()
                                        .lambda()
                                        .getPolicy(request -> request.functionName(function))
                                        .policy()))
                .map(policy -> Documents.parse(policy.orElse("{}"))));
        spotRules = fleet.entries().stream()
                .filter(RuleChecks::spot)
                .map(Entry::dispatcher)
                .collect(Collectors.toSet());
    }

    void check(Entry entry, Findings findings) {
        String name = entry.dispatcher();
        Reading<Optional<Rule>> found = rules.all().map(all -> Optional.ofNullable(all.get(name)));
        findings.deployed(Check.RULE, "rule " + name, found).ifPresent(rule -> {
            settings(entry, rule, findings);
            findings.read(Check.TARGET, rules.targets(name)).ifPresent(targets -> target(name, targets, findings));
            if (!findings.failed(Check.DISPATCHER)) {
                findings.read(Check.TARGET, policies.get(name)).ifPresent(policy -> permission(rule, policy, findings));
            }
        });
    }

    private void settings(Entry entry, Rule rule, Findings findings) {
        String name = "rule " + rule.name();
        if (!Rules.enabled(rule)) {
            findings.fail(
                    Check.RULE,
                    name + " is disabled",
                    "run: aws events enable-rule --region "
                            + fleet.aws().account().region() + " --name " + rule.name());
        }
        String wanted = EventPattern.of(entry.layout(), entry.environment().id(), spotRules.contains(rule.name()));
        JsonNode pattern = Documents.parse(rule.eventPattern());
        // An entry that could not be read may be the one that asks a shared rule for spot warnings.
        boolean mayAskForSpot = entry.layout().shared() && !fleet.accountsFor(entry.hook());
        if (!pattern.equals(Documents.parse(wanted))
                && !(mayAskForSpot && pattern.equals(Documents.parse(EventPattern.of(entry.layout(), "", true))))) {
            findings.drifted(
                    Check.RULE,
                    name + " has another event pattern than "
                            + (entry.configured() ? "the config gives" : "its dispatcher needs"));
        }
        if (!EventPattern.SCHEDULE.equals(rule.scheduleExpression())) {
            findings.drifted(
                    Check.RULE,
                    name + " is not on the schedule " + EventPattern.SCHEDULE + ", which makes up for lost events");
        }
    }

    private void target(String name, List<Target> targets, Findings findings) {
        String function = fleet.aws().account().arn("lambda", "function:" + name);
        List<Target> ours =
                targets.stream().filter(target -> function.equals(target.arn())).toList();
        if (ours.isEmpty()) {
            findings.drifted(Check.TARGET, "rule " + name + " does not have the dispatcher as a target");
        } else if (ours.stream()
                .allMatch(t -> t.input() != null || t.inputPath() != null || t.inputTransformer() != null)) {
            findings.drifted(Check.TARGET, "the target rewrites each event, so the dispatcher cannot read it");
        }
    }

    private static void permission(Rule rule, JsonNode policy, Findings findings) {
        if (Documents.oneOrMany(policy.path("Statement")).noneMatch(statement -> letsInvoke(statement, rule.arn()))) {
            findings.drifted(Check.TARGET, "the dispatcher does not permit rule " + rule.name() + " to invoke it");
        }
    }

    private static boolean letsInvoke(JsonNode statement, String ruleArn) {
        List<JsonNode> sources = Streams.stream(statement.path("Condition"))
                .flatMap(operator -> operator.properties().stream())
                .filter(key -> Ascii.equalsIgnoreCase(key.getKey(), "aws:SourceArn"))
                .map(Map.Entry::getValue)
                .toList();
        return statement.path("Effect").asText().equals("Allow")
                && covers(statement.at("/Principal/Service"), "events.amazonaws.com")
                && covers(statement.path("Action"), "lambda:InvokeFunction")
                && sources.stream().allMatch(source -> covers(source, ruleArn));
    }

    private static boolean covers(JsonNode globs, String value) {
        return Documents.oneOrMany(globs)
                .anyMatch(glob -> NamePattern.of(glob.asText()).test(value));
    }

    private static boolean spot(Entry entry) {
        return entry.deployed() && entry.enforced() && entry.spec().drainOnSpotInterruption();
    }
}
