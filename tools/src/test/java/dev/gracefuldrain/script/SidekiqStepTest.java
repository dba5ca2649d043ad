package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class SidekiqStepTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.sidekiq());

    @Test
    void anIdleSidekiqIsReleasedThoughItNeverExits() {
        try (Scene scene = Scene.start()) {
            Workload sidekiq = scene.workloads(SPEC).get(0);
            List<Listener> others = List.of(
                    scene.listener("tail").start("tail", "-f", "sidekiq"),
                    scene.listener("exporter").start("sidekiq_exporter"),
                    scene.listener("rake").start("bundle exec rake sidekiq"));

            scene.assertReleasedBy(scene.drain(SPEC));

            assertThat(scene.machine.isRunning(sidekiq.pid())).isTrue();
            assertThat(title(scene, sidekiq)).contains("stopping");
            assertThat(others).allMatch(other -> other.signals().isEmpty());
        }
    }

    @Test
    void aJobThatTheTitleDoesNotShowYetIsAwaitedBesideAnIdleNginx() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.nginx(), DrainStep.sidekiq());
            Workload sidekiq = scene.workloads(spec).get(1);
            Job earlier = sidekiq.start(Work.untilTold());
            Await.until("a busy title", () -> title(scene, sidekiq).contains("[1 of"));
            earlier.finish();
            Await.until("the title to be refreshed", () -> title(scene, sidekiq).contains("[0 of"));
            Job job = sidekiq.start(Work.untilTold());

            Drain drain = scene.drain(spec);
            drain.awaitOutput("sent TSTP");
            Await.until(
                    "the title to show the quiet", () -> title(scene, sidekiq).contains("stopping"));
            Job queued = sidekiq.offer(Work.untilTold());
            scene.assertHeldBy(drain);
            job.finish();

            scene.assertReleasedBy(drain);
            assertThat(job.record().state()).isEqualTo(JobState.FINISHED);
            assertThat(queued.record().state()).isEqualTo(JobState.QUEUED);
            assertThat(drain.command().stdout()).contains("sent QUIT");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobThatOutlastsTheTimeoutIsRequeuedAndNoRestartedWorkerTakesIt(boolean systemd) {
        try (Scene scene = systemd ? Scene.withSystemd() : Scene.start()) {
            Job job = scene.supervisedWorkloads(SPEC).get(0).start(Work.untilTold());

            assertThat(scene.drain(SPEC, Scene.deadlineIn(3)).endsWith(10, "timed-out"))
                    .contains("sent TERM");

            assertThat(job.record().state()).isEqualTo(JobState.REQUEUED);
            // A replacement would have had a head start on this Sidekiq, which has a Redis of its own.
            scene.workloads(SPEC).get(0).start(Work.untilTold());
            assertThat(job.record().state()).isEqualTo(JobState.REQUEUED);
            assertThat(job.record().runs()).isEqualTo(1);
        }
    }

    @Test
    void aSidekiqThatIsStillBootingIsQuietedOnlyOnceItCanTakeTheSignal() throws IOException {
        Path sidekiq = Programs.require("sidekiq");
        try (Scene scene = Scene.start()) {
            Programs.require("redis-server");
            Path app = Files.writeString(
                    scene.file("app.rb"), "sleep 0.05 until File.exist?('" + scene.file("loaded") + "')\n");
            scene.machine.startDaemon(Command.of("redis-server", "--save", ""));
            Await.until("Redis to listen", () -> scene.machine.isListening(6379));
            Daemon booting = scene.machine.startDaemon(Command.of(sidekiq.toString(), "-r", app.toString()));
            Await.until("ruby to start", () -> title(scene, booting.pid()).contains("ruby"));

            Drain drain = scene.drain(SPEC);
            drain.awaitOutput("to finish starting");
            scene.assertHeldBy(drain);
            assertThat(drain.command().stdout()).doesNotContain("sent TSTP");
            Files.createFile(scene.file("loaded"));

            scene.assertReleasedBy(drain);
            assertThat(title(scene, booting.pid())).contains("stopping");
        }
    }

    private static String title(Scene scene, Workload sidekiq) {
        return title(scene, sidekiq.pid());
    }

    private static String title(Scene scene, long pid) {
        return scene.machine.commandLine(pid);
    }
}
