package dev.gracefuldrain.rehearsal.workload;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes up a text that a POSIX extended regex matches. It can miss, as for {@code a^b}, so callers check. */
final class RegexExample {
    private static final Pattern BRACKET = Pattern.compile("\\[\\^?]?(?:\\[:\\w+:]|[^]])*]");
    private static final Pattern REPEAT = Pattern.compile("[*+?]|\\{(\\d{0,3})(,\\d*)?}");

    /** The characters to try for a bracket expression, the most natural first. */
    private static final String CANDIDATES = "x1/ "
            + IntStream.rangeClosed('!', '~').mapToObj(Character::toString).collect(joining())
            + "\t";

    private final String regex;
    private final List<String> groups = new ArrayList<>();
    private int at;

    private RegexExample(String regex) {
        this.regex = regex;
    }

    static String of(String regex) {
        return new RegexExample(regex).alternatives(false);
    }

    /** The first branch that gives any text. */
    private String alternatives(boolean nested) {
        String chosen = branch(nested);
        while (take('|')) {
            String other = branch(nested);
            chosen = chosen.isEmpty() && !nested ? other : chosen;
        }
        return chosen;
    }

    private String branch(boolean nested) {
        StringBuilder text = new StringBuilder();
        while (at < regex.length() && regex.charAt(at) != '|' && !(nested && regex.charAt(at) == ')')) {
            text.append(repeated(atom()));
        }
        return text.toString();
    }

    private String repeated(String atom) {
        Matcher repeat = REPEAT.matcher(regex).region(at, regex.length());
        if (!repeat.lookingAt()) {
            return atom;
        }
        at = repeat.end();
        String least = repeat.group(1);
        return repeated(least == null || least.isEmpty() ? atom : atom.repeat(Integer.parseInt(least)));
    }

    private String atom() {
        Matcher bracket = BRACKET.matcher(regex).region(at, regex.length());
        if (bracket.lookingAt()) {
            at = bracket.end();
            return memberOf(bracket.group());
        }
        String character = next();
        return switch (character) {
            case "^", "$" -> "";
            // A space also makes the word boundary that may be asked for beside it.
            case "." -> regex.startsWith("*", at) ? " " : ".";
            case "(" -> group();
            case "\\" -> at < regex.length() ? escaped(next()) : "";
            default -> character;
        };
    }

    private String group() {
        int number = groups.size();
        groups.add("");
        groups.set(number, alternatives(true));
        take(')');
        return groups.get(number);
    }

    /** The GNU C library's escapes, which bash has on Amazon Linux. */
    private String escaped(String character) {
        int number = "123456789".indexOf(character);
        if (number >= 0 && number < groups.size()) {
            return groups.get(number);
        }
        return switch (character) {
            case "b", "B", "<", ">", "`", "'" -> "";
            case "w", "S" -> "x";
            case "s", "W" -> " ";
            default -> character;
        };
    }

    private static String memberOf(String bracket) {
        try {
            // Between POSIX brackets a backslash is only itself.
            var members = com.google.re2j.Pattern.compile(bracket.replace("\\", "\\\\"));
            return (CANDIDATES + bracket)
                    .codePoints()
                    .mapToObj(Character::toString)
                    .filter(members::matches)
                    .findFirst()
                    .orElse("");
        } catch (com.google.re2j.PatternSyntaxException e) {
            return "";
        }
    }

    private String next() {
        String character = Character.toString(regex.codePointAt(at));
        at += character.length();
        return character;
    }

    private boolean take(char wanted) {
        boolean found = at < regex.length() && regex.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }
}
