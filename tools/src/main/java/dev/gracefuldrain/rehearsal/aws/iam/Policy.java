package dev.gracefuldrain.rehearsal.aws.iam;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An IAM policy. What this evaluator does not understand it refuses, since ignoring it could allow too much. */
public final class Policy {
    private final String text;
    private final List<Statement> statements;

    private Policy(String text, List<Statement> statements) {
        this.text = text;
        this.statements = statements;
    }

    /** Throws {@link IllegalArgumentException} for a policy that is malformed or not understood. */
    public static Policy parse(String text) {
        JsonNode json = Json.parse(text);
        onlyKnown(json, Set.of("Version", "Id", "Statement"));
        if (!json.path("Version").asText().equals("2012-10-17")) {
            throw new IllegalArgumentException("a policy's Version must be 2012-10-17, or ${*} is not an escape");
        }
        List<JsonNode> statements = Json.items(json.path("Statement"));
        if (statements.isEmpty()) {
            throw new IllegalArgumentException("a policy needs a Statement");
        }
        return new Policy(text, statements.stream().map(Statement::parse).toList());
    }

    /** Allows these actions on everything. */
    public static Policy allowing(String... actions) {
        return everywhere("Allow", actions);
    }

    /** Denies these actions on everything. */
    public static Policy denying(String... actions) {
        return everywhere("Deny", actions);
    }

    public Decision decide(Access access) {
        return Decision.strongest(statements.stream().map(statement -> statement.decide(access)));
    }

    public boolean allows(Access access) {
        return decide(access).allowed();
    }

    public String text() {
        return text;
    }

    /** The size that counts against IAM's quotas. */
    public int size() {
        return CharMatcher.whitespace().removeFrom(text).length();
    }

    static void onlyKnown(JsonNode json, Set<String> known) {
        if (!json.isObject()) {
            throw new IllegalArgumentException("a policy has " + json + " where an object belongs");
        }
        json.fieldNames().forEachRemaining(name -> {
            if (!known.contains(name)) {
                throw new IllegalArgumentException("the policy element " + name + " is not understood");
            }
        });
    }

    private static Policy everywhere(String effect, String... actions) {
        Map<String, Object> statement = Map.of("Effect", effect, "Action", actions, "Resource", "*");
        return parse(
                Json.of(Map.of("Version", "2012-10-17", "Statement", statement)).toString());
    }
}
