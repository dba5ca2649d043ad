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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class ProcessStepTest {
    private static final String LISTEN = "bash -c 'eval \"$SOURCE\"'";

    @Test
    void onlyTheParentOfAPoolIsSignalledAndItsChildIsAwaited() {
        try (Scene scene = Scene.start()) {
            Listener parent = scene.listener("parent");
            Listener child = scene.listener("child");
            scene.machine.startDaemon(Command.shell(
                            "(RECORD=$1 exec -a pool " + LISTEN + ") & exec -a pool " + LISTEN,
                            child.record().toString())
                    .with(parent.environment()));
            parent.awaitStarts(1);
            child.awaitStarts(1);
            Listener bystander = scene.listener("bystander").start("carpool");

            Drain drain =
                    scene.drain(Scene.spec(DrainStep.processMatching("^pool ").withSignal(Signal.USR1)));
            scene.assertHeldBy(drain);
            assertThat(parent.signals()).containsExactly("USR1");
            assertThat(child.signals()).isEmpty();
            parent.finish();
            Await.until("the parent to exit", () -> !scene.machine.isRunning(parent.pid()));
            scene.assertHeldBy(drain);
            assertThat(child.signals()).isEmpty();
            scene.machine.signalIfAlive(child.finish().pid(), "TERM");

            scene.assertReleasedBy(drain);
            assertThat(bystander.signals()).isEmpty();
        }
    }

    @Test
    void theProgramInsideAShellWrapperGetsTheSignal() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(
                    Command.of("sh", "-c", "bash -c '. /run/listener' job-runner; touch " + scene.file("wrapper-ended"))
                            .under(Command.shell("echo \"$SOURCE\" >/run/listener; exec -a sh \"$@\""))
                            .with(worker.environment()));
            worker.awaitStarts(1).finish();

            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.processMatching("job-runner"))));

            assertThat(worker.signals()).containsExactly("TERM");
            assertThat(scene.file("wrapper-ended")).exists();
        }
    }

    @Test
    void aPatternNeverMatchesTheScriptOrWhatItRuns() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(
                    DrainStep.command("sleep 2.5", "true"), DrainStep.processMatching("script-[0-9]|sleep 2.5|curl"));

            assertThat(scene.drain(spec).endsWith(12, "nothing-found")).doesNotContain("sent TERM");
        }
    }

    @Test
    void manyWorkersAreEachSignalledOnceAndSoIsOneThatComesLater() {
        try (Scene scene = Scene.start()) {
            Listener many = scene.listener("many");
            scene.machine.run(Command.shell("for _ in {1..40}; do (exec -a worker " + LISTEN + ") &>/dev/null & done")
                    .with(many.environment()));
            many.awaitStarts(40);
            Drain drain = scene.drain(Scene.spec(DrainStep.processMatching("^worker ")));
            drain.awaitOutput("and 35 more");

            Listener late = scene.listener("late").start("worker");
            many.finish();
            late.awaitSignals(1);
            scene.assertHeldBy(drain);
            late.finish();

            scene.assertReleasedBy(drain);
            assertThat(many.signals()).hasSize(40);
        }
    }

    @Test
    void aZombieHasExitedAndAnOddNameConfusesNothing() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(Command.shell(
                            "bash -c 'printf \"a) Z 1 (\\n) b\" >/proc/$$/comm; eval \"$SOURCE\"' & exec sleep 600")
                    .with(worker.environment()));
            worker.awaitStarts(1);

            Drain drain = scene.drain(Scene.spec(DrainStep.processByPidFile(worker.record() + ".pids")));
            scene.assertHeldBy(drain);
            worker.finish();

            scene.assertReleasedBy(drain);
            assertThat(scene.machine.processState(worker.pid())).contains('Z');
        }
    }

    @Test
    void aSuspendedWorkerIsWokenToActOnItsSignal() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker").finish();
            scene.machine.signalIfAlive(worker.pid(), "STOP");

            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.processMatching("^worker "))));
        }
    }

    @Test
    void aPidFileThatIsStaleOrNonsenseSignalsNobody() throws IOException {
        try (Scene scene = Scene.start()) {
            Listener bystander = scene.listener("bystander").start("bystander");
            Path stale = Files.writeString(scene.file("stale.pid"), bystander.pid() + "\n");
            scene.machine
                    .run(Command.of("touch", "--date=1 hour ago", stale.toString()))
                    .orThrow();
            List<DrainStep> steps = new ArrayList<>(List.of(
                    DrainStep.processByPidFile(stale.toString()), DrainStep.processByPidFile("/run/absent.pid")));
            for (String content : List.of("", "0", "1", "-1", "self", "a[$(id)]", "4194000")) {
                steps.add(DrainStep.processByPidFile(Files.writeString(scene.file(steps.size() + ".pid"), content)
                        .toString()));
            }

            String output =
                    scene.drain(Scene.spec(steps.toArray(DrainStep[]::new))).endsWith(12, "nothing-found");

            assertThat(output.lines().filter(line -> line.matches("[\\d:]+ Step .* found no .*")))
                    .hasSameSizeAs(steps);
            assertThat(bystander.signals()).isEmpty();
        }
    }

    @Test
    void aSupervisorThatKeepsRestartingItsWorkerIsOutlasted() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(Command.shell("while true; do (exec -a worker " + LISTEN + "); sleep 0.3; done")
                    .with(worker.environment()));
            worker.awaitStarts(1).finish();

            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.processMatching("^worker "))));

            Scene.letTimePass();
            assertThat(worker.pids()).noneMatch(scene.machine::isRunning);
        }
    }

    @Test
    void systemdDoesNotRestartWhatWasStopped() {
        try (Scene scene = Scene.withSystemd()) {
            DrainSpec spec = Scene.spec(DrainStep.processByPidFile("/run/indexer.pid"));
            Workload worker = scene.supervisedWorkloads(spec).get(0);
            Job job = worker.start(Work.untilTold());

            Drain drain = scene.drain(spec);
            scene.assertHeldBy(drain);
            job.finish();

            scene.assertReleasedBy(drain);
            Scene.letTimePass();
            assertThat(job.record().state()).isEqualTo(JobState.FINISHED);
            assertThat(worker.starts()).isEqualTo(1);
        }
    }

    @Test
    void whatAStepOnlyWaitsForIsNotSignalledByALaterStep() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker").finish();

            Drain drain = scene.drain(Scene.spec(
                    DrainStep.processMatching("^worker ").withSignal(Signal.NONE), DrainStep.processMatching("^work")));
            scene.assertHeldBy(drain);

            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aWorkerThatVanishesBeforeItsTurnIsCutShort() {
        try (Scene scene = Scene.start()) {
            Job request = scene.workloads(Scene.spec(DrainStep.nginx())).get(0).start(Work.untilTold());
            Listener worker = scene.listener("worker").start("worker");
            Drain drain = scene.drain(Scene.spec(DrainStep.nginx(), DrainStep.processMatching("^worker ")));
            drain.awaitOutput("waiting for its turn");

            scene.machine.signalIfAlive(worker.pid(), "KILL");
            request.finish();

            assertThat(drain.endsWith(17, "cut-short")).contains("End: pid " + worker.pid());
        }
    }

    @Test
    void aBadPatternFailsItsStepButTheOthersAreStillAwaited() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");

            Drain drain =
                    scene.drain(Scene.spec(DrainStep.processMatching("[z-a]"), DrainStep.processMatching("^worker ")));
            scene.assertHeldBy(drain);
            worker.finish();

            assertThat(drain.endsWith(11, "step-failed")).contains("not an extended regular expression");
            assertThat(scene.isHeld()).isTrue();
        }
    }
}
