package dev.gracefuldrain.rehearsal.aws.iam;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A policy's text with its wildcards. */
final class Glob {
    private static final Pattern TOKEN = Pattern.compile("\\$\\{([^}]*)}|.", Pattern.DOTALL);

    private Glob() {}

    /** {@code *} and {@code ?} are wildcards. */
    static Predicate<String> like(String text) {
        return parse(text, true);
    }

    /** Only the escapes are special. */
    static Predicate<String> exact(String text) {
        return parse(text, false);
    }

    /** An ARN's six parts are matched one by one, so a wildcard in the region cannot swallow the account. */
    static Predicate<String> arn(String text) {
        if (text.equals("*")) {
            return any -> true;
        }
        List<Predicate<String>> parts = arnParts(text).stream().map(Glob::like).toList();
        if (parts.size() != 6 || !text.startsWith("arn:")) {
            throw new IllegalArgumentException(text + " is neither an ARN nor *");
        }
        return arn -> {
            List<String> given = arnParts(arn);
            return given.size() == 6
                    && IntStream.range(0, 6).allMatch(i -> parts.get(i).test(given.get(i)));
        };
    }

    private static List<String> arnParts(String arn) {
        return Splitter.on(':').limit(6).splitToList(arn);
    }

    /** RE2 does not backtrack, so many wildcards cannot make a match slow. */
    private static Predicate<String> parse(String text, boolean wildcards) {
        String regex = TOKEN.matcher(text)
                .results()
                .map(token -> regexFor(token, wildcards))
                .collect(Collectors.joining());
        return com.google.re2j.Pattern.compile("(?s)" + regex)::matches;
    }

    private static String regexFor(MatchResult token, boolean wildcards) {
        return switch (token.group()) {
            case "*" -> wildcards ? ".*" : "[*]";
            case "?" -> wildcards ? "." : "[?]";
            case "${*}", "${?}", "${$}" -> "[" + token.group(1) + "]";
            default -> {
                if (token.group(1) != null) {
                    throw new IllegalArgumentException(
                            "the policy variable " + token.group() + " is not understood; write $ as ${$}");
                }
                yield com.google.re2j.Pattern.quote(token.group());
            }
        };
    }
}
