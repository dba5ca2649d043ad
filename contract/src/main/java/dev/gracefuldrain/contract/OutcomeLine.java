package dev.gracefuldrain.contract;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The last line of every script: {@code outcome: NAME} or {@code outcome: NAME: DETAIL}.
 *
 * @param detail empty if it has none
 */
public record OutcomeLine(String name, String detail) {
    public static final String START = "outcome: ";

    private static final Pattern LINE = Pattern.compile("(?md)^" + START + "([a-z-]+)(?:: (.{0,2000}).*)?\\s*\\z");

    /** Reads the end of a script's output. An earlier line of this form is one that a user's own line has printed. */
    public static Optional<OutcomeLine> endOf(String output) {
        Matcher line = LINE.matcher(output);
        return line.find()
                ? Optional.of(new OutcomeLine(
                        line.group(1),
                        Objects.requireNonNullElse(line.group(2), "").strip()))
                : Optional.empty();
    }
}
