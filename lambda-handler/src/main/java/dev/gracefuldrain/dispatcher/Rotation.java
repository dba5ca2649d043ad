package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Orders a sweep's work so that sweeps which run out of time do not leave out the same items. */
final class Rotation {
    /** Turning by the golden ratio of a circle covers it more evenly than chance would. */
    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private Rotation() {}

    /** Each item has a fixed place on a circle, and each minute starts at another point of it. */
    static <T> List<T> of(Collection<T> items, Function<T, String> name, Instant now) {
        long turn = now.getEpochSecond() / 60 * GOLDEN;
        return items.stream()
                .sorted(Comparator.comparingLong(item -> name.apply(item).hashCode() * GOLDEN + turn))
                .toList();
    }
}
