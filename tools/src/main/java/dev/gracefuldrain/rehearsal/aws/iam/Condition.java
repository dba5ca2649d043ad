package dev.gracefuldrain.rehearsal.aws.iam;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** One key's test in a statement's Condition block. */
final class Condition {
    private Condition() {}

    static Predicate<Access> parse(String operator, String key, List<String> values) {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("the condition on " + key + " lists no value");
        }
        if (operator.equals("Null")) {
            return access -> values.contains(String.valueOf(!access.context().containsKey(key)));
        }
        boolean ifExists = operator.endsWith("IfExists");
        boolean negated = operator.startsWith("StringNot") || operator.startsWith("ArnNot");
        String plain = operator.replaceFirst("IfExists$", "").replaceFirst("^(String|Arn)Not", "$1");
        List<Predicate<String>> tests =
                values.stream().map(value -> test(operator, plain, value)).toList();
        return access -> {
            String given = access.context().get(key);
            return given == null
                    ? ifExists || negated
                    : negated != tests.stream().anyMatch(test -> test.test(given));
        };
    }

    private static Predicate<String> test(String operator, String plain, String value) {
        return switch (plain) {
            case "StringEquals" -> Glob.exact(value);
            case "StringEqualsIgnoreCase", "Bool" -> {
                Predicate<String> lower = Glob.exact(value.toLowerCase(Locale.ROOT));
                yield given -> lower.test(given.toLowerCase(Locale.ROOT));
            }
            case "StringLike" -> Glob.like(value);
            case "ArnEquals", "ArnLike" -> Glob.arn(value);
            default -> throw new IllegalArgumentException("the condition operator " + operator + " is not understood");
        };
    }
}
