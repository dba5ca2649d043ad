package dev.gracefuldrain.operations;

import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Does the same reads for many things, a few at a time.
 *
 * @param progress gets a line for each tenth of a long piece of work, one call at a time
 */
public record Parallel(Consumer<String> progress) {
    /** A short run needs no progress. */
    private static final int WORTH_PROGRESS = 20;

    /** AWS would throttle more calls at once. */
    private static final int AT_ONCE = 8;

    /** The results, in the items' order. */
    public <T, R> List<R> map(String what, List<T> items, Function<T, R> work) {
        ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
        AtomicInteger done = new AtomicInteger();
        try {
            List<CompletableFuture<R>> results = items.stream()
                    .map(item -> CompletableFuture.supplyAsync(
                            () -> {
                                R result = work.apply(item);
                                synchronized (done) {
                                    advanced(what, done.incrementAndGet(), items.size());
                                }
                                return result;
                            },
                            pool))
                    .toList();
            return results.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            pool.shutdownNow();
        }
    }

    /** The results joined into one list, in the items' order. */
    public <T, R> List<R> flatMap(String what, List<T> items, Function<T, List<R>> work) {
        return map(what, items, work).stream().flatMap(List::stream).toList();
    }

    /** Each item with its result, in the items' order. */
    public <T, R> Map<T, R> byItem(String what, List<T> items, Function<T, R> work) {
        return ImmutableMap.<T, R>builder()
                .putAll(map(what, items, item -> Map.entry(item, work.apply(item))))
                .buildKeepingLast();
    }

    private void advanced(String what, int done, int total) {
        if (total >= WORTH_PROGRESS && done * 10 / total != (done - 1) * 10 / total) {
            progress.accept(done + " of " + total + " " + what);
        }
    }
}
