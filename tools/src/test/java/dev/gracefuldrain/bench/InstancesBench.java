package dev.gracefuldrain.bench;

import dev.gracefuldrain.instances.InstanceTrial;
import dev.gracefuldrain.instances.TypicalInstance;
import dev.gracefuldrain.instances.TypicalInstances;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** Drains each typical instance with the default config, once busy and once idle. */
public final class InstancesBench {
    /** A drain mostly waits, so several share a core. */
    private static final int SIDE_BY_SIDE = 3 * Runtime.getRuntime().availableProcessors();

    private static final Path LOGS = Path.of("tools/target/instances");
    private static final String ROW = "%-56s %-14s %s%n";

    private record Run(String name, TypicalInstance instance, CompletableFuture<InstanceTrial> trial) {}

    private InstancesBench() {}

    public static void main(String[] arguments) {
        Pattern filter = Pattern.compile(System.getenv().getOrDefault("INSTANCES_FILTER", ""));
        List<Run> runs = start(filter);
        if (runs.isEmpty()) {
            System.err.println(
                    "error: no run has \"" + filter + "\" in its name, which reads like: ec2: a poller alone, busy");
            System.exit(2);
        }

        System.out.printf(ROW, "instance", "outcome", "verdict");
        List<InstanceTrial> trials = new ArrayList<>();
        for (Run run : runs) {
            try {
                trials.add(print(run.name(), run.trial().join()));
            } catch (CompletionException e) {
                System.out.println(run.name() + " COULD NOT RUN: " + e.getCause());
            }
        }

        long passed = trials.stream().filter(trial -> trial.faults().isEmpty()).count();
        long unverified = trials.stream()
                .filter(trial -> trial.outcome().equals("unverified"))
                .count();
        System.out.printf("%n%d of %d drains passed. Their logs are in %s%n", passed, runs.size(), LOGS);
        System.out.printf(
                Locale.ROOT, "Unverified: %d, which is %.0f%%%n", unverified, 100.0 * unverified / runs.size());
        runs.stream()
                .map(Run::instance)
                .distinct()
                .forEach(instance -> instance.whyUnseen()
                        .ifPresent(
                                why -> System.out.printf("Cannot be judged from outside: %s (%s)%n", instance, why)));
        System.exit(passed == runs.size() ? 0 : 1);
    }

    private static List<Run> start(Pattern filter) {
        ExecutorService threads = Executors.newFixedThreadPool(SIDE_BY_SIDE);
        List<Run> runs = new ArrayList<>();
        for (TypicalInstance instance : TypicalInstances.ALL) {
            for (boolean busy : List.of(true, false)) {
                String name = instance + (busy ? ", busy" : ", idle");
                if (filter.matcher(name).find()) {
                    runs.add(new Run(
                            name,
                            instance,
                            CompletableFuture.supplyAsync(
                                    () -> busy ? InstanceTrial.busy(instance) : InstanceTrial.idle(instance),
                                    threads)));
                }
            }
        }
        return runs;
    }

    private static InstanceTrial print(String name, InstanceTrial trial) {
        TextFiles.write(
                LOGS.resolve(name.replaceAll("\\W+", "_") + ".log"),
                trial.log() + "lost: " + trial.lost() + "\nfaults: " + trial.faults() + "\n");
        String verdict = trial.lost().isEmpty() ? "ok" : "ok, but lost " + trial.lost();
        System.out.printf(
                ROW,
                name,
                trial.outcome(),
                trial.faults().isEmpty() ? verdict : "FAILED: " + String.join("; ", trial.faults()));
        return trial;
    }
}
