package dev.gracefuldrain.bench;

import dev.gracefuldrain.workloads.AutoDrain;
import dev.gracefuldrain.workloads.SetUp;
import dev.gracefuldrain.workloads.SetUps;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Drains each real program under {@code auto}, with a job that outlasts its usual stop timeout, and then with none. */
public final class WorkloadsBench {
    private static final Duration MARGIN = Duration.ofSeconds(10);

    /** They mostly wait, but too many that start together would starve each other. */
    private static final int AT_ONCE = 10;

    private record Row(String text, boolean passed) {}

    private WorkloadsBench() {}

    public static void main(String[] args) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        List<CompletableFuture<Row>> rows = SetUps.ALL.stream()
                .map(setUp -> CompletableFuture.supplyAsync(() -> row(setUp), threads))
                .toList();
        System.out.println(
                "| Set-up | Usual stop timeout | Job after the drain began | The job | Outcome | Outcome when idle |");
        System.out.println("|---|---|---|---|---|---|");
        rows.forEach(row -> System.out.println(row.join().text()));
        System.exit(rows.stream().allMatch(row -> row.join().passed()) ? 0 : 1);
    }

    private static Row row(SetUp setUp) {
        Duration length = setUp.usualStopTimeout().plus(MARGIN);
        String start = "| %s | %d s | %d s | "
                .formatted(setUp, setUp.usualStopTimeout().toSeconds(), length.toSeconds());
        try {
            AutoDrain drain = AutoDrain.of(setUp, length);
            String idle = AutoDrain.ofIdle(setUp).outcome();
            String job = drain.faults().isEmpty() ? "finished" : String.join("; ", drain.faults());
            return new Row(
                    start + job + " | `" + drain.outcome() + "` | `" + idle + "` |",
                    drain.faults().isEmpty() && drain.outcome().equals("drained") && idle.equals("drained"));
        } catch (RuntimeException | AssertionError e) {
            return new Row(
                    start + "not judged: " + String.valueOf(e.getMessage()).replace('\n', ' ') + " | | |", false);
        }
    }
}
