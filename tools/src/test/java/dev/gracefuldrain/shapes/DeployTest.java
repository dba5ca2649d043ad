package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A deploy's hooks, on Procfile units under a real systemd. */
@Execution(CONCURRENT)
class DeployTest {
    private static final List<String> JOBS = List.of("sidekiq-job", "celery-job");

    @Test
    void sidekiqAndCeleryLoseTheirJobsToAPlainDeployAndFinishThemWithTheHooks() {
        try (Host host = Host.withSystemd()) {
            Application app = host.app;
            app.startRedis();
            app.startProcfileUnit("sidekiq", app.sidekiq());
            app.startProcfileUnit(
                    "celery",
                    Programs.require("celery") + " -A tasks worker --concurrency=1 --without-mingle --without-gossip");
            Site site = Site.start(host);
            Pauses hooks = new Pauses(host, Host.spec("after: touch " + app.file("after")));
            InPlaceDeploy deploy = new InPlaceDeploy(app.machine);

            enqueue(app, "cut-").forEach(host.records::awaitStart);
            deploy.stopApplication();
            assertThat(host.records.unfinishedAt(Instant.now()))
                    .containsExactlyInAnyOrder("cut-sidekiq-job", "cut-celery-job");
            // Sidekiq may have put its job back.
            app.run("redis-cli FLUSHALL");
            deploy.startApplication();

            List<String> running = enqueue(app, "");
            running.forEach(host.records::awaitStart);
            String before = hooks.settings();
            site.startAsking();
            Drain hook = hooks.predeploy();
            host.keepWorking(hook);
            List<String> next = enqueue(app, "next-");
            Scene.letTimePass();
            assertThat(hook.command().isAlive()).as(hook.command().stdout()).isTrue();
            running.forEach(host.records::finish);
            assertThat(hook.endsWith(0, "drained")).contains("Left pid");
            site.assertAlwaysAnswered();
            assertThat(host.records.started()).doesNotContainAnyElementsOf(next);
            assertThat(app.run("systemctl show --value --property=TimeoutStopUSec sidekiq celery web"))
                    .containsPattern("(2s\\s+){3}");

            deploy.stopApplication();
            deploy.startApplication();
            String newCode = app.run("systemctl show --property=MainPID sidekiq celery");
            hooks.postdeploy().endsWith(0, "resumed");

            next.forEach(host.records::awaitStart);
            assertThat(app.run("systemctl show --property=MainPID sidekiq celery"))
                    .isEqualTo(newCode);
            assertThat(running).allSatisfy(job -> {
                assertThat(host.records.finishedAt(job)).isPresent();
                assertThat(host.records.pids(job + ".started")).hasSize(1);
            });
            assertThat(app.folder.resolve("after")).doesNotExist();
            hooks.awaitSettings(before);
        }
    }

    @Test
    void aFirstDeployFindsNothingAndLeavesNothing() {
        try (Host host = Host.withSystemd()) {
            Pauses hooks = new Pauses(host, "auto, sidekiq, {type: systemd, unit: jobs}");
            String before = hooks.settings();

            hooks.predeploy().endsWith(0, "drained");

            assertThat(hooks.settings()).isEqualTo(before);
            assertThat(hooks.postdeploy().command().await().orThrow()).isEmpty();
        }
    }

    @Test
    void afterADeployThatStoppedTheWorkersAndThenFailedTheyComeBackByThemselves() {
        try (Host host = withAWorker()) {
            Pauses hooks = new Pauses(host, "auto");
            String before = hooks.settings();

            hooks.predeploy(Pauses.AN_HOUR, Duration.ofSeconds(5)).endsWith(0, "drained");
            new InPlaceDeploy(host.app.machine).stopApplication();

            hooks.assertTakesAJob("next");
            hooks.awaitSettings(before);
        }
    }

    @Test
    void afterAHookIsKilledItsWorkerFinishesItsJobAndComesBack() {
        try (Host host = withAWorker()) {
            Pauses hooks = new Pauses(host, "auto");
            host.records.start("job");
            String before = hooks.settings();
            Drain hook = hooks.predeploy();
            host.awaitWaiting(hook);

            hook.kill();
            Await.until(
                    "the timer to wait",
                    () -> host.app
                            .begin("cat /run/graceful-drain/@quiet/timer.log")
                            .await()
                            .stdout()
                            .contains("waiting for"));
            host.records.finish("job");

            hooks.assertTakesAJob("next");
            assertThat(host.records.finishedAt("job")).isPresent();
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
            hooks.awaitSettings(before);
        }
    }

    @Test
    void aJobThatOutlastsTheWaitNeitherFailsTheDeployNorHangsItsStop() {
        try (Host host = withAWorker()) {
            Pauses hooks = new Pauses(host, "auto");
            host.records.start("endless");

            hooks.predeploy(Duration.ofSeconds(2), Pauses.AN_HOUR).endsWith(0, "timed-out");

            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stopApplication();
            deploy.startApplication();
            hooks.postdeploy().endsWith(0, "resumed");
            hooks.assertTakesAJob("next");
        }
    }

    @Test
    void aWorkerWithNoWayBackIsLeftToTheDeployAndTheOthersAreDrained() {
        try (Host host = withAWorker()) {
            host.app.start(host.app.worker("plain"));
            List<Long> workers = host.records.awaitPids("workers", 2);

            String log = new Pauses(host, "{type: process, match: job-worker}")
                    .predeploy()
                    .endsWith(0, "refused");

            assertThat(log).contains("pid " + workers.get(1), "no supervisor");
            assertThat(host.records.signals()).extracting(Records.Received::pid).containsExactly(workers.get(0));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SUPERVISORD", "RUNIT"})
    void aSupervisorStartsNothingUntilTheDeployAsksIt(Supervisor supervisor) {
        try (Host host = Host.start()) {
            new Shape(Launcher.NONE, supervisor, Shape.Kind.PLAIN, Shape.Step.MATCH, Shape.Load.IDLE).start(host.app);
            Pauses hooks = new Pauses(host, "{type: process, match: job-worker}");

            hooks.predeploy().endsWith(0, "drained");

            hooks.assertTakesNoJob("short-early");
            host.app.run("rm queue/short-early; "
                    + (supervisor == Supervisor.RUNIT
                            ? "sv restart ./service/main"
                            : Supervisor.supervisorctl(host.app) + " restart main"));
            long restarted = host.records.start("new-code");
            hooks.postdeploy().endsWith(0, "resumed");
            assertThat(host.records.signals()).noneMatch(signal -> signal.pid() == restarted);
            assertThat(host.records.signalsTo("bystander")).isEmpty();
        }
    }

    @Test
    void aScaleInDuringTheHookTakesOverAndTheDeployStartsNoWorker() {
        try (Host host = withAWorker()) {
            Pauses hooks = new Pauses(host, "auto");
            host.records.start("job");
            Drain hook = hooks.predeploy(Duration.ofSeconds(8), Duration.ofSeconds(1));
            host.awaitWaiting(hook);

            Drain drain = host.scene.drain(hooks.spec(), Map.of());
            hook.awaitOutput("terminating");
            assertThat(Host.awaitEnd(hook, Duration.ofSeconds(8)))
                    .as("the hook ended at its own limit")
                    .isFalse();
            host.assertFinishes(drain, "job");
            hook.endsWith(0, "terminating");
            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stopApplication();
            deploy.startApplication();
            hooks.postdeploy().endsWith(0, "terminating");

            hooks.assertTakesNoJob("too-late");
            assertThat(host.records.pids("workers")).hasSize(1);
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        }
    }

    @Test
    void aDeployDuringAnOperatorsQuietLeavesTheNewWorkersQuietToo() {
        try (Host host = withAWorker()) {
            Pauses pauses = new Pauses(host, "auto");
            String before = pauses.settings();
            pauses.quiet().endsWith(0, "quiet");

            pauses.predeploy().endsWith(0, "drained");
            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stopApplication();
            deploy.startApplication();
            pauses.postdeploy().endsWith(0, "quiet");

            pauses.assertTakesNoJob("short-early");
            assertThat(host.records.pids("workers")).hasSize(1);
            pauses.resume().endsWith(0, "resumed");
            pauses.assertTakesAJob("next");
            pauses.awaitSettings(before);
        }
    }

    private static Host withAWorker() {
        Host host = Host.withSystemd();
        host.app.startProcfileUnit("jobs", host.app.worker("plain"));
        host.records.awaitPids("workers", 1);
        return host;
    }

    private static List<String> enqueue(Application app, String prefix) {
        List<String> names = JOBS.stream().map(job -> prefix + job).toList();
        app.enqueueForSidekiq(names.get(0));
        app.run("python3 -c 'import tasks; tasks.run.delay(\"" + names.get(1) + "\")'");
        return names;
    }
}
