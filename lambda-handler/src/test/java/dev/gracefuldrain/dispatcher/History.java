package dev.gracefuldrain.dispatcher;

import java.util.TreeMap;

/** A value with its past, for stale reads. */
final class History<T> {
    private final Timeline timeline;
    private final TreeMap<Long, T> values = new TreeMap<>();

    History(Timeline timeline, T initial) {
        this.timeline = timeline;
        values.put(Long.MIN_VALUE, initial);
    }

    void set(T value) {
        values.put(timeline.now(), value);
    }

    T get() {
        return values.lastEntry().getValue();
    }

    T asOf(long time) {
        return values.floorEntry(time).getValue();
    }
}
