package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class SystemdStepTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.systemd("web"));
    private static final String LISTEN = "ExecStart=/bin/bash /run/listener\n";

    @Test
    void aUnitWithRestartAlwaysAndAShortStopTimeoutIsNeitherRestartedNorKilled() {
        try (Scene scene = Scene.withSystemd()) {
            Workload web = scene.workloads(SPEC).get(0);
            assertThat(scene.machine
                            .run(Command.of("systemctl", "show", "-p", "Restart,TimeoutStopUSec", "web"))
                            .stdout())
                    .contains("Restart=always", "TimeoutStopUSec=3s");
            Job job = web.start(Work.lasting(Duration.ofSeconds(11)));

            scene.assertReleasedBy(scene.drain(SPEC));

            assertThat(job.record().state()).isEqualTo(JobState.FINISHED);
            Scene.letTimePass();
            assertThat(web.starts()).isEqualTo(1);
        }
    }

    @Test
    void onlyTheMainProcessGetsTheSignalOnceAndExecStopIsNotRun() {
        try (Scene scene = Scene.withSystemd()) {
            Listener main = scene.listener("main");
            Listener child = scene.listener("child");
            Units.write(
                    scene,
                    "/run/pool",
                    "RECORD=" + child.record() + " bash /run/listener &\nexec bash /run/listener\n");
            Units.startService(scene, "web", main, "ExecStart=/bin/bash /run/pool\nExecStop=/bin/kill -KILL $MAINPID");
            child.awaitStarts(1);
            DrainSpec spec = Scene.spec(DrainStep.systemd("web").withSignal(Signal.USR1));

            Drain first = scene.drain(spec);
            first.awaitOutput("waiting for web.service");
            first.kill();
            Drain second = scene.send(spec);
            scene.assertHeldBy(second);
            main.finish();
            Await.until("the main process to exit", () -> !scene.machine.isRunning(main.pid()));
            scene.assertHeldBy(second);
            assertThat(child.signals()).isEmpty();
            scene.machine.signalIfAlive(child.finish().pid(), "HUP");

            scene.assertReleasedBy(second);
            assertThat(main.signals()).containsExactly("USR1");
        }
    }

    @Test
    void aProgramUnderAShellThatIsTheMainProcessIsNotKilledWithIt() {
        try (Scene scene = Scene.withSystemd()) {
            Listener worker = scene.listener("worker");
            Units.startService(scene, "web", worker, "Restart=always\nExecStart=/bin/sh -c 'bash /run/listener; exit'");

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            assertThat(worker.signals()).containsExactly("TERM");
            assertThat(scene.machine.isRunning(worker.pid())).isTrue();
            worker.finish();

            scene.assertReleasedBy(drain);
            assertThat(worker.pids()).hasSize(1);
        }
    }

    @Test
    void aUnitWithNoMainProcessIsSignalledAndAwaited() {
        try (Scene scene = Scene.withSystemd()) {
            Listener worker = scene.listener("worker");
            Units.startService(
                    scene,
                    "web",
                    worker,
                    "Type=forking\nGuessMainPID=no\nExecStart=/bin/setsid --fork bash /run/listener");

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            worker.finish();

            scene.assertReleasedBy(drain);
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void theSocketThatWouldStartItAgainIsStoppedToo() {
        try (Scene scene = Scene.withSystemd()) {
            Listener worker = scene.listener("worker");
            Units.write(
                    scene,
                    "/run/systemd/system/web.socket",
                    "[Unit]\nDefaultDependencies=no\n[Socket]\nListenStream=/run/web.sock\n");
            Units.startService(scene, "web", worker, LISTEN + "Sockets=web.socket");
            assertThat(Units.state(scene, "web.socket")).isEqualTo("active");
            worker.finish();

            scene.assertReleasedBy(scene.drain(SPEC));

            Await.until(
                    "the socket to stop", () -> Units.state(scene, "web.socket").equals("inactive"));
        }
    }

    @Test
    void aUnitThatRefusesToStopFailsTheStepOnceItsWorkHasEnded() {
        try (Scene scene = Scene.withSystemd()) {
            Listener worker = scene.listener("worker");
            Units.startService(scene, "web", worker, LISTEN + "[Unit]\nRefuseManualStop=yes");

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            scene.machine.signalIfAlive(worker.pid(), "KILL");

            assertThat(drain.endsWith(11, "step-failed")).contains("systemctl stop");
        }
    }

    @Test
    void aSystemdThatNeverAnswersIsNotTakenForIdleAndTheDeadlineStillComes() {
        try (Scene scene = Scene.withSystemd()) {
            Listener worker = scene.listener("worker");
            Units.startService(scene, "web", worker, LISTEN);
            scene.replace("systemctl", "trap '' TERM; exec sleep 600");

            assertThat(scene.drain(SPEC, Scene.deadlineIn(10)).endsWith(10, "timed-out"))
                    .contains("still waiting for systemd to answer");

            assertThat(scene.calls(Scene.HEARTBEAT)).hasSizeGreaterThan(1);
            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aTargetIsNotStoppedSinceThatWouldKillItsServices() {
        try (Scene scene = Scene.withSystemd()) {
            Units.start(scene, "app.target", "");

            assertThat(scene.drain(Scene.spec(DrainStep.systemd("app.target")), Scene.deadlineIn(2))
                            .endsWith(11, "step-failed"))
                    .contains("is not a service");

            assertThat(Units.state(scene, "app.target")).isEqualTo("active");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aUnitThatDoesNotExistIsNothingFound(boolean systemd) {
        try (Scene scene = systemd ? Scene.withSystemd() : Scene.start()) {
            assertThat(scene.drain(SPEC).endsWith(12, "nothing-found")).contains("found no active unit web");
        }
    }
}
