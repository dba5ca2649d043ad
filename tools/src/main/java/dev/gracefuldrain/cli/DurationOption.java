package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.Text;
import java.time.Duration;

/** A length of time on the command line. */
final class DurationOption {
    private DurationOption() {}

    /** Reads a flag's value, which must be from 1 s to the longest. The limit is said as {@code longestInWords}. */
    static Duration read(String flag, String text, Duration longest, String longestInWords) {
        Duration length = Durations.parse(flag, text);
        if (length.toSeconds() < 1 || length.compareTo(longest) > 0) {
            throw new ConfigException(
                    flag + ": " + Text.show(text) + " is out of range: use from 1s to " + longestInWords);
        }
        return length;
    }
}
