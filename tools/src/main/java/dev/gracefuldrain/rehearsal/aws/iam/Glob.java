package dev.gracefuldrain.rehearsal.aws.iam;

import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A policy's text with its wildcards. */
final class Glob {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;
    private static final Pattern TOKEN = Pattern.compile("\\$\\{([^}]*)}|.", Pattern.DOTALL);

    private final int[] tokens;

    private Glob(int[] tokens) {
        this.tokens = tokens;
    }

    /** {@code *} and {@code ?} are wildcards. */
    static Glob like(String text) {
        return parse(text, true);
    }

    /** Only the escapes are special. */
    static Glob exact(String text) {
        return parse(text, false);
    }

    /** An ARN's six parts are matched one by one, so a wildcard in the region cannot swallow the account. */
    static Predicate<String> arn(String text) {
        if (text.equals("*")) {
            return any -> true;
        }
        List<Glob> parts = arnParts(text).stream().map(Glob::like).toList();
        if (parts.size() != 6 || !text.startsWith("arn:")) {
            throw new IllegalArgumentException(text + " is neither an ARN nor *");
        }
        return arn -> {
            List<String> given = arnParts(arn);
            return given.size() == 6
                    && IntStream.range(0, 6).allMatch(i -> parts.get(i).matches(given.get(i)));
        };
    }

    private static List<String> arnParts(String arn) {
        return Splitter.on(':').limit(6).splitToList(arn);
    }

    private static Glob parse(String text, boolean wildcards) {
        return new Glob(TOKEN.matcher(text)
                .results()
                .mapToInt(token -> {
                    String variable = token.group(1);
                    if (variable == null) {
                        int c = token.group().codePointAt(0);
                        return wildcards && c == '*' ? ANY_RUN : wildcards && c == '?' ? ANY_ONE : c;
                    }
                    if (!Set.of("*", "?", "$").contains(variable)) {
                        throw new IllegalArgumentException(
                                "the policy variable " + token.group() + " is not understood; write $ as ${$}");
                    }
                    return variable.charAt(0);
                })
                .toArray());
    }

    boolean matches(String value) {
        int[] text = value.codePoints().toArray();
        int at = 0;
        int token = 0;
        int lastRun = -1;
        int runEnd = 0;
        while (at < text.length) {
            if (token < tokens.length && tokens[token] == ANY_RUN) {
                lastRun = token++;
                runEnd = at;
            } else if (token < tokens.length && (tokens[token] == ANY_ONE || tokens[token] == text[at])) {
                token++;
                at++;
            } else if (lastRun >= 0) {
                token = lastRun + 1;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(tokens, token, tokens.length).allMatch(rest -> rest == ANY_RUN);
    }
}
