package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import java.util.Collection;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One thing that a check found, and what to do about it.
 *
 * @param name accepts this finding and none of its neighbours
 */
public record Finding(
        Severity severity, Check check, String name, String text, Optional<String> fix, boolean accepted) {
    /** What differs between two instances or environments that have the same problem, their own names aside. */
    private static final Pattern PARTICULARS =
            Pattern.compile("(i-\\p{XDigit}+(, )?)+( and \\d+ more)?|graceful-drain-[\\w.-]+|arn:\\S+|\\d+");

    public boolean isProblem() {
        return severity != Severity.NOTE && !accepted;
    }

    public boolean mayBeAccepted() {
        return severity == Severity.WARN || severity == Severity.UNKNOWN;
    }

    /** Returns a text without the ids and numbers, so that like findings have the same one. */
    public static String inGeneral(String text) {
        return PARTICULARS.matcher(text).replaceAll("*");
    }

    /** Returns it as accepted, if one of the names is its own or its check's. */
    Finding given(Collection<String> names) {
        return new Finding(
                severity,
                check,
                name,
                text,
                fix,
                mayBeAccepted() && (names.contains(name) || names.contains(check.toString())));
    }
}
