package dev.gracefuldrain.operations;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Does the same reads for many things, a few at a time. */
public record Parallel(Progress progress) {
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
                                    progress.advanced(what, done.incrementAndGet(), items.size());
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
}
