package dev.gracefuldrain.rehearsal.aws.iam;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** One statement of a policy: it applies when all of its tests pass. */
record Statement(Decision effect, List<Predicate<Access>> tests) {
    private static final Set<String> ELEMENTS = Set.of("Sid", "Effect", "Principal", "Action", "Resource", "Condition");

    static Statement parse(JsonNode json) {
        Policy.onlyKnown(json, ELEMENTS);
        if (!json.path("Sid").asText().matches("[A-Za-z0-9]*") && !json.has("Principal")) {
            throw new IllegalArgumentException("the Sid " + json.get("Sid") + " may hold only letters and digits");
        }
        List<Predicate<Access>> tests = new ArrayList<>();
        Predicate<String> action = element(json, "Action", Statement::action);
        tests.add(access -> action.test(access.action()));
        // A trust policy names no resource: it is the role's own.
        if (!json.has("Principal") || json.has("Resource")) {
            Predicate<String> resource = element(json, "Resource", Glob::arn);
            tests.add(access -> resource.test(access.resource()));
        }
        if (json.has("Principal")) {
            tests.add(principal(json.get("Principal")));
        }
        if (json.has("Condition") && !json.get("Condition").isObject()) {
            throw new IllegalArgumentException("a Condition must map operators to keys");
        }
        for (Map.Entry<String, JsonNode> operator : json.path("Condition").properties()) {
            if (!operator.getValue().isObject()) {
                throw new IllegalArgumentException("the condition " + operator.getKey() + " must map keys to values");
            }
            for (Map.Entry<String, JsonNode> key : operator.getValue().properties()) {
                tests.add(Condition.parse(operator.getKey(), key.getKey(), Json.texts(key.getValue())));
            }
        }
        return switch (json.path("Effect").asText()) {
            case "Allow" -> new Statement(Decision.ALLOW, tests);
            case "Deny" -> new Statement(Decision.EXPLICIT_DENY, tests);
            default -> throw new IllegalArgumentException("a statement's Effect must be Allow or Deny");
        };
    }

    Decision decide(Access access) {
        return tests.stream().allMatch(test -> test.test(access)) ? effect : Decision.IMPLICIT_DENY;
    }

    private static Predicate<String> element(JsonNode json, String name, Function<String, Predicate<String>> parser) {
        return Json.texts(json.path(name)).stream()
                .map(parser)
                .reduce(Predicate::or)
                .orElseThrow(() -> new IllegalArgumentException("a statement needs its " + name));
    }

    private static Predicate<String> action(String text) {
        if (!text.matches("\\*|[A-Za-z0-9-]+:[A-Za-z0-9*?]+")) {
            throw new IllegalArgumentException("the action " + text + " is not of the form service:Action");
        }
        Predicate<String> glob = Glob.like(text.toLowerCase(Locale.ROOT));
        return given -> glob.test(given.toLowerCase(Locale.ROOT));
    }

    private static Predicate<Access> principal(JsonNode json) {
        if (json.asText().equals("*")) {
            return access -> true;
        }
        Policy.onlyKnown(json, Set.of("Service", "AWS"));
        Set<String> named = new HashSet<>(Json.texts(json.path("Service")));
        named.addAll(Json.texts(json.path("AWS")));
        return access -> named.contains("*")
                || access.principal().filter(named::contains).isPresent();
    }
}
