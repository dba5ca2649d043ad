package dev.gracefuldrain.rehearsal.aws.events;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.lambda.Lambda;
import dev.gracefuldrain.rehearsal.aws.lambda.LambdaFunction;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Matches the account's events against its rules, and invokes their targets. Schedules fire only when told to. */
public final class EventBridge {
    private static final String SERVICE = "events.amazonaws.com";

    private record Mishap(Predicate<JsonNode> of, int copies) {}

    private final Account account;
    private final Lambda lambda;
    private final Sqs sqs;
    private final Map<String, Rule> rules = new ConcurrentHashMap<>();
    private final List<Mishap> mishaps = new CopyOnWriteArrayList<>();

    public EventBridge(Account account, Lambda lambda, Sqs sqs) {
        this.account = account;
        this.lambda = lambda;
        this.sqs = sqs;
        account.onEvent(this::put);
    }

    /** By name. Live: a change to the map changes the account. */
    public Map<String, Rule> rules() {
        return rules;
    }

    /** Adds a rule, or replaces one and keeps its targets. */
    public Rule putRule(String name, Optional<String> pattern, Optional<String> schedule) {
        int quota = Set.of("af-south-1", "eu-south-1").contains(account.region()) ? 100 : 300;
        if (rules.size() >= quota && !rules.containsKey(name)) {
            throw new AwsError("LimitExceededException", "The default bus takes at most " + quota + " rules.");
        }
        Rule rule = new Rule(name, account.arn("events", "rule/" + name), pattern, schedule);
        Optional.ofNullable(rules.put(name, rule))
                .ifPresent(old -> rule.targets().putAll(old.targets()));
        return rule;
    }

    /** From now on these events never arrive. */
    public void lose(Predicate<JsonNode> events) {
        mishaps.add(new Mishap(events, 0));
    }

    /** From now on these events arrive twice. */
    public void duplicate(Predicate<JsonNode> events) {
        mishaps.add(new Mishap(events, 2));
    }

    /** Fires the rule's schedule once, if it has one. The result completes when its targets have run. */
    public CompletableFuture<Void> fireSchedule(Rule rule) {
        if (rule.schedule().isEmpty() || !rule.isEnabled()) {
            return CompletableFuture.completedFuture(null);
        }
        return deliver(rule, account.event("aws.events", "Scheduled Event", List.of(rule.arn()), Json.object()));
    }

    /** Puts an event on the bus. */
    public void put(JsonNode event) {
        int copies = mishaps.stream()
                .filter(mishap -> mishap.of().test(event))
                .findFirst()
                .map(Mishap::copies)
                .orElse(1);
        List<Rule> matching = rules.values().stream()
                .filter(rule -> rule.isEnabled() && rule.matches(event))
                .toList();
        if (matching.isEmpty() && event.at("/detail/LifecycleHookName").isTextual()) {
            account.notice(
                    Notice.Kind.PROBLEM,
                    event.at("/detail/EC2InstanceId").asText(),
                    "no enabled EventBridge rule matches the event of the hook "
                            + event.at("/detail/LifecycleHookName").asText());
        }
        for (int i = 0; i < copies; i++) {
            for (Rule rule : matching) {
                var unused = deliver(rule, event);
            }
        }
    }

    private CompletableFuture<Void> deliver(Rule rule, JsonNode event) {
        if (rule.targets().isEmpty()) {
            account.notice(Notice.Kind.PROBLEM, rule.name(), "the EventBridge rule " + rule.name() + " has no target");
        }
        return CompletableFuture.allOf(rule.targets().values().stream()
                .map(target -> deliver(rule, target, event))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** A missing function or permission is not retried. */
    private CompletableFuture<Void> deliver(Rule rule, RuleTarget target, JsonNode event) {
        Optional<LambdaFunction> function = lambda.find(target.arn());
        if (function.isEmpty()) {
            fail(rule, target, event, "NO_RESOURCE", "its target " + target.arn() + " does not exist");
        } else if (!function.get().permits(SERVICE, rule.arn())) {
            fail(
                    rule,
                    target,
                    event,
                    "NO_PERMISSIONS",
                    "the function " + function.get().name()
                            + " has no permission that lets it call lambda:InvokeFunction");
        } else {
            return function.get().invokeAsync(event);
        }
        return CompletableFuture.completedFuture(null);
    }

    private void fail(Rule rule, RuleTarget target, JsonNode event, String code, String why) {
        Map<String, String> attributes =
                Map.of("RULE_ARN", rule.arn(), "TARGET_ARN", target.arn(), "ERROR_CODE", code, "ERROR_MESSAGE", why);
        account.notice(
                Notice.Kind.PROBLEM, rule.name(), "the EventBridge rule " + rule.name() + " cannot deliver: " + why);
        target.deadLetterArn()
                .ifPresent(queue ->
                        sqs.sendAsService(SERVICE, rule.arn(), new Sqs.Message(queue, event.toString(), attributes)));
    }
}
