package dev.gracefuldrain.bench;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.math.Quantiles;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.shapes.Shape;
import dev.gracefuldrain.shapes.Trial;
import dev.gracefuldrain.shapes.Trial.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Drains the matrix of launchers, supervisors, workers and steps, and prints each cell beside a plain stop. */
public final class ShapesBench {
    /** A cell mostly waits, so several share a core. */
    private static final int SIDE_BY_SIDE = 4 * Runtime.getRuntime().availableProcessors();

    /** The script may watch 3 s for a restart, and the cells slow each other down. */
    private static final Duration PROMPT = Duration.ofSeconds(6);

    private static final Path LOGS = Path.of("tools/target/shapes");
    private static final String ROW = "%-60s %-10s %-13s %-6s %s%n";

    private ShapesBench() {}

    public static void main(String[] arguments) {
        Map<String, String> settings = System.getenv();
        Pattern filter = Pattern.compile(settings.getOrDefault("SHAPES_FILTER", ""));
        int count = Integer.parseInt(settings.getOrDefault("SHAPES_COUNT", "" + Shape.IN_THE_BENCHMARK));
        ExecutorService threads = Executors.newFixedThreadPool(SIDE_BY_SIDE);
        List<Map.Entry<Shape, CompletableFuture<Trial>>> cells = Shape.all()
                .filter(shape -> filter.matcher(shape.toString()).find())
                .limit(count)
                .map(shape -> Map.entry(shape, CompletableFuture.supplyAsync(() -> Trial.of(shape), threads)))
                .toList();
        if (cells.isEmpty()) {
            System.err.println(
                    "error: no cell has \"" + filter + "\" in its name, which reads like: npm pm2 pool unit busy");
            System.exit(2);
        }

        System.out.printf(ROW, "launcher supervisor worker step load", "plain stop", "our outcome", "lag", "verdict");
        List<Trial> trials = new ArrayList<>();
        for (Map.Entry<Shape, CompletableFuture<Trial>> cell : cells) {
            try {
                trials.add(print(cell.getValue().join()));
            } catch (CompletionException e) {
                System.out.println(cell.getKey() + " COULD NOT RUN: " + e.getCause());
            }
        }
        System.exit(summarise(trials, cells.size()) ? 0 : 1);
    }

    private static Trial print(Trial trial) {
        Verdict verdict = trial.verdict();
        Path log = LOGS.resolve(trial.shape().toString().replace(' ', '_') + ".log");
        TextFiles.write(log, trial.log() + "lost: " + trial.lost() + "\nwrong signals: " + trial.wrongSignals() + "\n");
        System.out.printf(
                ROW,
                trial.shape(),
                trial.plainStop(),
                trial.outcome(),
                verdict == Verdict.DRAINED ? String.format(Locale.ROOT, "%.1f s", seconds(trial.lag())) : "",
                verdict.passes ? verdict.word() : "FAILED: " + verdict.word());
        return trial;
    }

    private static boolean summarise(List<Trial> trials, int cells) {
        System.out.printf("%n%d of %d cells ran. Their logs are in %s%n", trials.size(), cells, LOGS);
        for (Verdict verdict : Verdict.values()) {
            System.out.printf("%5d %-17s %s%n", having(trials, verdict).size(), verdict.word(), verdict.meaning);
        }
        having(trials, Verdict.CANNOT_TELL).stream()
                .collect(groupingBy(
                        trial -> (trial.shape().isBusy() ? "finished its job" : "was idle") + ", and the script chose "
                                + trial.outcome(),
                        TreeMap::new,
                        counting()))
                .forEach((choice, times) -> System.out.printf("Cannot tell, %d times: the worker %s%n", times, choice));

        List<Trial> busy =
                trials.stream().filter(trial -> trial.shape().isBusy()).toList();
        System.out.printf(
                "Of %d jobs in flight, a plain stop finished %d, and the drain %d%n",
                busy.size(),
                busy.stream().filter(Trial::plainStopFinishes).count(),
                busy.stream().filter(trial -> !trial.lost().contains("job")).count());
        double[] lags = having(trials, Verdict.DRAINED).stream()
                .mapToDouble(trial -> seconds(trial.lag()))
                .sorted()
                .toArray();
        double worst = lags.length == 0 ? 0 : lags[lags.length - 1];
        if (lags.length > 0) {
            System.out.printf(
                    Locale.ROOT,
                    "Release after the last work: median %.1f s, worst %.1f s (target %d)%n",
                    Quantiles.median().compute(lags),
                    worst,
                    PROMPT.toSeconds());
        }
        return trials.size() == cells
                && worst <= seconds(PROMPT)
                && trials.stream().allMatch(trial -> trial.verdict().passes);
    }

    private static List<Trial> having(List<Trial> trials, Verdict verdict) {
        return trials.stream().filter(trial -> trial.verdict() == verdict).toList();
    }

    private static double seconds(Duration duration) {
        return duration.toMillis() / 1e3;
    }
}
