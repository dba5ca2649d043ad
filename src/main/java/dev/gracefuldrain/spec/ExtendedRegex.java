package dev.gracefuldrain.spec;

/** Refuses what people write for other regex dialects, which on the instance would match nothing or fail the drain. */
final class ExtendedRegex {
    private static final String BRACKETS = "\\[\\^?+]?+(?:\\[:\\w+:]|[^]])*+]";

    private ExtendedRegex() {}

    static void check(String key, String regex) {
        // This removes bracket expressions and every escape but \d, which leaves only the operators to check.
        String bare = regex.replaceAll("(?s)(\\\\[dD])|\\\\.|" + BRACKETS, "$1.");
        if (bare.matches("(?s).*\\\\[dD].*")) {
            throw refusal(key, regex, "write [0-9] for \\d");
        }
        if (bare.contains("(?")) {
            throw refusal(key, regex, "write ( for (?:, and use no lookaround or flags");
        }
        int open = 0;
        for (int i = 0; i < bare.length(); i++) {
            open = Math.max(0, open + (bare.charAt(i) == '(' ? 1 : bare.charAt(i) == ')' ? -1 : 0));
        }
        if (open > 0 || bare.contains("[") || bare.endsWith("\\") || bare.matches("(?s)[*+?].*")) {
            throw refusal(key, regex, "write .* for any text, and put \\ before a literal ( [ * + ? or \\");
        }
    }

    private static InvalidValueException refusal(String key, String regex, String fix) {
        return new InvalidValueException(key, regex, "is not a POSIX extended regex: " + fix);
    }
}
