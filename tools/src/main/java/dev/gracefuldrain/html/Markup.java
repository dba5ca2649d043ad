package dev.gracefuldrain.html;

import com.google.common.html.HtmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of HTML. Text gets into one only by being escaped. */
public record Markup(String html) {
    public static final Markup NONE = new Markup("");

    /** Arguments that are not markup or numbers are text. */
    @FormatMethod
    public static Markup of(String template, Object... arguments) {
        Object[] safe = Arrays.stream(arguments)
                .map(a -> a instanceof Markup || a instanceof Number
                        ? a
                        : HtmlEscapers.htmlEscaper().escape(a.toString()))
                .toArray();
        return new Markup(String.format(Locale.ROOT, template, safe));
    }

    public static Markup join(Stream<Markup> pieces) {
        return new Markup(pieces.map(Markup::html).collect(Collectors.joining("\n")));
    }

    @Override
    public String toString() {
        return html;
    }
}
