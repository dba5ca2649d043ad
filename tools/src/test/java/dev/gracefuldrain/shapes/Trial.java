package dev.gracefuldrain.shapes;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.shapes.Records.Received;
import dev.gracefuldrain.shapes.Shape.Kind;
import dev.gracefuldrain.testing.Instances;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One drain of one shape, and what came of it.
 *
 * @param lost the jobs that were unfinished at the release, and work that should have followed them and never began
 * @param lag from the end of the last work, or the script's first call if there was none, to the release
 * @param plainStopFinishes whether the job also ends well under its supervisor's own stop. False if there is no job
 */
public record Trial(
        Shape shape,
        String outcome,
        List<String> lost,
        List<String> wrongSignals,
        Duration lag,
        boolean plainStopFinishes,
        String log) {

    /** What a trial comes to. */
    public enum Verdict {
        DRAINED(true, "no work was lost, and the outcome is drained"),
        NOT_SAVED(true, "a worker with no handler lost its job, as under a plain stop, and the outcome says so"),
        CANNOT_TELL(true, "a worker with no handler lost nothing, but shows no sign of that, so the outcome alarms"),
        LIE(false, "work was lost, and the outcome is drained"),
        WORSE_THAN_PLAIN(false, "a job was lost that a plain stop finishes"),
        LOST(false, "work was lost that one signal would have saved"),
        WRONG_SIGNAL(false, "a bystander was signalled, or a worker was not signalled exactly once"),
        FALSE_ALARM(false, "no work was lost, and the outcome alarms"),
        HELD(false, "the instance was still held long after its work");

        public final boolean passes;
        public final String meaning;

        Verdict(boolean passes, String meaning) {
            this.passes = passes;
            this.meaning = meaning;
        }

        public String word() {
            return Shape.word(this);
        }
    }

    /** A worker with no handler never exits by itself, so its drain can only end at the deadline. */
    private static final int SHORT_DEADLINE_SECONDS = 6;

    /** The plain stop gets the easier job, which ends well within its timeout. Ours gets one that outlasts it. */
    private static final Duration EASY_JOB = Duration.ofMillis(300);

    public static Trial of(Shape shape) {
        boolean plainStopFinishes = shape.isBusy() && plainStopFinishes(shape);
        try (Host host = shape.needsSystemd() ? Host.withSystemd() : Host.start()) {
            long worker = shape.start(host.app);
            boolean hasHandler = shape.kind() != Kind.NO_HANDLER;
            Snapshots.record(host, shape.toString(), shape.stepIn(host.app));
            Drain drain = host.drain(
                    shape.stepIn(host.app), hasHandler ? Map.of() : Scene.deadlineIn(SHORT_DEADLINE_SECONDS));
            if (shape.isBusy()) {
                host.keepWorking(drain);
                if (hasHandler) {
                    host.records.offerBacklog();
                }
                if (drain.command().isAlive()) {
                    host.records.finish("job");
                }
            }
            Release release = host.awaitRelease(drain);

            List<String> lost = new ArrayList<>(release.lost());
            followUps(shape, worker)
                    .filter(job -> host.records.started().stream().noneMatch(started -> started.matches(job)))
                    .forEach(lost::add);
            return new Trial(
                    shape,
                    release.outcome(),
                    lost,
                    wrongSignals(host.records, worker, hasHandler),
                    Duration.between(endOfWork(host, release), release.at()),
                    plainStopFinishes,
                    release.log());
        }
    }

    public Verdict verdict() {
        boolean drained = outcome.equals("drained");
        boolean hasHandler = shape.kind() != Kind.NO_HANDLER;
        if (drained && !lost.isEmpty()) {
            return Verdict.LIE;
        } else if (outcome.equals(Release.HELD)) {
            return Verdict.HELD;
        } else if (plainStopFinishes && lost.contains("job")) {
            return Verdict.WORSE_THAN_PLAIN;
        } else if (!wrongSignals.isEmpty()) {
            return Verdict.WRONG_SIGNAL;
        } else if (!lost.isEmpty()) {
            return hasHandler ? Verdict.LOST : Verdict.NOT_SAVED;
        } else if (!drained) {
            return hasHandler ? Verdict.FALSE_ALARM : Verdict.CANNOT_TELL;
        }
        return Verdict.DRAINED;
    }

    public String plainStop() {
        if (!shape.isBusy()) {
            return "no job";
        }
        return plainStopFinishes ? "finished" : "lost";
    }

    /** Patterns for the work that has to follow a worker's last job. */
    private static Stream<String> followUps(Shape shape, long worker) {
        Stream.Builder<String> jobs = Stream.builder();
        if (shape.kind() == Kind.WORKS_ON) {
            jobs.add("short-flush-" + worker);
        }
        if (shape.launcher() == Launcher.DASH && shape.kind() != Kind.NO_HANDLER) {
            jobs.add("short-upload-.*");
        }
        return jobs.build();
    }

    private static List<String> wrongSignals(Records records, long worker, boolean hasHandler) {
        List<String> wrong = new ArrayList<>();
        records.signalsTo("bystander").forEach(signal -> wrong.add("a bystander got " + signal));
        Map<Long, Long> counts = records.signals().stream().collect(groupingBy(Received::pid, counting()));
        counts.forEach((pid, count) -> {
            if (count > 1) {
                wrong.add("pid " + pid + " got " + count + " signals");
            }
        });
        if (hasHandler && !counts.containsKey(worker)) {
            wrong.add("the worker was never told");
        }
        return wrong;
    }

    private static Instant endOfWork(Host host, Release release) {
        return Stream.concat(
                        host.scene.calls(Scene.HEARTBEAT).stream().limit(1).map(call -> call.at()),
                        host.records.started().stream().flatMap(job -> host.records.finishedAt(job).stream()))
                .max(Comparator.naturalOrder())
                .orElse(release.at());
    }

    private static boolean plainStopFinishes(Shape shape) {
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults().withSystemd(shape.needsSystemd()))) {
            Application app = new Application(machine);
            long worker = shape.start(app);
            RunningCommand stop = app.begin(shape.plainStop(app) + "; date +%s%N >stopped-at");
            Await.until(
                    "the stop to reach the worker",
                    () -> !stop.isAlive()
                            || !machine.isRunning(worker)
                            || !app.records.signalsTo("worker").isEmpty());
            Uninterruptibles.sleepUninterruptibly(EASY_JOB);
            app.records.finish("job");
            stop.await();
            Instant stopped = Instant.EPOCH.plusNanos(
                    Long.parseLong(app.run("cat stopped-at").strip()));
            return !app.records.unfinishedAt(stopped).contains("job");
        }
    }
}
