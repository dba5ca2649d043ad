package dev.gracefuldrain.cli;

import com.google.common.base.Ascii;
import dev.gracefuldrain.spec.Durations;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;
import picocli.CommandLine.Help.Ansi;

/** Lines for a person. Names and script output come from the account, so control characters are removed. */
record Screen(PrintWriter writer, Ansi ansi) {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\t]]");

    enum Colour {
        GREEN,
        YELLOW,
        RED,
        FAINT
    }

    void line(String text) {
        writer.println(plain(text));
        writer.flush();
    }

    /** A line that starts with one of our own words, in colour on a terminal. */
    void line(Colour colour, String word, int width, String text) {
        String painted = ansi.string("@|" + Ascii.toLowerCase(colour.name()) + " " + word + "|@");
        writer.println(painted + " ".repeat(Math.max(1, width - word.length())) + plain(text));
        writer.flush();
    }

    static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    static String seconds(long seconds) {
        return Durations.format(Duration.ofSeconds(seconds));
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }
}
