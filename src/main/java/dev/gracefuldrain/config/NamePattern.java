package dev.gracefuldrain.config;

import com.google.common.base.Splitter;
import com.google.re2j.Pattern;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A name in which {@code *} stands for any text. */
public final class NamePattern {
    private NamePattern() {}

    public static Predicate<String> of(String pattern) {
        Pattern regex = Pattern.compile(Splitter.on('*')
                .splitToStream(pattern)
                .map(Pattern::quote)
                .collect(Collectors.joining(".*", "(?s)", "")));
        return regex::matches;
    }
}
