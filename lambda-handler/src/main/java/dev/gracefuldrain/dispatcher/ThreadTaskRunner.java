package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs tasks on threads that end with the call, since Lambda freezes whatever outlives it. */
final class ThreadTaskRunner implements TaskRunner {
    /** This many threads hide the calls' latency, and get most of a throttled API's calls when events want them too. */
    static final int THREADS = 48;

    @Override
    public int run(List<Runnable> tasks, Duration limit) {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            int unfinished = 0;
            for (Future<Object> task : pool.invokeAll(
                    tasks.stream().map(Executors::callable).toList(), limit.toMillis(), TimeUnit.MILLISECONDS)) {
                if (task.isCancelled()) {
                    unfinished++;
                } else {
                    task.get();
                }
            }
            return unfinished;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("The sweep was interrupted", e);
        } catch (ExecutionException e) {
            throw new IllegalStateException("A task of the sweep failed", e.getCause());
        } finally {
            pool.shutdownNow();
        }
    }
}
