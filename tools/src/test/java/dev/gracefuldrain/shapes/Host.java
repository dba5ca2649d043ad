package dev.gracefuldrain.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Pattern;

/** An instance with an application on it. Its drains are judged by their outcome and by the jobs' own records. */
final class Host implements AutoCloseable {
    /** Every supervisor in these tests kills a worker sooner than this after it has asked it to stop. */
    static final Duration LONGER_THAN_A_STOP = Duration.ofSeconds(3);

    /** A shorter wait makes a run against a faulty script cheaper. */
    static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("drain.patience", 90));

    private static final Pattern OUTCOME = Pattern.compile("(?m)^outcome: ([a-z-]+)");

    final Scene scene;
    final Application app;
    final Records records;

    private Host(Scene scene) {
        this.scene = scene;
        try {
            app = new Application(scene.machine);
        } catch (RuntimeException | AssertionError e) {
            scene.close();
            throw e;
        }
        records = app.records;
    }

    static Host start() {
        return new Host(Scene.start());
    }

    static Host withSystemd() {
        return new Host(Scene.withSystemd());
    }

    /** Reads one environment's keys as a stack file's would be read. */
    static DrainSpec spec(String keys) {
        String stack = "config:\n  graceful-drain:environments:\n    test:\n" + keys.indent(6);
        return StackConfig.parse(StackFile.parse("Pulumi.test.yaml", stack.getBytes(UTF_8)))
                .environments()
                .get(0)
                .spec();
    }

    /** Scales the instance in, and sends the command for this list of steps. */
    Drain drain(String steps) {
        return drain(steps, Map.of());
    }

    Drain drain(String steps, Map<String, String> parameters) {
        return scene.drain(spec("steps: [" + steps + "]"), parameters);
    }

    /** Returns once the script has quieted its steps, or has ended. */
    void awaitWaiting(Drain drain) {
        RunningCommand command = drain.command();
        Await.until(
                () -> "the script to wait. It printed:\n" + command.stdout() + command.stderr(),
                Await.PATIENCE,
                () -> !command.isAlive() || command.stdout().contains("waiting for"));
    }

    /** Lets the running jobs outlast every supervisor's own stop. Returns early if the script ends. */
    void keepWorking(Drain drain) {
        awaitWaiting(drain);
        awaitEnd(drain, LONGER_THAN_A_STOP);
    }

    Release awaitRelease(Drain drain) {
        return awaitRelease(drain, PATIENCE);
    }

    Release awaitRelease(Drain drain, Duration limit) {
        RunningCommand command = drain.command();
        if (!awaitEnd(drain, limit)) {
            Instant now = Instant.now();
            return new Release(-1, Release.HELD, now, records.unfinishedAt(now), command.stdout() + command.stderr());
        }
        Instant at = scene.calls(Scene.COMPLETE).stream()
                .filter(Call::succeeded)
                .map(Call::at)
                .findFirst()
                .orElseGet(Instant::now);
        int exitCode = command.await().exitCode();
        assertThat(command.stderr()).as(command.stdout()).isEmpty();
        if (exitCode == 0) {
            // An instance lives on for a while after its release, and a worker that is left would lose a new job.
            records.offer("short-after-release");
            Scene.letTimePass();
        }
        String outcome = OUTCOME.matcher(command.stdout())
                .results()
                .map(found -> found.group(1))
                .findFirst()
                .orElse("none");
        return new Release(exitCode, outcome, at, records.unfinishedAt(at), command.stdout() + command.stderr());
    }

    /** Asserts that the drain waits for this running job, however long it takes, and then ends clean. */
    Release assertFinishes(Drain drain, String job) {
        keepWorking(drain);
        boolean waited = drain.command().isAlive();
        if (waited) {
            records.finish(job);
        }
        Release release = assertDrained(drain);
        assertThat(waited).as(release.log()).isTrue();
        return release;
    }

    Release assertDrained(Drain drain) {
        Release release = awaitRelease(drain);
        assertThat(release.lost()).as("jobs lost by%n%s", release.log()).isEmpty();
        assertThat(release.outcome()).as(release.log()).isEqualTo("drained");
        assertThat(release.exitCode()).as(release.log()).isZero();
        return release;
    }

    /** Returns whether the script ended within the limit. */
    static boolean awaitEnd(Drain drain, Duration limit) {
        long start = System.nanoTime();
        while (drain.command().isAlive() && System.nanoTime() - start < limit.toNanos()) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
        return !drain.command().isAlive();
    }

    @Override
    public void close() {
        scene.close();
    }
}
