package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.shapes.Shape.Kind;
import dev.gracefuldrain.testing.Instances;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One shape that is quieted and then resumed, with either script killed on the way.
 *
 * @param container the options of a container that takes the supervisor's place, or nothing
 * @param killQuietAt before which of its changes the script is killed. It ends by itself at 0, or if it makes fewer
 * @param resumesEarly whether the order to resume comes while the job still runs
 */
public record ResumeTrial(Shape shape, String container, int killQuietAt, int killResumeAt, boolean resumesEarly) {
    private static final long SEED = 1;
    private static final int MOST_CHANGES = 36;
    private static final int KILLED = 137;

    private static final List<String> CONTAINERS = List.of(
            "--restart=always", "--restart=unless-stopped --init", "--restart=on-failure:3", "--restart=no", "--rm");

    /** The others need users or packages that the empty image lacks. */
    private static final List<Launcher> IN_CONTAINERS = List.of(
            Launcher.NONE,
            Launcher.SH,
            Launcher.BASH_TRAP,
            Launcher.DASH,
            Launcher.TIMEOUT,
            Launcher.LOOP,
            Launcher.UNKNOWN);

    /** How a trial that kept the promise went. */
    public enum Course {
        REFUSED,
        RESUMED,
        RESUMED_AFTER_A_KILL
    }

    /** The shapes of the benchmark in their order, and after every fifth a container. */
    public static Stream<ResumeTrial> all() {
        Random random = new Random(SEED);
        return Streams.mapWithIndex(
                        Shape.all(),
                        (shape, index) -> index % 5 < 4
                                ? Stream.of(of(shape, "", random))
                                : Stream.of(of(shape, "", random), inAContainer(shape, (int) index / 5, random)))
                .flatMap(trials -> trials);
    }

    private static ResumeTrial inAContainer(Shape like, int number, Random random) {
        Launcher launcher = IN_CONTAINERS.get(number % IN_CONTAINERS.size());
        return of(
                new Shape(launcher, Supervisor.NONE, like.kind(), Shape.Step.MATCH, like.load()),
                CONTAINERS.get(number % CONTAINERS.size()),
                random);
    }

    private static ResumeTrial of(Shape shape, String container, Random random) {
        return new ResumeTrial(shape, container, killPoint(random), killPoint(random), random.nextBoolean());
    }

    private static int killPoint(Random random) {
        return random.nextInt(3) == 0 ? 0 : 1 + random.nextInt(MOST_CHANGES);
    }

    /** Whether the worker has a handler, and a supervisor that can start it again by itself. */
    public boolean mustBeAccepted() {
        Supervisor supervisor = shape.supervisor();
        boolean supervised = container.isEmpty()
                ? supervisor.isSystemd()
                        || supervisor == Supervisor.SUPERVISORD
                        || supervisor == Supervisor.RUNIT
                        || shape.step() == Shape.Step.UNIT
                : !container.equals("--rm");
        return shape.kind() != Kind.NO_HANDLER
                && supervisor != Supervisor.PM2
                && (supervised || shape.launcher() == Launcher.LOOP);
    }

    /** Asserts that the instance ends up working, with its settings as they were, and that no job was lost. */
    public Course run() {
        try (Host host = shape.needsSystemd() || !container.isEmpty() ? Host.withSystemd() : Host.start()) {
            Pauses pauses = new Pauses(host, start(host));
            String before = pauses.settings();

            Drain quiet = pauses.start(killedAt(killQuietAt, pauses.quietCommand(Pauses.AN_HOUR), host));
            host.awaitWaiting(quiet);
            if (quiet.command().stdout().contains("outcome: refused")) {
                quiet.endsWith(20, "refused");
                assertThat(host.records.signals()).isEmpty();
                assertThat(pauses.settings()).isEqualTo(before);
                assertWorks(host, pauses);
                assertThat(host.records.pids("workers")).hasSize(1);
                return Course.REFUSED;
            }
            // A worker with no handler is only waited for, so its quiet would never end.
            if (!resumesEarly && shape.kind() != Kind.NO_HANDLER) {
                host.records.finish("job");
                if (quiet.command().await().exitCode() != KILLED) {
                    quiet.endsWith(0, "quiet");
                    pauses.assertTakesNoJob("short-while-quiet");
                }
            }

            Drain resume = pauses.start(killedAt(killResumeAt, pauses.resumeCommand(), host));
            host.awaitWaiting(resume);
            host.records.finish("job");
            CommandResult resumed = resume.command().await();
            if (resumed.exitCode() != KILLED) {
                resume.endsWith(0, "");
            } else if (host.app
                            .begin("test -e /run/graceful-drain/@quiet/ordered-until")
                            .await()
                            .exitCode()
                    == 0) {
                // It was killed before it could end the order, so the timer would wait for the whole hour.
                pauses.resume().endsWith(0, "");
            }
            String log = quiet.command().stdout() + resumed.stdout();
            try {
                pauses.awaitSettings(before);
                assertWorks(host, pauses);
                assertThat(host.records.signalsTo("bystander")).isEmpty();
            } catch (IllegalStateException | AssertionError e) {
                throw new AssertionError(log + e.getMessage(), e);
            }
            return resumed.exitCode() == KILLED || quiet.command().await().exitCode() == KILLED
                    ? Course.RESUMED_AFTER_A_KILL
                    : Course.RESUMED;
        }
    }

    /** Returns the step that finds the worker. */
    private String start(Host host) {
        Application app = host.app;
        if (container.isEmpty()) {
            shape.start(app);
            return shape.stepIn(app);
        }
        String program =
                app.startScript(Supervisor.MAIN, shape.launcher().around(app, app.worker(Shape.word(shape.kind()))));
        Instances.orSkip(() -> Docker.start(app.machine))
                .startContainer(app.folder, List.of((container + " --network=none").split(" ", -1)), List.of(program));
        host.records.awaitPids("workers", 1);
        host.records.awaitPids("forks", shape.kind() == Kind.POOL ? 2 : 0);
        if (shape.isBusy()) {
            host.records.start("job");
        }
        return "docker";
    }

    private static void assertWorks(Host host, Pauses pauses) {
        host.records.finish("job");
        pauses.assertTakesAJob("next");
        Await.until(
                () -> "these jobs to finish: " + host.records.unfinishedAt(Instant.now()),
                Host.PATIENCE,
                () -> host.records.unfinishedAt(Instant.now()).isEmpty());
    }

    private static Command killedAt(int change, Command script, Host host) {
        return change == 0
                ? script
                : host.scene.withPrelude(
                        script.with("KILL_AT", Integer.toString(change)),
                        TextFiles.resource(ResumeTrial.class, "kill-at.py"));
    }

    @Override
    public String toString() {
        return shape + (container.isEmpty() ? "" : " in docker " + container) + ", killed at " + killQuietAt + " and "
                + killResumeAt + (resumesEarly ? ", resumed early" : "");
    }
}
