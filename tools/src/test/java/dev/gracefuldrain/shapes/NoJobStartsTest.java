package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** While a quiet holds or the instance terminates, a deploy or a restart begins no job. */
@Execution(CONCURRENT)
class NoJobStartsTest {
    @Test
    void aBacklogWaitsThroughADeployAndARestartAndNothingOfOursIsLeft() {
        try (Host host = Host.withSystemd()) {
            host.app.startProcfileUnit("jobs", host.app.worker("plain"));
            host.records.awaitPids("workers", 1);
            Pauses pauses = new Pauses(host, "auto");
            String before = pauses.settings();
            pauses.quiet().endsWith(0, "quiet");
            List<String> backlog =
                    IntStream.range(0, 50).mapToObj(number -> "job-" + number).toList();
            backlog.forEach(host.records::finish);
            backlog.forEach(host.records::offer);

            pauses.predeploy().endsWith(0, "drained");
            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stopApplication();
            deploy.startApplication();
            pauses.postdeploy().endsWith(0, "quiet");
            Scene.letTimePass();
            assertThat(host.records.started()).as("jobs begun by the deploy").isEmpty();

            host.app.run("systemctl restart eb-app.target jobs");
            Scene.letTimePass();
            assertThat(host.records.started()).as("jobs begun by the restart").isEmpty();

            pauses.resume().endsWith(0, "resumed");
            pauses.assertTakesAJob("last");
            assertThat(backlog).allMatch(job -> host.records.finishedAt(job).isPresent());
            pauses.awaitSettings(before);
            Leftovers.awaitNone(pauses);
        }
    }

    @Test
    void aQuietThatFollowsAFailedDeploysHookHoldsThroughARestart() {
        try (Host host = Host.withSystemd()) {
            host.app.startProcfileUnit("jobs", host.app.worker("plain"));
            host.records.awaitPids("workers", 1);
            Pauses pauses = new Pauses(host, "auto");
            pauses.predeploy().endsWith(0, "drained");
            pauses.quiet().endsWith(0, "quiet");
            host.records.offer("next");

            host.app.run("systemctl restart jobs");

            pauses.assertTakesNoJob("next");
            pauses.resume().endsWith(0, "resumed");
            pauses.assertTakesAJob("next");
        }
    }

    /** supervisord wakes in another order once it has been suspended for longer than its one-second loop. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void supervisordStartsNoWorkerAfterALongJob(boolean aLaterQuietTakesOver) {
        try (Host host = Host.start()) {
            Supervisor.SUPERVISORD.start(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));
            host.records.awaitPids("workers", 1);
            host.records.start("job");
            Pauses pauses = new Pauses(host, "{type: process, match: job-worker}");
            Drain quiet = pauses.quiet();
            host.awaitWaiting(quiet);
            if (aLaterQuietTakesOver) {
                quiet = pauses.quiet();
                host.awaitWaiting(quiet);
            }
            host.records.offer("next");
            host.app.run("sleep 2");

            host.records.finish("job");

            quiet.endsWith(0, "quiet");
            pauses.assertTakesNoJob("next");
            assertThat(host.records.pids("workers")).hasSize(1);
            pauses.resume().endsWith(0, "resumed");
            pauses.assertTakesAJob("next");
        }
    }

    @Test
    void afterAScaleInDuringTheHookTheDeploysNewContainerTakesNoJob() {
        try (Host host = Host.withSystemd()) {
            Containers containers = Containers.start(host);
            containers.startWorker();
            host.records.start("job");
            Pauses hooks = new Pauses(host, "auto");
            Drain hook = hooks.predeploy();
            host.awaitWaiting(hook);
            Drain drain = host.scene.drain(hooks.spec());
            hook.awaitOutput("terminating");
            host.assertFinishes(drain, "job");
            hook.endsWith(0, "terminating");

            try {
                host.app.run("systemctl start docker");
                containers.run("docker rm --force jobs");
                containers.startWorker();
            } catch (IllegalStateException e) {
                // The deploy may fail on an instance that is about to go.
                assertThat(e).hasMessageContaining("docker");
            }
            hooks.postdeploy().endsWith(0, "terminating");

            hooks.assertTakesNoJob("too-late");
            assertThat(host.records.started()).containsExactly("job");
        }
    }
}
