package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Stacks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class ProbeTest {
    private static final Map<String, String> PROBE = Map.of("Mode", "probe");
    private static final DrainSpec OPTIONAL = Scene.spec(DrainStep.nginx().asOptional());

    @Test
    void aDocumentWithNoRoomForTheProbeSaysSoAndStillDrains() {
        String line = Stacks.noise(2_800);
        DrainSpec spec = OPTIONAL.withAfter(List.of(line), Duration.ofMinutes(1));
        try (Scene scene = Scene.start()) {
            assertThat(scene.drain(spec, PROBE).endsWith(16, "probe-failed")).contains("no room for the probe");
            scene.send(spec).endsWith(0, "drained");
        }
    }

    @Test
    void itReportsWhatEachStepWouldFindAndTouchesNothingEvenOnAHeldInstance() {
        try (Scene scene = Scene.withSystemd()) {
            List<DrainStep> steps = new ArrayList<>(List.of(
                    DrainStep.nginx(),
                    DrainStep.sidekiq(),
                    DrainStep.port(8000),
                    DrainStep.systemd("web"),
                    DrainStep.processByPidFile("/run/indexer.pid")));
            Workloads workloads = scene.workloads(Scene.spec(steps.toArray(DrainStep[]::new)));
            String touch = "touch " + scene.file("ran");
            steps.add(DrainStep.command(touch, touch));
            DrainSpec spec =
                    Scene.spec(steps.toArray(DrainStep[]::new)).withAfter(List.of(touch), Duration.ofMinutes(1));

            String output = scene.drain(spec, PROBE).endsWith(0, "probe-passed");

            assertThat(output.lines()
                            .filter(line -> !line.startsWith("outcome") && !line.startsWith("probe service"))
                            .map(line -> line.replaceFirst(": .+", "")))
                    .containsExactly(
                            "probe ok script",
                            "probe ok metadata",
                            "probe ok autoscaling",
                            "probe ok nginx",
                            "probe ok sidekiq",
                            "probe ok port",
                            "probe ok systemd",
                            "probe ok process",
                            "probe ok command",
                            "probe work nginx",
                            "probe work sidekiq",
                            "probe work bash",
                            "probe work bash");
            assertThat(output).contains("pid " + workloads.get(0).pid() + " (nginx)", "web.service, which is active");
            workloads
                    .all()
                    .forEach(workload ->
                            workload.offer(Work.lasting(Duration.ofMillis(10))).await(JobState.FINISHED));
            assertThat(scene.file("ran")).doesNotExist();
            assertThat(scene.machine
                            .run(Command.shell("find /run -path '*graceful-drain*'"))
                            .stdout())
                    .isEmpty();
            assertThat(scene.isHeld()).isTrue();
        }
    }

    @Test
    void itPrintsWhoWouldRestartAWorkerAndWarnsOfOneWithNoHandler() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(Command.shell("while true; do (exec -a worker bash -c 'eval \"$SOURCE\"'); done")
                    .with(worker.environment()));
            worker.awaitStarts(1);
            long deaf = scene.machine
                    .startDaemon(Command.shell("exec -a deaf sleep 600"))
                    .pid();
            Await.until("its title", () -> scene.machine.commandLine(deaf).startsWith("deaf"));
            DrainSpec spec = Scene.spec(
                    DrainStep.processMatching("^worker ").withSignal(Signal.USR1), DrainStep.processMatching("^deaf "));

            assertThat(scene.send(spec, PROBE).endsWith(0, "probe-passed"))
                    .containsPattern(
                            "pid " + worker.pid() + "; gets USR1.*; pid \\d+ \\(bash\\) could restart or kill it")
                    .contains("probe warn process: pid " + deaf + " (sleep) has no handler for TERM");
            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aStepThatWouldFindNothingFailsUnlessOptional() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(
                    DrainStep.sidekiq(),
                    DrainStep.nginx().asOptional(),
                    DrainStep.processMatching("[z-a]").asOptional());

            assertThat(scene.send(spec, PROBE).endsWith(16, "probe-failed"))
                    .contains(
                            "probe fail sidekiq: found no Sidekiq process",
                            "probe ok nginx",
                            "probe fail process: match is not");
        }
    }

    @Test
    void missingPermissionIsAWarningWhileMetadataCanStandIn() {
        try (Scene scene = Scene.start()) {
            scene.aws.faults().add(Fault.deny("*"));
            assertThat(scene.send(OPTIONAL, PROBE).endsWith(0, "probe-passed"))
                    .contains("probe warn autoscaling: a heartbeat was denied");

            scene.aws.account().enable(Quirk.NO_TARGET_LIFECYCLE_STATE);
            assertThat(scene.send(OPTIONAL, PROBE).endsWith(16, "probe-failed"))
                    .contains("probe warn metadata", "probe fail autoscaling");

            scene.aws.faults().add(Fault.deny("GetToken"));
            assertThat(scene.send(OPTIONAL, PROBE).endsWith(16, "probe-failed")).contains("probe fail metadata");
        }
    }

    @Test
    void itDoesNotWaitForARunningDrain() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");
            DrainSpec spec = Scene.spec(DrainStep.processMatching("^worker "));
            Drain drain = scene.drain(spec);
            drain.awaitOutput("waiting for");

            scene.send(spec, PROBE).endsWith(0, "probe-passed");

            scene.assertHeldBy(drain);
        }
    }
}
