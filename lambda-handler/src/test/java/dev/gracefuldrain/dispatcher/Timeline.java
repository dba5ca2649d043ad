package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * A virtual clock, in milliseconds. Blocking code runs on fibers: threads of which exactly one runs at a time, in the
 * order of their wake-up times. So invocations interleave at every call, and a seed always gives the same run.
 */
final class Timeline implements InstantSource {
    static final long SECOND = 1000;
    static final long MINUTE = 60 * SECOND;
    static final long NEVER = Long.MAX_VALUE / 4;

    private static final Instant ORIGIN = Instant.parse("2026-12-01T00:00:00Z");
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "fiber");
        thread.setDaemon(true);
        return thread;
    });

    /** An action, a fiber to wake, or both for a fiber that has yet to start. */
    private record Entry(long time, long order, Runnable action, Semaphore fiber) {}

    private final Queue<Entry> queue =
            new PriorityQueue<>(Comparator.comparingLong(Entry::time).thenComparingLong(Entry::order));
    private Semaphore current = new Semaphore(0);
    private long now;
    private long order;
    private Throwable failure;

    static Instant instant(long time) {
        return ORIGIN.plusMillis(time);
    }

    static long time(Instant instant) {
        return Duration.between(ORIGIN, instant).toMillis();
    }

    @Override
    public Instant instant() {
        return instant(now);
    }

    long now() {
        return now;
    }

    void at(long time, Runnable action) {
        if (time < NEVER) {
            queue.add(new Entry(Math.max(time, now), order++, action, null));
        }
    }

    void after(long delay, Runnable action) {
        at(now + delay, action);
    }

    /** Starts code that may call {@link #sleep}. */
    void fork(Runnable body) {
        queue.add(new Entry(now, order++, body, new Semaphore(0)));
    }

    /** Runs the bodies side by side, and returns when the last has ended. */
    void forkAndJoin(List<Runnable> bodies) {
        Semaphore parent = current;
        AtomicInteger left = new AtomicInteger(bodies.size());
        for (Runnable body : bodies.subList(1, bodies.size())) {
            fork(() -> {
                guarded(body);
                if (left.decrementAndGet() == 0) {
                    queue.add(new Entry(now, order++, null, parent));
                }
            });
        }
        guarded(bodies.get(0));
        if (left.decrementAndGet() > 0) {
            runUntilAFiberIsDue(parent);
        }
    }

    void sleep(long delay) {
        queue.add(new Entry(now + delay, order++, null, current));
        runUntilAFiberIsDue(current);
    }

    /** For the test's own thread: lets the time pass, and throws what went wrong meanwhile. */
    void advance(long delay) {
        sleep(delay);
        throwFailure();
    }

    /** Like {@link #advance}, until a condition that is tried each minute holds. */
    void advanceUntil(BooleanSupplier condition) {
        wakeWhen(condition, current);
        runUntilAFiberIsDue(current);
        throwFailure();
    }

    private void wakeWhen(BooleanSupplier condition, Semaphore fiber) {
        if (failure != null || condition.getAsBoolean()) {
            queue.add(new Entry(now, order++, null, fiber));
        } else {
            after(MINUTE, () -> wakeWhen(condition, fiber));
        }
    }

    private void throwFailure() {
        if (failure != null) {
            throw new IllegalStateException("The model failed", failure);
        }
    }

    /** A switch of threads is the main cost of a run, so a thread whose fiber has ended starts the next one itself. */
    private void runUntilAFiberIsDue(Semaphore self) {
        while (true) {
            Entry next = queue.remove();
            now = next.time();
            if (next.fiber() != null) {
                current = next.fiber();
            }
            if (next.fiber() == null || (self == null && next.action() != null)) {
                guarded(next.action());
                continue;
            }
            if (next.action() == null) {
                next.fiber().release();
            } else {
                THREADS.execute(() -> {
                    guarded(next.action());
                    runUntilAFiberIsDue(null);
                });
            }
            if (self != null) {
                self.acquireUninterruptibly();
            }
            return;
        }
    }

    private void guarded(Runnable code) {
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            failure = failure == null ? e : failure;
        }
    }
}
