package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.gracefuldrain.spec.Durations;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import picocli.CommandLine.Help.Ansi;

/** Lines for a person. Names and script output come from the account, so control characters are removed. */
record Screen(PrintWriter writer, Ansi ansi) {
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}&&[^\\t]]");

    /** The lines that a terminal shows at once. */
    static final int HEIGHT = 40;

    private static final int WIDTH = 110;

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

    /** Like {@code 3 drained, 1 timed-out}. */
    static String counts(Map<?, Long> counts) {
        return counts.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(joining(", "));
    }

    /** The start of a line, and then as many names as fit. */
    static String withNames(String start, Collection<String> names) {
        List<String> shown = new ArrayList<>();
        int length = start.length() + " and 999 more".length();
        for (String name : names) {
            length += name.length() + 2;
            if (length > WIDTH && !shown.isEmpty()) {
                return start + String.join(", ", shown) + " and " + (names.size() - shown.size()) + " more";
            }
            shown.add(name);
        }
        return start + String.join(", ", shown);
    }

    /** Shows the first of the views that has at most so many lines, or else the last. */
    void firstThatFits(int height, List<Consumer<Screen>> views) {
        views.stream()
                .filter(view -> heightOf(view) <= height)
                .findFirst()
                .orElse(views.get(views.size() - 1))
                .accept(this);
    }

    private static long heightOf(Consumer<Screen> view) {
        StringWriter text = new StringWriter();
        view.accept(new Screen(new PrintWriter(text), Ansi.OFF));
        return text.toString().lines().count();
    }

    private static String plain(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }
}
