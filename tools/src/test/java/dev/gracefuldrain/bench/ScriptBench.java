package dev.gracefuldrain.bench;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.FormatMethod;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The drain script beside the plain one (a 5 s poll with the AWS CLI), on instances that run many other processes. */
public final class ScriptBench {
    private static final int BYSTANDERS = 300;
    private static final int RUNS = Integer.getInteger("drain.runs", 21);

    /** With any, each instance has systemd, and this many running units that are the system's. */
    private static final int UNITS = Integer.getInteger("drain.units", 0);

    private static final String START_UNITS = """
            cd /etc/systemd/system || exit
            for number in $(seq "$1"); do
              printf '[Service]\\nExecStart=/bin/sleep 1h\\n' >"systemd-bench-$number.service"
            done
            systemctl start systemd-bench-*.service
            """;

    /** Long enough for at least one heartbeat after the guard's, at the default timeout. */
    private static final Duration WAIT = Duration.ofSeconds(155);

    private static final DrainSpec NGINX = DrainSpec.of(DrainStep.nginx());
    private static final DrainSpec AUTO = DrainSpec.of(DrainStep.auto());
    private static final List<DrainSpec> WAITING = List.of(
            NGINX,
            AUTO,
            DrainSpec.of(DrainStep.sidekiq()),
            DrainSpec.of(DrainStep.port(8000)),
            DrainSpec.of(DrainStep.beanstalkWorker()),
            DrainSpec.of(
                    DrainStep.nginx(),
                    DrainStep.port(8000),
                    DrainStep.processMatching("app-server"),
                    DrainStep.sidekiq()));

    private static final String SIGNED_CALL = """
            start=$EPOCHREALTIME
            curl --silent --fail --output /dev/null --aws-sigv4 "aws:amz:$AWS_SSM_REGION_NAME:autoscaling" \\
              --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" --header "X-Amz-Security-Token: $AWS_SESSION_TOKEN" \\
              --data "Action=RecordLifecycleActionHeartbeat&Version=2011-01-01&InstanceId=$AWS_SSM_INSTANCE_ID" \\
              --data "AutoScalingGroupName=$1" --data-urlencode "LifecycleHookName=$2" "$AWS_ENDPOINT_URL" || exit
            echo $((${EPOCHREALTIME/./} - ${start/./}))
            """;

    private enum Script {
        OURS,
        PLAIN
    }

    private boolean missed;

    private ScriptBench() {}

    public static void main(String[] arguments) {
        List.of("aws", "pgrep").forEach(Programs::require);
        System.out.printf(
                "Drain script: medians of %d runs, with %d other processes and %d units on the instance%n",
                RUNS, BYSTANDERS, UNITS);
        ScriptBench bench = new ScriptBench();
        for (String part : arguments.length > 0 ? List.of(arguments) : List.of("release", "idle", "waiting", "busy")) {
            switch (part) {
                case "release" -> bench.release();
                case "idle" -> bench.idle();
                case "waiting" -> bench.waiting();
                case "busy" -> bench.busyHost();
                default -> throw new IllegalArgumentException(part + " is not one of release, idle, waiting and busy");
            }
        }
        System.exit(bench.missed ? 1 : 0);
    }

    private void release() {
        double[] seconds = mediansInTurn(
                run -> secondsToRelease(Script.OURS, NGINX, run),
                run -> secondsToRelease(Script.OURS, AUTO, run),
                run -> secondsToRelease(Script.PLAIN, NGINX, run),
                run -> secondsForOneCall());
        double plain = seconds[2];
        double floor = seconds[3];
        for (DrainSpec spec : List.of(NGINX, AUTO)) {
            double ours = seconds[spec.equals(NGINX) ? 0 : 1];
            show(
                    plain / ours >= 40 && ours / floor <= 2,
                    "work finished to completion, %s: %.3f s, plain %.2f s: %.0fx shorter (target 40x); %.1fx one signed call of %.3f s (target 2x)",
                    typesOf(spec),
                    ours,
                    plain,
                    plain / ours,
                    ours / floor,
                    floor);
        }
    }

    private void idle() {
        double[] seconds = mediansInTurn(
                run -> secondsToReleaseWhenIdle(Script.OURS, NGINX),
                run -> secondsToReleaseWhenIdle(Script.OURS, AUTO),
                run -> secondsToReleaseWhenIdle(Script.PLAIN, NGINX));
        double plain = seconds[2];
        for (DrainSpec spec : List.of(NGINX, AUTO)) {
            double ours = seconds[spec.equals(NGINX) ? 0 : 1];
            show(
                    plain / ours >= 2.5,
                    "idle instance, start to completion, %s: %.3f s, plain %.2f s: %.1fx sooner (target 2.5x)",
                    typesOf(spec),
                    ours,
                    plain,
                    plain / ours);
        }
    }

    private void busyHost() {
        for (DrainSpec spec : List.of(DrainSpec.of(DrainStep.processMatching("celery worker")), AUTO)) {
            BusyHost.Figures workers = BusyHost.drainWorkers(spec);
            show(
                    workers.cpuSeconds() < 0.4 && workers.lagSeconds() < 2,
                    "busy host, %s, worst of %d runs: %.2f s of CPU before the first signal (target 0.4), release after %.2f s (2)",
                    typesOf(spec),
                    BusyHost.RUNS,
                    workers.cpuSeconds(),
                    workers.lagSeconds());
        }
        portBeside(3_000, 1);
        portBeside(BusyHost.SOCKETS, 2);
    }

    private static List<String> typesOf(DrainSpec spec) {
        return spec.steps().stream().map(DrainStep::type).toList();
    }

    private void portBeside(int sockets, int target) {
        double lag = BusyHost.drainPort(sockets);
        show(
                lag < target,
                "port step beside %,d sockets, worst of %d runs: release after %.2f s (target %d)",
                sockets,
                BusyHost.RUNS,
                lag,
                target);
    }

    /** The runs end their work at even steps through the plain script's cycle. */
    private static double secondsToRelease(Script script, DrainSpec spec, int run) {
        try (Scene scene = crowdedScene()) {
            Workload nginx = scene.workloads(NGINX).get(0);
            Job job = nginx.start(Work.untilTold());
            RunningCommand command = scene.machine.start(command(script, scene, spec, nginx));
            Await.until("a heartbeat", () -> !scene.calls(Scene.HEARTBEAT).isEmpty() || !command.isAlive());
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250 + 5_500L * run / RUNS));
            job.finish();
            command.await().orThrow();
            job.await(JobState.FINISHED);
            return secondsToCompletion(job.record().endedAt().orElseThrow(), scene);
        }
    }

    private static double secondsToReleaseWhenIdle(Script script, DrainSpec spec) {
        try (Scene scene = crowdedScene()) {
            Command command =
                    command(script, scene, spec, scene.workloads(NGINX).get(0));
            Path started = scene.machine.folder().resolve("started");
            scene.machine
                    .run(command.under(
                            Command.shell("echo \"$EPOCHREALTIME\" >\"$1\"; shift; exec \"$@\"", started.toString())))
                    .orThrow();
            long micros = Long.parseLong(TextFiles.read(started).strip().replace(".", ""));
            return secondsToCompletion(Instant.EPOCH.plusNanos(micros * 1000), scene);
        }
    }

    private static double secondsForOneCall() {
        try (Scene scene = crowdedScene()) {
            return median(run -> signedCall(scene));
        }
    }

    private static double signedCall(Scene scene) {
        Command call = Command.shell(SIGNED_CALL, scene.group.name(), Scene.HOOK)
                .with(scene.environment)
                .with(scene.instance.metadata().credentials().environment());
        return Long.parseLong(scene.machine.run(call).orThrow().strip()) / 1e6;
    }

    private record Waiter(Script script, DrainSpec spec, Scene scene, RunningCommand command, Instant since) {
        static Waiter start(Script script, DrainSpec spec) {
            Scene scene = crowdedScene();
            Workloads workloads =
                    scene.workloads(spec.equals(AUTO) ? DrainSpec.of(DrainStep.nginx(), DrainStep.sidekiq()) : spec);
            workloads.all().forEach(workload -> workload.start(Work.untilTold()));
            Instant since = Instant.now();
            return new Waiter(
                    script,
                    spec,
                    scene,
                    scene.machine.start(ScriptBench.command(script, scene, spec, workloads.get(0))),
                    since);
        }

        ScriptFootprint footprint() {
            return ScriptFootprint.of(scene.machine, command);
        }
    }

    private void waiting() {
        List<Waiter> waiters = new ArrayList<>(List.of(Waiter.start(Script.PLAIN, NGINX)));
        WAITING.forEach(spec -> waiters.add(Waiter.start(Script.OURS, spec)));
        Uninterruptibles.sleepUninterruptibly(WAIT);
        for (Waiter waiter : waiters) {
            try (Scene scene = waiter.scene()) {
                double seconds = Duration.between(waiter.since(), Instant.now()).toMillis() / 1e3;
                ScriptFootprint footprint = waiter.footprint();
                double calls = scene.calls(Scene.HEARTBEAT).size() * 60 / seconds;
                double cpu = 100 * footprint.cpuSeconds() / seconds;
                if (waiter.script() == Script.PLAIN) {
                    System.out.printf(
                            Locale.ROOT, "       waiting, plain: %.1f calls a minute, %.1f%% of a core%n", calls, cpu);
                } else {
                    show(
                            calls <= 1.5 && cpu < 1 && footprint.residentMib() < 32,
                            "waiting, %s: %.1f calls a minute (target 1.5), %.2f%% of a core (1%%), %.1f MiB resident (32)",
                            typesOf(waiter.spec()),
                            calls,
                            cpu,
                            footprint.residentMib());
                }
            }
        }
        double ours = memoryDuringACall(Script.OURS);
        show(
                ours < 32,
                "during a heartbeat: %.1f MiB with shared pages divided (target 32), plain %.1f MiB",
                ours,
                memoryDuringACall(Script.PLAIN));
    }

    /** Heartbeats fail and then hang, so that one from the waiting script is soon there to be measured. */
    private static double memoryDuringACall(Script script) {
        try (Scene scene = crowdedScene()) {
            Workload nginx = scene.workloads(NGINX).get(0);
            nginx.start(Work.untilTold());
            scene.aws.faults().add(Fault.throttle(Scene.HEARTBEAT).times(1));
            var hang = scene.aws.faults().add(Fault.hang(Scene.HEARTBEAT));
            RunningCommand command = scene.machine.start(command(script, scene, NGINX, nginx));
            Await.until("a heartbeat to hang", () -> hang.strikes() > 0);
            return ScriptFootprint.of(scene.machine, command).proportionalMib();
        }
    }

    static Scene startScene() {
        if (UNITS == 0) {
            return Scene.start();
        }
        Scene scene = Scene.withSystemd();
        scene.machine.run(Command.shell(START_UNITS, Integer.toString(UNITS))).orThrow();
        return scene;
    }

    /** A held instance, whose way to the local AWS is warm, as a real endpoint is. */
    private static Scene crowdedScene() {
        Scene scene = startScene();
        scene.machine
                .run(Command.shell(
                        "for _ in $(seq $1); do sleep 1h >/dev/null 2>&1 & done", Integer.toString(BYSTANDERS)))
                .orThrow();
        scene.scaleIn();
        scene.machine.run(Command.shell(
                        "for _ in 1 2 3; do curl --silent \"$AWS_ENDPOINT_URL\" \"$AWS_EC2_METADATA_SERVICE_ENDPOINT\"; done")
                .with(scene.environment));
        return scene;
    }

    private static Command command(Script script, Scene scene, DrainSpec spec, Workload nginx) {
        if (script == Script.OURS) {
            return scene.command(spec, Map.of());
        }
        Path plain = TextFiles.unpack(ScriptBench.class, "plain-drain.sh", scene.machine.folder());
        return Command.of("bash", plain.toString())
                .with(scene.environment)
                // A version manager's shim in front of the AWS CLI would flatter us.
                .with("PATH", "/usr/bin:/bin:/usr/local/bin")
                // Older versions need the slash.
                .with(
                        "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                        scene.instance.metadata().endpoint() + "/")
                .with(Map.of(
                        "GROUP",
                        scene.group.name(),
                        "HOOK",
                        Scene.HOOK,
                        "NGINX_PID",
                        Long.toString(nginx.pid()),
                        "HOME",
                        scene.machine.folder().toString()));
    }

    static double secondsToCompletion(Instant from, Scene scene) {
        return Duration.between(from, scene.calls(Scene.COMPLETE).get(0).at()).toNanos() / 1e9;
    }

    private static double median(IntToDoubleFunction run) {
        return Quantiles.median()
                .compute(IntStream.range(0, RUNS).mapToDouble(run).toArray());
    }

    /** The median of each measure. They take turns, so that a slow spell of the machine falls on all of them. */
    private static double[] mediansInTurn(IntToDoubleFunction... measures) {
        List<double[]> runs = IntStream.range(0, RUNS)
                .mapToObj(run -> Arrays.stream(measures)
                        .mapToDouble(measure -> measure.applyAsDouble(run))
                        .toArray())
                .toList();
        return IntStream.range(0, measures.length)
                .mapToDouble(measure -> median(run -> runs.get(run)[measure]))
                .toArray();
    }

    @FormatMethod
    private void show(boolean met, String format, Object... figures) {
        missed |= !met;
        System.out.println((met ? "ok     " : "MISSED ") + String.format(Locale.ROOT, format, figures));
    }
}
