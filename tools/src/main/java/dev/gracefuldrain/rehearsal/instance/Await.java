package dev.gracefuldrain.rehearsal.instance;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for what another process does. */
public final class Await {
    /** Only a fault takes this long, even on a loaded machine. */
    public static final Duration PATIENCE = Duration.ofSeconds(90);

    private static final long LONGEST_PAUSE_MILLIS = 50;

    private Await() {}

    /** Returns once the condition holds. The description reads on from "waiting for". */
    public static void until(String what, BooleanSupplier condition) {
        until(() -> what, PATIENCE, condition);
    }

    public static void until(Supplier<String> what, Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (long pause = 1; !condition.getAsBoolean(); pause = Math.min(pause + 2, LONGEST_PAUSE_MILLIS)) {
            if (System.nanoTime() - start > limit.toNanos()) {
                throw new IllegalStateException("gave up after " + limit.toSeconds() + " s waiting for " + what.get());
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new CancellationException("interrupted while waiting for " + what.get());
            }
        }
    }
}
