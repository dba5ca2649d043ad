package dev.gracefuldrain.rehearsal.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.MissingProgramException;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.ProcessStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Instances;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The workloads must tell a real drain from none, so each is stopped here by hand, rightly and wrongly. */
@Execution(CONCURRENT)
class WorkloadsTest {
    private static final ProcessStep WEB_PID = DrainStep.processByPidFile("/var/pids/web.pid");

    static Stream<List<DrainStep>> machines() {
        return Stream.of(
                List.of(DrainStep.nginx(), DrainStep.sidekiq()),
                List.of(DrainStep.nginx(), DrainStep.port(8000), DrainStep.systemd("web"), WEB_PID),
                List.of(DrainStep.port(80), DrainStep.command("true", "true"), DrainStep.processMatching("^a b$")),
                List.of(DrainStep.beanstalkWorker(), DrainStep.nginx(), DrainStep.nginx("/opt/second/nginx.pid")));
    }

    @ParameterizedTest
    @MethodSource("machines")
    void aKillLosesTheRunningJobsAndNotTheFinishedOnes(List<DrainStep> steps) {
        try (LocalInstance instance = instanceFor(steps)) {
            List<Workload> all = start(instance, steps, Supervision.BARE).all();
            List<Job> brief = all.stream()
                    .map(each -> each.start(Work.lasting(Duration.ofMillis(200))))
                    .toList();
            List<Job> endless =
                    all.stream().map(each -> each.start(Work.untilTold())).toList();
            brief.forEach(job -> job.await(JobState.FINISHED));
            assertThat(endless).extracting(Job::state).containsExactly(JobState.RUNNING, JobState.RUNNING);

            instance.kill();

            assertThat(endless).extracting(Job::record).allSatisfy(record -> {
                assertThat(record.state()).isEqualTo(JobState.LOST);
                assertThat(record.endedAt()).isEqualTo(instance.killedAt());
            });
            assertThat(brief).extracting(Job::record).allSatisfy(record -> {
                assertThat(record.state()).isEqualTo(JobState.FINISHED);
                assertThat(record.endedAt().orElseThrow())
                        .isAfter(record.startedAt().orElseThrow().plusMillis(190));
            });
        }
    }

    @Test
    void nginxFinishesItsRequestAfterQuitAndRefusesTheNext() {
        try (LocalInstance instance = instanceFor(List.of())) {
            Workload nginx = only(instance, DrainStep.nginx("/var/pids/nginx.pid"), Supervision.BARE);
            Job job = nginx.start(Work.untilTold());
            assertThat(nginx.isQuiet()).isFalse();

            instance.run(Command.shell("kill -QUIT $(</var/pids/nginx.pid)")).orThrow();
            Await.until("nginx to stop listening", nginx::isQuiet);

            assertThat(nginx.offer(Work.untilTold()).state()).isEqualTo(JobState.REFUSED);
            job.finish();
            job.await(JobState.FINISHED);
            assertThat(nginx.signals()).containsExactly(Signal.QUIT);
        }
    }

    @Test
    void aRequestIsLostWhenNginxDropsItsCallerButNotWhenTheCallerLeaves() {
        try (LocalInstance instance = instanceFor(List.of())) {
            Workload nginx = only(instance, DrainStep.nginx(), Supervision.BARE);
            Job dropped = nginx.start(Work.untilTold());
            Job left = nginx.start(Work.untilTold());
            left.abandon();

            instance.signalIfAlive(nginx.pid(), "TERM");

            dropped.await(JobState.LOST);
            assertThat(left.state()).isEqualTo(JobState.RUNNING);
            left.finish();
            left.await(JobState.FINISHED);
        }
    }

    @Test
    void aQuietSidekiqFinishesItsJobAndLeavesTheNextInRedis() {
        try (LocalInstance instance = instanceFor(List.of())) {
            Workload sidekiq = only(instance, DrainStep.sidekiq(), Supervision.BARE);
            Job job = sidekiq.start(Work.untilTold());

            instance.signalIfAlive(sidekiq.pid(), "TSTP");
            Await.until("Sidekiq to be quiet", sidekiq::isQuiet);
            Job next = sidekiq.offer(Work.untilTold());
            job.finish();
            instance.signalIfAlive(sidekiq.pid(), "TERM");
            Await.until("Sidekiq to exit", () -> !instance.isRunning(sidekiq.pid()));
            instance.kill();

            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(next.state()).isEqualTo(JobState.QUEUED);
            assertThat(sidekiq.signals()).containsExactly(Signal.TSTP, Signal.TERM);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TERM", "QUIT", "INT", "TSTP", "ALRM"})
    void aWorkerFinishesAfterItsSafeSignalAndTakesNoMore(Signal signal) {
        try (LocalInstance instance = instanceFor(List.of())) {
            Workload worker = only(instance, WEB_PID.withSignal(signal), Supervision.BARE);
            Job job = worker.start(Work.untilTold());

            instance.run(Command.shell("kill -s $1 $(</var/pids/web.pid)", signal.name()))
                    .orThrow();
            Await.until("the signal", worker::isQuiet);
            Job next = worker.offer(Work.untilTold());
            job.finish();
            Await.until("the worker to exit", () -> !instance.isRunning(worker.pid()));

            assertThat(List.of(job.state(), next.state())).containsExactly(JobState.FINISHED, JobState.QUEUED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"kill -QUIT $1", "kill -TERM -- -$1", "while kill -TERM $1; do sleep 0.1; done"})
    void aWorkerLosesItsJobToAWrongSignalAGroupSignalOrASecondOne(String mistake) {
        try (LocalInstance instance = instanceFor(List.of())) {
            Workload worker = only(instance, WEB_PID, Supervision.BARE);
            Job job = worker.start(Work.untilTold());

            instance.run(Command.shell(mistake, Long.toString(worker.pid())));

            assertThat(job.await(JobState.LOST).runs()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"RESTARTING", "SYSTEMD"})
    void aSupervisorBringsBackWhatWasStopped(Supervision supervision) {
        List<DrainStep> steps = List.of(WEB_PID, DrainStep.nginx());
        try (LocalInstance instance =
                Instances.start(InstanceOptions.defaults().withSystemd(supervision == Supervision.SYSTEMD))) {
            for (Workload workload : start(instance, steps, supervision).all()) {
                instance.signalIfAlive(workload.pid(), "TERM");

                Await.until(workload.name() + " to come back", () -> workload.starts() == 2);
                assertThat(instance.isRunning(workload.pid())).isTrue();
            }
        }
    }

    @Test
    void theStandInForACommandIsIdleOnlyWhenItsJobsHaveEnded() {
        try (LocalInstance instance = instanceFor(List.of())) {
            List<DrainStep> steps = List.of(DrainStep.command("reboot", "reboot"));
            Workloads workloads = start(instance, steps, Supervision.BARE);
            CommandStep step = (CommandStep) Workloads.standInSteps(steps).get(0);
            Command idle = Command.of("sh", "-c", step.idle().orElseThrow());
            Job job = workloads.get(0).start(Work.untilTold());

            instance.run(Command.of("sh", "-c", step.quiet().orElseThrow())).orThrow();
            Job next = workloads.get(0).offer(Work.untilTold());

            assertThat(instance.run(idle).exitCode()).isNotZero();
            job.finish();
            Await.until("idle to succeed", () -> instance.run(idle).exitCode() == 0);
            assertThat(List.of(job.state(), next.state())).containsExactly(JobState.FINISHED, JobState.QUEUED);
        }
    }

    @Test
    void aRegexThatNothingMatchesIsRefusedByName() {
        try (LocalInstance instance = instanceFor(List.of())) {
            assertThatThrownBy(() -> only(instance, DrainStep.processMatching("a^b"), Supervision.BARE))
                    .isInstanceOf(InvalidValueException.class)
                    .hasMessageContainingAll("match", "a^b", "pidFile");
        }
    }

    @Test
    void aMissingProgramNamesItsPackage() {
        try (LocalInstance instance = instanceFor(List.of())) {
            // Debian keeps nginx in /usr/sbin, which this instance alone now finds empty.
            Command hidden = Command.shell("mount --no-mtab -t tmpfs empty /usr/sbin && exec \"$@\"");

            assertThat(instance.run(Command.java(Missing.class)
                                    .with("PATH", "/usr/bin")
                                    .under(hidden))
                            .orThrow())
                    .isEqualTo("nginx is not installed (Debian package nginx)\n");
        }
    }

    private static LocalInstance instanceFor(List<DrainStep> steps) {
        return Instances.start(InstanceOptions.defaults().withSystemd(Workloads.needSystemd(steps)));
    }

    private static Workload only(LocalInstance instance, DrainStep step, Supervision supervision) {
        return start(instance, List.of(step), supervision).get(0);
    }

    private static Workloads start(LocalInstance instance, List<DrainStep> steps, Supervision supervision) {
        return Instances.orSkip(() -> Workloads.start(instance, steps, supervision));
    }

    static final class Missing {
        private Missing() {}

        public static void main(String[] arguments) {
            try {
                Workloads.requirePrograms(List.of(WEB_PID, DrainStep.nginx()));
            } catch (MissingProgramException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
