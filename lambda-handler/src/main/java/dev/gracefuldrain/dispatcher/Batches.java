package dev.gracefuldrain.dispatcher;

import java.util.List;
import java.util.stream.IntStream;

/** Cuts a list to the size that one call takes. */
final class Batches {
    private Batches() {}

    static <T> List<List<T>> of(List<T> items, int size) {
        return IntStream.iterate(0, from -> from < items.size(), from -> from + size)
                .mapToObj(from -> items.subList(from, Math.min(from + size, items.size())))
                .toList();
    }
}
