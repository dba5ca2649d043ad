package dev.gracefuldrain.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobRecord;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.SqsdModel;
import dev.gracefuldrain.rehearsal.workload.SqsdModel.Quirk;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * Drains a Beanstalk worker in each possible order, under each reading of sqsd, and counts what became of its messages.
 * Prints the table of tools/README.md. Exits 1 unless the shipped order harms none, and alone does so.
 */
public final class SqsdOrders {
    /** Beanstalk's defaults, but for two limits that are cut from five minutes so that the run takes one. */
    private static final SqsdModel MODEL =
            SqsdModel.defaults().withTimeouts(Duration.ofSeconds(45), Duration.ofSeconds(44), Duration.ofSeconds(2));

    private static final Duration HEAD_START = Duration.ofSeconds(25);
    private static final Work OLDER_JOB = Work.lasting(Duration.ofSeconds(28));
    private static final Work NEWER_JOB = Work.lasting(Duration.ofSeconds(25));
    private static final int WAITING = 5;
    private static final Duration UNTIL_POWER_OFF = Duration.ofSeconds(5);
    private static final DrainSpec SPEC = DrainSpec.of(DrainStep.beanstalkWorker());

    private static final String PRELUDE = """
            sqsd=$(</var/run/aws-sqsd/default.pid) nginx=$(</run/nginx.pid)
            await() { while kill -0 "$1" 2>/dev/null; do sleep 0.5; done; }
            """;

    private enum Order {
        NGINX_ONLY("Quit nginx, leave sqsd", "kill -QUIT $nginx; await $nginx"),
        SQSD_FIRST("Stop sqsd, then quit nginx", "kill -INT $sqsd; await $sqsd; kill -QUIT $nginx; await $nginx"),
        TOGETHER("Stop sqsd and quit nginx together", "kill -INT $sqsd; kill -QUIT $nginx; await $nginx"),
        PAUSE(
                "Pause sqsd until the last job ends",
                "kill -STOP $sqsd; kill -QUIT $nginx; await $nginx; kill -CONT $sqsd; sleep 3.5; kill -INT $sqsd"),
        SHIPPED("**Pause sqsd, with turns (shipped)**", "");

        private final String label;
        private final String shell;

        Order(String label, String shell) {
            this.label = label;
            this.shell = shell;
        }

        Command command(Scene scene) {
            return this == SHIPPED ? scene.command(SPEC, Map.of()) : Command.shell(PRELUDE + shell);
        }
    }

    private record Reading(String label, Set<Quirk> quirks) {}

    private static final List<Reading> READINGS = List.of(
            new Reading("Likeliest", Set.of()),
            new Reading("Stop waits", Set.of(Quirk.STOP_WAITS_FOR_JOBS)),
            new Reading("Deletes at once", Set.of(Quirk.DELETES_AT_ONCE)),
            new Reading("Timeout first", Set.of(Quirk.TIMEOUT_BEATS_ANSWER)),
            new Reading(
                    "All three", Set.of(Quirk.STOP_WAITS_FOR_JOBS, Quirk.DELETES_AT_ONCE, Quirk.TIMEOUT_BEATS_ANSWER)));

    private record Counts(long finished, long runTwice, long deadLettered) {
        static Counts of(List<JobRecord> jobs) {
            return new Counts(
                    jobs.stream()
                            .filter(job -> job.state() == JobState.FINISHED || job.state() == JobState.UNACKNOWLEDGED)
                            .count(),
                    jobs.stream()
                            .filter(job -> job.runs() > 1 || job.state() == JobState.UNACKNOWLEDGED)
                            .count(),
                    jobs.stream()
                            .filter(job -> job.state() == JobState.DEAD_LETTERED)
                            .count());
        }

        boolean isHarmless() {
            return equals(new Counts(2, 0, 0));
        }

        String cell() {
            return finished + " / " + runTwice + " / " + deadLettered;
        }
    }

    private SqsdOrders() {}

    public static void main(String[] arguments) {
        ExecutorService threads = Executors.newCachedThreadPool();
        Map<Order, List<CompletableFuture<Counts>>> runs = new LinkedHashMap<>();
        for (Order order : Order.values()) {
            runs.put(
                    order,
                    READINGS.stream()
                            .map(reading -> start(order, reading, threads))
                            .toList());
        }

        System.out.println("Jobs finished / run twice / dead-lettered, of 2 running and " + WAITING + " waiting\n");
        System.out.println(row("Order", READINGS.stream().map(Reading::label)));
        System.out.println("|---".repeat(READINGS.size() + 1) + "|");
        runs.forEach((order, cells) -> System.out.println(
                row(order.label, cells.stream().map(cell -> cell.join().cell()))));

        List<Order> harmless = runs.keySet().stream()
                .filter(order ->
                        runs.get(order).stream().allMatch(cell -> cell.join().isHarmless()))
                .toList();
        boolean met = harmless.equals(List.of(Order.SHIPPED));
        System.out.println(
                "\nHarmless under every reading: " + harmless + (met ? "" : ". MISSED: that should be SHIPPED alone"));
        System.exit(met ? 0 : 1);
    }

    /** Instances boot one after another, which spreads the load, and then wait side by side. */
    private static CompletableFuture<Counts> start(Order order, Reading reading, ExecutorService threads) {
        Scene scene = Scene.start();
        Workload worker = Workloads.start(
                        scene.machine, SPEC.steps(), Supervision.BARE, MODEL.withQuirks(reading.quirks()))
                .get(0);
        return CompletableFuture.supplyAsync(
                () -> {
                    try (scene) {
                        return drain(order, scene, worker);
                    }
                },
                threads);
    }

    private static Counts drain(Order order, Scene scene, Workload worker) {
        List<Job> jobs = new ArrayList<>(List.of(worker.start(OLDER_JOB)));
        Uninterruptibles.sleepUninterruptibly(HEAD_START);
        jobs.add(worker.start(NEWER_JOB));

        scene.scaleIn();
        RunningCommand drain = scene.machine.start(order.command(scene));
        Await.until("nginx to stop listening", worker::isQuiet);
        Stream.generate(() -> worker.offer(Work.untilTold())).limit(WAITING).forEach(jobs::add);
        drain.await().orThrow();
        if (order != Order.SHIPPED) {
            // Without sqsd, nginx exits ahead of the application. Only the order is on trial, so these wait for it too.
            Await.until("the jobs to end", () -> jobs.stream().noneMatch(job -> job.state() == JobState.RUNNING));
        }
        Uninterruptibles.sleepUninterruptibly(UNTIL_POWER_OFF);
        scene.machine.kill();
        return Counts.of(jobs.stream().map(Job::record).toList());
    }

    private static String row(String first, Stream<String> cells) {
        return cells.collect(joining(" | ", "| " + first + " | ", " |"));
    }
}
