package dev.gracefuldrain.spec;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;

/** Durations as people write them: {@code 90s}, {@code 10m}, {@code 1h30m}, {@code 1d} or {@code PT10M}. */
public final class Durations {
    private Durations() {}

    /** Reads a duration. The key names the setting in an error. */
    public static Duration parse(String key, String text) {
        String compact = text.replace(" ", "").toUpperCase(Locale.ROOT);
        if (compact.matches("[0-9.]+")) {
            throw new InvalidValueException(key, text, "has no unit: add s, m or h, as in 90s, 10m or 1h30m");
        }
        try {
            // ISO 8601 has the days before the T, and no T if nothing follows them.
            return Duration.parse(
                    compact.startsWith("P")
                            ? compact
                            : compact.replaceFirst("^(\\d+D)?", "P$1T").replaceFirst("DT$", "D"));
        } catch (DateTimeParseException e) {
            throw new InvalidValueException(key, text, "is not a duration: write it like 90s, 10m, 1h30m, 1d or PT10M");
        }
    }

    /** The shortest form that {@link #parse} reads back. */
    public static String format(Duration duration) {
        return duration.toString().substring(2).toLowerCase(Locale.ROOT);
    }
}
