package dev.gracefuldrain.rehearsal.aws.ssm;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A parameter that a document declares. */
record Parameter(String name, JsonNode declaration) {
    Parameter {
        if (!name.matches("[a-zA-Z0-9]+")) {
            throw Document.invalid("the parameter name " + name + " may hold only letters and digits");
        }
        if (!declaration.path("type").asText().matches("String|StringList")) {
            throw Document.invalid("the parameter " + name + " must be a String or a StringList");
        }
        try {
            // The API checks with Java's engine and the agent with Go's, so the pattern must suit both.
            String pattern = declaration.path("allowedPattern").asText();
            var unusedJava = Pattern.compile(pattern);
            var unusedGo = com.google.re2j.Pattern.compile(pattern);
        } catch (PatternSyntaxException | com.google.re2j.PatternSyntaxException e) {
            throw Document.invalid("the allowedPattern of " + name + " is not valid: " + e.getMessage());
        }
    }

    boolean isList() {
        return declaration.path("type").asText().equals("StringList");
    }

    Optional<List<String>> defaultValue() {
        return Optional.ofNullable(declaration.get("default")).map(Json::texts);
    }

    /** Why the values are refused, if they are. */
    Optional<String> problemWith(List<String> values) {
        if (!isList() && values.size() != 1) {
            return Optional.of("Parameter " + name + " takes one value");
        }
        return values.stream()
                .filter(value -> !allows(value))
                .findFirst()
                .map(value -> "Parameter " + name + " has a value that is not allowed: " + value);
    }

    private boolean allows(String value) {
        Optional<String> pattern = Json.text(declaration.path("allowedPattern"));
        int length = value.codePointCount(0, value.length());
        return length >= declaration.path("minChars").asInt(0)
                && length <= declaration.path("maxChars").asInt(Integer.MAX_VALUE)
                && (!declaration.has("allowedValues")
                        || Json.texts(declaration.get("allowedValues")).contains(value))
                && pattern.map(regex -> value.matches(regex)
                                && com.google.re2j.Pattern.compile(regex)
                                        .matcher(value)
                                        .find())
                        .orElse(true);
    }
}
