package dev.gracefuldrain.bench;

import dev.gracefuldrain.shapes.ResumeTrial;
import dev.gracefuldrain.shapes.ResumeTrial.Course;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Quiets and resumes the shapes of {@link ShapesBench} and some containers, and kills the scripts on the way. */
public final class ResumeBench {
    /** The benchmark's shapes, with the containers among them. */
    private static final int TRIALS = 259;

    private static final String FAILED = "FAILED";

    private ResumeBench() {}

    public static void main(String[] arguments) {
        Map<String, String> settings = System.getenv();
        Pattern filter = Pattern.compile(settings.getOrDefault("SHAPES_FILTER", ""));
        ExecutorService threads =
                Executors.newFixedThreadPool(4 * Runtime.getRuntime().availableProcessors());
        List<CompletableFuture<String>> trials = ResumeTrial.all()
                .limit(Integer.parseInt(settings.getOrDefault("SHAPES_COUNT", "" + TRIALS)))
                .filter(trial -> filter.matcher(trial.toString()).find())
                .map(trial -> CompletableFuture.supplyAsync(() -> run(trial), threads))
                .toList();
        Map<String, Integer> counts = new TreeMap<>();
        trials.forEach(trial -> counts.merge(trial.join(), 1, Integer::sum));
        System.out.printf("%n%d trials: %s%n", trials.size(), counts);
        System.exit(counts.isEmpty() || counts.containsKey(FAILED) ? 1 : 0);
    }

    private static String run(ResumeTrial trial) {
        try {
            Course course = trial.run();
            String result = course == Course.REFUSED && trial.mustBeAccepted() ? FAILED : course.name();
            System.out.printf("%-21s %s%n", result, trial);
            return result;
        } catch (RuntimeException | AssertionError e) {
            System.out.printf("%-21s %s%n%s%n", FAILED, trial, e.getMessage());
            return FAILED;
        }
    }
}
