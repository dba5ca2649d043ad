package dev.gracefuldrain.operations;

import com.google.common.base.Suppliers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes each read once, however many environments and threads ask for it. */
public final class Once<K, V> {
    private final Map<K, Supplier<V>> results = new ConcurrentHashMap<>();
    private final Function<K, V> read;

    public Once(Function<K, V> read) {
        this.read = read;
    }

    public V get(K key) {
        // The read runs outside the map's lock, so that a slow one blocks no other key.
        return results.computeIfAbsent(key, absent -> Suppliers.memoize(() -> read.apply(absent)))
                .get();
    }
}
