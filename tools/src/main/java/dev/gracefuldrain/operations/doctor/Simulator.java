package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import software.amazon.awssdk.services.iam.model.ContextEntry;
import software.amazon.awssdk.services.iam.model.ContextKeyTypeEnum;
import software.amazon.awssdk.services.iam.model.EvaluationResult;
import software.amazon.awssdk.services.iam.model.PolicyEvaluationDecisionType;
import software.amazon.awssdk.services.iam.model.SimulatePrincipalPolicyRequest;

/** Asks IAM's simulator, which also knows of boundaries, organization policies and policies that others attached. */
final class Simulator {
    /** The actions must all take this kind of resource, or the simulator refuses them. */
    record Question(
            String role,
            List<String> actions,
            String resource,
            Map<String, String> tags,
            Map<String, String> otherKeys) {
        Question(String role, List<String> actions, String resource, Map<String, String> tags) {
            this(role, actions, resource, tags, Map.of());
        }

        Question(String role, List<String> actions, String resource) {
            this(role, actions, resource, Map.of());
        }
    }

    /** An action that the simulator denied, with the condition keys that it had no value for. */
    private record Refusal(String action, List<String> undecidedBy) {}

    private final Once<Question, Reading<List<Refusal>>> answers;

    Simulator(Aws aws) {
        answers = new Once<>(question -> Reading.of("iam:SimulatePrincipalPolicy", () -> simulate(aws, question)));
    }

    /** Returns the certain denials, like "role x may not call y". An uncertain one makes the check unknown. */
    Optional<String> denied(Check check, Findings findings, Question question) {
        List<String> denied = new ArrayList<>();
        String role = "role " + question.role().replaceFirst(".*/", "");
        for (Refusal refusal : findings.read(check, answers.get(question)).orElse(List.of())) {
            if (refusal.undecidedBy().isEmpty()) {
                denied.add(refusal.action());
            } else {
                findings.unknown(
                        check,
                        "the rights of " + role + " depend on " + Findings.some(refusal.undecidedBy())
                                + ", which only a real call has",
                        "use --probe, or a drill, to see what a real call gets");
            }
        }
        return denied.isEmpty() ? Optional.empty() : Optional.of(role + " may not call " + Findings.some(denied));
    }

    private static List<Refusal> simulate(Aws aws, Question question) {
        SimulatePrincipalPolicyRequest.Builder request = SimulatePrincipalPolicyRequest.builder()
                .policySourceArn(question.role())
                .actionNames(question.actions())
                .contextEntries(context(aws, question));
        if (!question.resource().equals("*")) {
            request.resourceArns(question.resource());
        }
        List<EvaluationResult> results =
                aws.iam().simulatePrincipalPolicyPaginator(request.build()).evaluationResults().stream()
                        .toList();
        // An answer with no result holds no denial, but it must not count as permission.
        Reading.required("EvaluationResults", Iterables.getFirst(results, null));
        return results.stream()
                .filter(result -> result.evalDecision() != PolicyEvaluationDecisionType.ALLOWED)
                .map(result -> new Refusal(result.evalActionName(), missingKeys(result)))
                .toList();
    }

    /** The simulator looks nothing up, not even a resource's tags. */
    private static List<ContextEntry> context(Aws aws, Question question) {
        String service = question.actions().get(0).replaceFirst(":.*", "");
        // Condition keys ignore case, while tags do not.
        Map<String, String> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        keys.put("aws:RequestedRegion", aws.account().region());
        keys.putAll(question.otherKeys());
        question.tags().forEach((key, value) -> {
            keys.put("aws:ResourceTag/" + key, value);
            keys.put(service + ":ResourceTag/" + key, value);
        });
        return keys.entrySet().stream()
                .map(key -> ContextEntry.builder()
                        .contextKeyName(key.getKey())
                        .contextKeyType(ContextKeyTypeEnum.STRING)
                        .contextKeyValues(key.getValue())
                        .build())
                .toList();
    }

    /** A tag that was not given is one that the resource lacks, so a real call would lack it too. */
    private static List<String> missingKeys(EvaluationResult result) {
        return Stream.concat(
                        result.missingContextValues().stream(),
                        result.resourceSpecificResults().stream().flatMap(each -> each.missingContextValues().stream()))
                .filter(key -> !Ascii.toLowerCase(key).contains(":resourcetag/"))
                .distinct()
                .toList();
    }
}
