package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobRecord;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.SqsdModel;
import dev.gracefuldrain.rehearsal.workload.SqsdModel.Quirk;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Instances;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real script and real nginx, with the model of sqsd and its queue. */
@Execution(CONCURRENT)
class BeanstalkWorkerTest {
    private static final DrainSpec SPEC = DrainSpec.of(DrainStep.beanstalkWorker());
    private static final Duration NEVER = Duration.ofHours(1);

    @Test
    void aLongJobIsDeletedOnceAndTheWaitingOnesAreLeftForAnotherWorker() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            Job job = worker.start(Work.lasting(Duration.ofSeconds(30)));

            Drain drain = scene.drain(SPEC);
            List<Job> waiting = fiveMore(worker);
            scene.assertReleasedBy(drain);
            scene.machine.kill();

            assertThat(job.record())
                    .extracting(JobRecord::state, JobRecord::runs)
                    .containsExactly(JobState.FINISHED, 1);
            assertThat(waiting).extracting(Job::state).containsOnly(JobState.QUEUED);
            assertThat(waiting).as("sqsd did keep polling").anyMatch(next -> next.receives() > 0);
        }
    }

    @Test
    void withThreeHundredMessagesWaitingEveryFinishedJobsMessageIsDeletedBeforeTheRelease() {
        try (Scene scene = Scene.start()) {
            Workload worker =
                    start(scene, Supervision.BARE, SqsdModel.defaults().withReturnTime(Duration.ofMillis(100)));
            List<Job> jobs = Stream.generate(() -> worker.start(Work.untilTold()))
                    .limit(3)
                    .toList();
            // Time for sqsd to open all its polls.
            Scene.letTimePass();
            CompletableFuture<List<JobState>> atRelease = scene.scaleIn()
                    .released()
                    .thenApply(release -> jobs.stream().map(Job::state).toList());
            Drain drain = scene.send(SPEC);
            List<Job> waiting = more(worker, 300);
            Await.until(
                    "the open polls to take more than one poll could",
                    () -> waiting.stream().filter(job -> job.receives() > 0).count() > 50);

            jobs.forEach(Job::finish);
            scene.assertReleasedBy(drain);

            assertThat(atRelease.join()).containsOnly(JobState.FINISHED);
            assertThat(waiting).extracting(Job::state).containsOnly(JobState.QUEUED);
        }
    }

    /** With the wrong port the step cannot see the job, just as with an application in a container. */
    @ParameterizedTest
    @ValueSource(ints = {5000, 9})
    void anSqsdThatDiesBeforeItHasDeletedIsNotACleanDrain(int port) {
        try (Scene scene = Scene.start()) {
            Workload worker =
                    start(scene, Supervision.BARE, SqsdModel.defaults().withQuirks(Set.of(Quirk.RETURNS_FAIL)));
            Job job = worker.start(Work.untilTold());
            Drain drain = scene.drain(DrainSpec.of(DrainStep.beanstalkWorker(port)));
            List<Job> waiting = fiveMore(worker);
            Await.until("a poll to take one", () -> waiting.get(0).receives() > 0);

            job.finish();

            assertThat(drain.endsWith(17, "cut-short")).contains("sqsd");
            assertThat(job.state()).isEqualTo(JobState.UNACKNOWLEDGED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anSqsdThatDiesBetweenTwoCommandsIsNotACleanDrain(boolean auto) {
        DrainSpec spec = auto ? DrainSpec.of(DrainStep.auto()) : SPEC;
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            Job job = worker.start(Work.untilTold());
            Drain first = scene.drain(spec);
            first.awaitOutput("waiting for");
            first.kill();
            scene.machine.signalIfAlive(worker.pid(), "KILL");
            Await.until("sqsd to be gone", () -> !scene.machine.isRunning(worker.pid()));

            Drain second = scene.send(spec);
            job.finish();

            assertThat(second.endsWith(17, "cut-short")).contains("sqsd");
            job.await(JobState.UNACKNOWLEDGED);
        }
    }

    /** This is why doctor warns of Beanstalk's default, and asks for 30 s. */
    @ParameterizedTest
    @CsvSource({"2, true", "30, false"})
    void aShortErrorVisibilityTimeoutLetsAStoppingSqsdHideWhatItHasRefused(int seconds, boolean hidden) {
        try (Scene scene = Scene.start()) {
            Workload worker = start(
                    scene,
                    Supervision.BARE,
                    SqsdModel.defaults().withTimeouts(NEVER, NEVER, Duration.ofSeconds(seconds)));
            Job job = worker.start(Work.untilTold());
            Drain drain = scene.drain(SPEC);
            Job waiting = more(worker, 1).get(0);
            Await.until("a poll to take it", () -> waiting.receives() > 0);

            job.finish();
            scene.assertReleasedBy(drain);

            Await.until("the error timeout to pass", () -> waiting.hiddenFor().isZero() || isLongHidden(waiting));
            Scene.letTimePass();
            assertThat(isLongHidden(waiting)).isEqualTo(hidden);
            assertThat(waiting.receives() > 1).as("it was taken again").isEqualTo(hidden);
        }
    }

    @Test
    void quittingNginxAloneSendsTheWaitingOnesToTheDeadLetterQueue() {
        try (Scene scene = Scene.start()) {
            Workload worker = start(
                    scene, Supervision.BARE, SqsdModel.defaults().withTimeouts(NEVER, NEVER, Duration.ofMillis(100)));
            worker.start(Work.untilTold());

            scene.drain(DrainSpec.of(DrainStep.nginx()));

            assertThat(fiveMore(worker))
                    .allSatisfy(job ->
                            assertThat(job.await(JobState.DEAD_LETTERED).runs()).isZero());
        }
    }

    @Test
    void stoppingSqsdFirstLeavesAFinishedJobToRunAgain() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            Job job = worker.start(Work.untilTold());

            scene.machine.signalIfAlive(worker.pid(), "INT");
            Await.until("the signal", () -> !worker.signals().isEmpty());
            Await.until("sqsd to exit", () -> !scene.machine.isRunning(worker.pid()));
            job.finish();

            assertThat(job.await(JobState.UNACKNOWLEDGED).runs()).isEqualTo(1);
        }
    }

    @Test
    void aJobWhoseCallerLeftHoldsTheInstanceAfterNginxHasGoneAndAcrossAKilledScript() {
        try (Scene scene = Scene.start()) {
            Workload worker = start(
                    scene, Supervision.BARE, SqsdModel.defaults().withTimeouts(NEVER, Duration.ofSeconds(1), NEVER));
            Job job = worker.start(Work.untilTold());
            Await.until("sqsd to give up", () -> worker.output().contains("timed out"));

            Drain first = scene.drain(SPEC);
            first.awaitOutput("sent QUIT");
            Await.until(
                    "nginx to exit",
                    () -> scene.machine
                                    .run(Command.of("test", "-e", "/run/nginx.pid"))
                                    .exitCode()
                            != 0);
            first.kill();
            Drain second = scene.send(SPEC);
            second.awaitOutput("waiting for 1 open on port 5000");
            scene.assertHeldBy(second);

            job.finish();
            scene.assertReleasedBy(second);
            scene.machine.kill();
            assertThat(job.state()).as("sqsd is no longer there to get the 200").isEqualTo(JobState.UNACKNOWLEDGED);
        }
    }

    @Test
    void sqsdIsResumedWhenTheScriptsGroupIsKilledAndPausedAgainByTheNextCommand() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            Job job = worker.start(Work.untilTold());
            Drain first = scene.drain(SPEC);
            awaitPaused(scene, worker, true);

            first.kill();

            awaitPaused(scene, worker, false);
            Drain second = scene.send(SPEC);
            awaitPaused(scene, worker, true);
            job.finish();
            scene.assertReleasedBy(second);
            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(worker.signals()).containsExactly(Signal.INT);
        }
    }

    @Test
    void finishedJobsAreDeletedWhileAnotherRunsInTooFewTurnsToUseUpAnyRetries() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            // Only the script reads this, so its turns come soon while the model's limits stay far away.
            scene.machine.write("/etc/aws-sqsd.d/default.yaml", "visibility_timeout: '3'");
            List<Job> jobs = Stream.generate(() -> worker.start(Work.untilTold()))
                    .limit(4)
                    .toList();
            Drain drain = scene.drain(SPEC);
            List<Job> waiting = fiveMore(worker);

            for (Job early : jobs.subList(0, 2)) {
                early.finish();
                early.await(JobState.FINISHED);
                awaitPaused(scene, worker, true);
            }
            jobs.get(2).finish();
            jobs.get(2).await(JobState.UNACKNOWLEDGED);
            scene.assertHeldBy(drain);
            assertThat(drain.command().stdout().lines().filter(line -> line.contains("resumed sqsd")))
                    .hasSize(2);
            jobs.get(3).finish();
            scene.assertReleasedBy(drain);

            assertThat(jobs).extracting(Job::state).containsOnly(JobState.FINISHED);
            assertThat(waiting).extracting(Job::state).containsOnly(JobState.QUEUED);
        }
    }

    @Test
    void atTheDeadlineFinishedJobsAreStillDeletedAndSqsdIsNotLeftPaused() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(SPEC).get(0);
            Job stuck = worker.start(Work.untilTold());
            Job done = worker.start(Work.untilTold());
            Drain first = scene.drain(SPEC);
            awaitPaused(scene, worker, true);
            done.finish();
            done.await(JobState.UNACKNOWLEDGED);

            scene.send(SPEC, Scene.deadlineIn(1));

            first.endsWith(10, "timed-out");
            assertThat(List.of(done.state(), stuck.state())).containsExactly(JobState.FINISHED, JobState.RUNNING);
            assertThat(scene.machine.processState(worker.pid())).isNotEqualTo(Optional.of('T'));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SYSTEMD", "RESTARTING"})
    void aSupervisedWorkerStartsNoNewJob(Supervision supervision) {
        try (Scene scene = supervision == Supervision.SYSTEMD ? Scene.withSystemd() : Scene.start()) {
            Workload worker = start(scene, supervision, SqsdModel.defaults());
            Job job = worker.start(Work.untilTold());

            Drain drain = scene.drain(SPEC);
            List<Job> waiting = fiveMore(worker);
            job.finish();
            scene.assertReleasedBy(drain);

            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(waiting).extracting(Job::state).containsOnly(JobState.QUEUED);
        }
    }

    @Test
    void sqsdIsFoundThroughItsUnitAndStaysDown() {
        try (Scene scene = Scene.withSystemd()) {
            Workload worker = start(scene, Supervision.SYSTEMD, SqsdModel.defaults());
            scene.machine.run(Command.of("rm", "/var/run/aws-sqsd/default.pid")).orThrow();

            scene.assertReleasedBy(scene.drain(SPEC));

            Await.until(
                    "the unit to end",
                    () -> scene.machine
                            .run(Command.of("systemctl", "is-active", "sqsd"))
                            .stdout()
                            .equals("inactive\n"));
            assertThat(worker.starts()).isEqualTo(1);
        }
    }

    @Test
    void withNoSqsdTheRequestStillFinishesAndTheOutcomeSaysSo() {
        try (Scene scene = Scene.start()) {
            Job job = scene.workloads(DrainSpec.of(DrainStep.nginx())).get(0).start(Work.untilTold());
            assertThat(probe(scene).endsWith(16, "probe-failed")).contains("probe fail beanstalkWorker: found no sqsd");

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            job.finish();

            assertThat(drain.endsWith(12, "nothing-found")).contains("no sqsd");
            job.await(JobState.FINISHED);
        }
    }

    @Test
    void aProbeNamesWhatItFoundAndTouchesNothing() {
        try (Scene scene = Scene.start()) {
            Workload worker = scene.workloads(DrainSpec.of(DrainStep.beanstalkWorker(8123)))
                    .get(0);

            assertThat(probe(scene).endsWith(0, "probe-passed"))
                    .contains("found sqsd, pid " + worker.pid(), "found the application on 8123");
            assertThat(scene.send(DrainSpec.of(DrainStep.beanstalkWorker(9)), Map.of("Mode", "probe"))
                            .endsWith(0, "probe-passed"))
                    .contains("probe warn beanstalkWorker: found no application");

            worker.start(Work.lasting(Duration.ZERO)).await(JobState.FINISHED);
            assertThat(worker.signals()).isEmpty();
        }
    }

    private static Drain probe(Scene scene) {
        return scene.send(SPEC, Map.of("Mode", "probe"));
    }

    private static Workload start(Scene scene, Supervision supervision, SqsdModel model) {
        return Instances.orSkip(() -> Workloads.start(scene.machine, SPEC.steps(), supervision, model))
                .get(0);
    }

    private static boolean isLongHidden(Job job) {
        return job.hiddenFor().compareTo(NEVER.dividedBy(2)) > 0;
    }

    private static List<Job> fiveMore(Workload worker) {
        return more(worker, 5);
    }

    private static List<Job> more(Workload worker, int count) {
        Await.until("nginx to stop listening", worker::isQuiet);
        return Stream.generate(() -> worker.offer(Work.untilTold()))
                .limit(count)
                .toList();
    }

    private static void awaitPaused(Scene scene, Workload worker, boolean paused) {
        Await.until(
                "sqsd to be " + (paused ? "paused" : "running"),
                () -> (scene.machine.processState(worker.pid()).orElseThrow() == 'T') == paused);
    }
}
