package dev.gracefuldrain.spec;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;

/** Checks on users' text, and its form in messages. */
public final class Text {
    private static final Pattern PLAIN = Pattern.compile("[\\w./:@+=,*-]+");
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private Text() {}

    /** The value as a message shows it: short, on one line, and quoted unless it is one plain word. */
    public static String show(String value) {
        String brief = Ascii.truncate(value, 80, "...");
        return PLAIN.matcher(brief).matches()
                ? brief
                : '"'
                        + CONTROL.matcher(brief.replace("\n", "\\n").replace("\u00a0", "<no-break space>"))
                                .replaceAll("?")
                        + '"';
    }

    /** Refuses a value that does not match the whole of the regex. */
    public static String matching(String key, String value, String regex, String complaint) {
        if (!value.matches(regex)) {
            throw new InvalidValueException(key, value, complaint);
        }
        return value;
    }

    /** Text that a bash variable can hold. */
    static String forScript(String key, String value) {
        if (value.isBlank()) {
            throw new InvalidValueException(key, value, "is empty: give it a value, or remove it");
        }
        if (value.indexOf('\0') >= 0) {
            throw new InvalidValueException(key, value, "holds a NUL character: remove it");
        }
        return value;
    }

    static void absolutePath(String key, String value) {
        if (!forScript(key, value).startsWith("/")) {
            throw new InvalidValueException(key, value, "is not an absolute path: start it with /");
        }
    }
}
