package dev.gracefuldrain.bench;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.shapes.Application;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Drains on an instance with 1,000 other processes, 40 workers that each run under a shell, and many sockets. */
final class BusyHost {
    static final int RUNS = 3;
    static final int SOCKETS = 30_000;

    private static final int PROCESSES = 1_000;
    private static final int WORKERS = 40;
    private static final int SOCKETS_PER_HOLDER = 1_000;

    /** The script notes its own CPU as it sends TERM. From outside, it could be read only after it had gone on. */
    private static final String NOTE_CPU = """
            import os, resource, signal
            kill = os.kill
            def noting(pid, number):
                if number == signal.SIGTERM:
                    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
                    with open("/run/cpu-seconds", "a") as file:
                        print(sum(each.ru_utime + each.ru_stime for each in used), file=file)
                kill(pid, number)
            os.kill = noting
            """;

    /**
     * What a drain of the workers cost.
     *
     * @param cpuSeconds of the script and its children, until a worker had its signal
     * @param lagSeconds from the end of the last job to the release
     */
    record Figures(double cpuSeconds, double lagSeconds) {}

    private BusyHost() {}

    /** The worst of each figure. */
    static Figures drainWorkers(DrainSpec spec) {
        List<Figures> runs = IntStream.range(0, RUNS)
                .mapToObj(run -> drainWorkersOnce(spec, run))
                .toList();
        return new Figures(
                runs.stream().mapToDouble(Figures::cpuSeconds).max().orElseThrow(),
                runs.stream().mapToDouble(Figures::lagSeconds).max().orElseThrow());
    }

    /** The most seconds from the end of a request to the release. */
    static double drainPort(int sockets) {
        return IntStream.range(0, RUNS)
                .mapToDouble(run -> drainPortOnce(sockets, run))
                .max()
                .orElseThrow();
    }

    private static Figures drainWorkersOnce(DrainSpec spec, int run) {
        try (Scene scene = ScriptBench.startScene()) {
            Application app = crowd(scene, SOCKETS);
            app.records.start("job");
            Command script = scene.withPrelude(scene.command(spec, Map.of()), NOTE_CPU);
            scene.scaleIn();
            Drain drain = new Drain(scene.machine.start(script));

            letWorkGoOn(drain, run);
            app.records.finish("job");
            drain.endsWith(0, "drained");
            return new Figures(
                    Double.parseDouble(app.run("head -n 1 /run/cpu-seconds")),
                    ScriptBench.secondsToCompletion(
                            app.records.finishedAt("job").orElseThrow(), scene));
        }
    }

    private static double drainPortOnce(int sockets, int run) {
        try (Scene scene = ScriptBench.startScene()) {
            DrainSpec spec = DrainSpec.of(DrainStep.port(8000));
            Job request = scene.workloads(spec).get(0).start(Work.untilTold());
            crowd(scene, sockets);
            Drain drain = scene.drain(spec.withIgnore(List.of("^celery$")));

            letWorkGoOn(drain, run);
            request.finish();
            drain.endsWith(0, "drained");
            return ScriptBench.secondsToCompletion(
                    request.await(JobState.FINISHED).endedAt().orElseThrow(), scene);
        }
    }

    /** Each run ends its work at another point between two of the script's checks. */
    private static void letWorkGoOn(Drain drain, int run) {
        drain.awaitOutput("waiting for");
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5_000 + 2_300L * run));
    }

    private static Application crowd(Scene scene, int sockets) {
        Application app = new Application(scene.machine);
        int holders = sockets / SOCKETS_PER_HOLDER;
        startMany(app, PROCESSES, "sleep 1h");
        startMany(app, holders, app.python("hold-sockets.py"));
        // The workers have Celery's command line, so that auto finds them too.
        app.run("echo 'import runpy, sys; sys.argv[1] = \"plain\"; runpy.run_path(\"job-worker.py\")' >celery");
        startMany(app, WORKERS, "sh -c '" + app.python("celery worker") + "; true'");
        app.records.awaitPids("holders", holders);
        app.records.awaitPids("workers", WORKERS);
        return app;
    }

    private static void startMany(Application app, int count, String line) {
        app.run("for _ in $(seq " + count + "); do " + line + " >/dev/null 2>&1 & done");
    }
}
