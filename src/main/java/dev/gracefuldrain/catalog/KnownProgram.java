package dev.gracefuldrain.catalog;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * One entry of the catalog.
 *
 * @param name one word, which the log and a probe show
 * @param runsAs the names that its command line can begin with, parted by spaces. A name has no folder and no leading
 *     {@code [} or {@code -}, and ends before its first digit, colon, dot or bracket: {@code /usr/bin/python3.11} is
 *     {@code python}. Only processes with one of these names are tried against the regex.
 * @param command a POSIX extended regex for the command line, with its arguments joined by spaces
 */
public record KnownProgram(String name, Role role, String runsAs, String command, Map<Trait, String> traits) {
    /** The value of a trait that a program has or lacks. */
    public static final String YES = "yes";

    public KnownProgram {
        traits = ImmutableMap.copyOf(traits);
    }

    static KnownProgram of(String name, Role role, String runsAs, String command) {
        return new KnownProgram(name, role, runsAs, command, Map.of());
    }

    /** Returns an entry for programs that are known by their names alone, whatever their arguments. */
    static KnownProgram named(String name, Role role, String runsAs) {
        return of(name, role, runsAs, "^");
    }

    KnownProgram with(Trait trait, String value) {
        return new KnownProgram(
                name,
                role,
                runsAs,
                command,
                ImmutableMap.<Trait, String>builder()
                        .putAll(traits)
                        .put(trait, value)
                        .buildOrThrow());
    }

    KnownProgram with(Trait trait) {
        return with(trait, YES);
    }
}
