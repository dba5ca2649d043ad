package dev.gracefuldrain.codegen;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One statement of an IAM policy. */
record Statement(Map<String, Object> fields) {
    static Statement allow(List<String> actions, List<String> resources) {
        return new Statement(Map.of("Effect", "Allow", "Action", actions, "Resource", resources));
    }

    /** For a resource's own policy. It binds every caller, whatever their own rights. */
    static Statement denyPlainHttp(String actions, List<String> resources) {
        return new Statement(Map.of("Effect", "Deny", "Principal", "*", "Action", actions, "Resource", resources))
                .when("Bool", "aws:SecureTransport", List.of("false"));
    }

    Statement when(String operator, String key, List<String> values) {
        return with("Condition", Map.of(operator, Map.of(key, values)));
    }

    Statement forService(String service) {
        return with("Principal", Map.of("Service", service));
    }

    /** Escapes the three characters that IAM would read as wildcards or as the start of a variable. */
    static String literal(String text) {
        return text.replaceAll("[*?$]", "\\${$0}");
    }

    static String policy(List<Statement> statements) {
        return JsonText.of(Map.of(
                "Version",
                "2012-10-17",
                "Statement",
                statements.stream().map(Statement::fields).toList()));
    }

    private Statement with(String field, Object value) {
        Map<String, Object> more = new HashMap<>(fields);
        more.put(field, value);
        return new Statement(Map.copyOf(more));
    }
}
