package dev.gracefuldrain.bench;

import dev.gracefuldrain.shapes.HistoryTrial;
import dev.gracefuldrain.shapes.HistoryTrial.Course;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Plays seeded histories of deploys, restarts, reboots, quiets and kills, and prints the share that was refused. */
public final class HistoriesBench {
    private static final int HISTORIES = 510;
    private static final int ON_EACH_INSTANCE = 5;

    private final AtomicInteger kept = new AtomicInteger();
    private final AtomicInteger refused = new AtomicInteger();
    private final AtomicInteger failed = new AtomicInteger();

    private HistoriesBench() {}

    public static void main(String[] arguments) {
        Map<String, String> settings = System.getenv();
        Pattern filter = Pattern.compile(settings.getOrDefault("HISTORIES_FILTER", ""));
        int count = Integer.parseInt(settings.getOrDefault("HISTORIES_COUNT", "" + HISTORIES));
        List<HistoryTrial> trials = HistoryTrial.all(ON_EACH_INSTANCE)
                .limit((count + ON_EACH_INSTANCE - 1) / ON_EACH_INSTANCE)
                .filter(trial -> filter.matcher(trial.toString()).find())
                .toList();
        System.exit(new HistoriesBench().keepThePromise(trials) ? 0 : 1);
    }

    private boolean keepThePromise(List<HistoryTrial> trials) {
        ExecutorService threads =
                Executors.newFixedThreadPool(3 * Runtime.getRuntime().availableProcessors());
        CompletableFuture.allOf(trials.stream()
                        .map(trial -> CompletableFuture.runAsync(() -> run(trial), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        int played = kept.get() + failed.get();
        System.out.printf(
                "%n%d histories: %d failed, %d (%.0f%%) refused with nothing touched. %d more were not reached.%n",
                played,
                failed.get(),
                refused.get(),
                100.0 * refused.get() / Math.max(played, 1),
                trials.size() * ON_EACH_INSTANCE - played);
        return played > 0 && failed.get() == 0;
    }

    private void run(HistoryTrial trial) {
        try {
            trial.run((history, course) -> {
                kept.incrementAndGet();
                refused.addAndGet(course == Course.REFUSED ? 1 : 0);
                System.out.printf("%-9s %s %s%n", course, trial, history);
            });
        } catch (RuntimeException | AssertionError e) {
            failed.incrementAndGet();
            System.out.printf("%-9s %s%n%s%n", "FAILED", trial, e.getMessage());
        }
    }
}
