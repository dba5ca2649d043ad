package dev.gracefuldrain.config;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The fix for a word that is not one of those allowed. */
public final class Suggestion {
    private static final int MOST_LISTED = 20;

    private Suggestion() {}

    public static String forWord(String word, Collection<String> allowed) {
        return nearest(word, allowed)
                .map(near -> "did you mean " + near + "?")
                .orElseGet(() -> "use one of "
                        + String.join(", ", allowed.stream().limit(MOST_LISTED).toList())
                        + (allowed.size() > MOST_LISTED ? ", ..." : ""));
    }

    /** Ignores the ways in which one word is commonly respelt: case, hyphens and underscores. */
    static String fold(String word) {
        return Ascii.toLowerCase(word).replaceAll("[-_ ]", "");
    }

    private static Optional<String> nearest(String word, Collection<String> allowed) {
        String typed = fold(Ascii.truncate(word, 200, ""));
        LevenshteinDistance distance = new LevenshteinDistance(Math.max(2, typed.length() / 3));
        return allowed.stream()
                .filter(candidate -> distance.apply(typed, fold(candidate)) >= 0)
                .min(Comparator.comparing(candidate -> distance.apply(typed, fold(candidate))));
    }
}
