package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class NginxStepTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.nginx());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theRequestInFlightFinishesAndNewOnesAreRefused(boolean byPidFile) {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = byPidFile ? Scene.spec(DrainStep.nginx("/run/web server/nginx.pid")) : SPEC;
            Workload nginx = scene.workloads(spec).get(0);
            Job job = nginx.start(Work.untilTold());

            Drain drain = scene.drain(spec);
            scene.assertHeldBy(drain);
            nginx.offer(Work.untilTold()).await(JobState.REFUSED);
            job.finish();

            scene.assertReleasedBy(drain);
            job.await(JobState.FINISHED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSupervisedNginxDrainsAndStaysDown(boolean systemd) {
        try (Scene scene = systemd ? Scene.withSystemd() : Scene.start()) {
            Workload nginx = scene.supervisedWorkloads(SPEC).get(0);
            Job job = nginx.start(Work.untilTold());

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            job.finish();

            scene.assertReleasedBy(drain);
            job.await(JobState.FINISHED);
            Scene.letTimePass();
            nginx.offer(Work.untilTold()).await(JobState.REFUSED);
        }
    }

    @Test
    void anAbsentNginxEndsAtOnceAsNothingFound() {
        try (Scene scene = Scene.start()) {
            assertThat(scene.drain(SPEC).endsWith(12, "nothing-found"))
                    .contains("found no nginx master")
                    .doesNotContain("waiting for");
        }
    }

    @Test
    void anAbsentNginxIsFineWhenOptional() {
        try (Scene scene = Scene.start()) {
            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.nginx().asOptional())));
        }
    }

    @Test
    void anNginxThatCannotBeSignalledFailsTheStep() {
        try (Scene scene = Scene.start()) {
            scene.machine
                    .run(Command.shell(
                            "chmod a+rx \"$1\"; mkdir -m 777 \"$1/open\"",
                            scene.machine.folder().toString()))
                    .orThrow();
            CommandResult asNobody = scene.machine.run(Command.of("setpriv", "--reuid=65534", "true"));
            assumeTrue(asNobody.exitCode() == 0, "an unprivileged namespace has only one user");
            Listener master = scene.listener("open/master");
            scene.machine.startDaemon(
                    master.command("nginx: master process").under(Command.of("setpriv", "--reuid=65534")));
            master.awaitStarts(1);
            scene.scaleIn();

            Command withoutTheRightToKill =
                    scene.command(SPEC, Scene.deadlineIn(2)).under(Command.of("setpriv", "--bounding-set=-kill"));

            assertThat(new Drain(scene.machine.start(withoutTheRightToKill)).endsWith(11, "step-failed"))
                    .contains("could not send QUIT");
        }
    }

    @Test
    void otherProcessesWithNginxInTheirNameAreNeitherSignalledNorAwaited() {
        try (Scene scene = Scene.start()) {
            scene.workloads(SPEC);
            List<Listener> others = List.of(
                    scene.listener("exporter").start("nginx-prometheus-exporter"),
                    scene.listener("grep").start("grep", "nginx: master process"));

            scene.assertReleasedBy(scene.drain(SPEC));

            assertThat(others).allMatch(other -> other.signals().isEmpty());
        }
    }

    @Test
    void aPidFileThatNamesAnotherProgramSignalsNobody() {
        try (Scene scene = Scene.start()) {
            Listener other = scene.listener("other").start("postgres");

            scene.drain(Scene.spec(DrainStep.nginx(other.record() + ".pids"))).endsWith(12, "nothing-found");

            assertThat(other.signals()).isEmpty();
        }
    }

    @Test
    void nginxKeepsServingWhenThereIsNoLifecycleAction() {
        try (Scene scene = Scene.start()) {
            Workload nginx = scene.workloads(SPEC).get(0);

            scene.send(SPEC).endsWith(13, "not-terminating");

            nginx.offer(Work.lasting(Duration.ofMillis(10))).await(JobState.FINISHED);
        }
    }

    @Test
    void aRequestThatNeverEndsIsGivenUpAtTheTimeoutAndNamed() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = SPEC.withTiming(Timing.of(Duration.ofSeconds(3), Optional.empty(), Duration.ZERO));
            Workload nginx = scene.workloads(spec).get(0);
            Job job = nginx.start(Work.untilTold());
            Instant sent = Instant.now();

            assertThat(scene.drain(spec).endsWith(10, "timed-out"))
                    .contains("still waiting for pid " + nginx.pid() + " (nginx)");

            assertThat(Instant.now()).isAfter(sent.plusSeconds(3));
            assertThat(job.record().state()).isEqualTo(JobState.RUNNING);
            assertThat(scene.calls(Scene.COMPLETE)).isEmpty();
        }
    }

    @Test
    void aWorkerIsSignalledOnlyOnceNginxIsIdleAndIsThenAwaited() {
        try (Scene scene = Scene.start()) {
            Job request = scene.workloads(SPEC).get(0).start(Work.untilTold());
            Listener worker = scene.listener("celery").start("celery");

            Drain drain = scene.drain(Scene.spec(DrainStep.nginx(), DrainStep.processMatching("^celery ")));
            scene.assertHeldBy(drain);
            assertThat(worker.signals()).isEmpty();
            request.finish();
            worker.awaitSignals(1);
            scene.assertHeldBy(drain);
            worker.finish();

            scene.assertReleasedBy(drain);
        }
    }

    @Test
    void aWorkerWhoseTurnNeverCameIsSignalledAtTheDeadline() {
        try (Scene scene = Scene.start()) {
            scene.workloads(SPEC).get(0).start(Work.untilTold());
            Listener worker = scene.listener("celery").start("celery").finish();

            scene.drain(Scene.spec(DrainStep.nginx(), DrainStep.processMatching("^celery ")), Scene.deadlineIn(2))
                    .endsWith(10, "timed-out");

            assertThat(worker.signals()).containsExactly("TERM");
            assertThat(scene.machine.isRunning(worker.pid())).isFalse();
        }
    }
}
