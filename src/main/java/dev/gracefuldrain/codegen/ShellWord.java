package dev.gracefuldrain.codegen;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A user's text as one bash word, on one line, that neither bash nor SSM expands. */
final class ShellWord {
    private static final Pattern PLAIN = Pattern.compile("[\\w./:@+,-]+");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]+");
    private static final Pattern OPENING_BRACES = Pattern.compile("\\{(?=\\{)");
    private static final HexFormat BYTE_ESCAPES = HexFormat.of().withPrefix("\\x");

    private ShellWord() {}

    static String of(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        // SSM reads two opening braces as a parameter wherever they stand, so an empty string parts them.
        String parted = OPENING_BRACES.matcher(text.replace("'", "'\\''")).replaceAll("{''");
        return "'" + UNPRINTABLE.matcher(parted).replaceAll(run -> Matcher.quoteReplacement(escape(run.group()))) + "'";
    }

    private static String escape(String unprintable) {
        return "'$'" + BYTE_ESCAPES.formatHex(unprintable.getBytes(UTF_8)).replace("\\x0a", "\\n") + "''";
    }
}
