package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Steps that name only nginx, on an instance that runs more. */
@Execution(CONCURRENT)
class UncoveredWorkTest {
    private static final DrainSpec NGINX = Scene.spec(DrainStep.nginx());

    @Test
    void aBusySidekiqIsNamedByTheProbeAndByTheOutcomeAndIsNotSignalled() {
        try (Scene scene = Scene.start()) {
            Workload sidekiq = sidekiqBesideNginx(scene);
            sidekiq.start(Work.untilTold());

            CommandResult probe =
                    scene.send(NGINX, Map.of("Mode", "probe")).command().await();
            String log = scene.drain(NGINX).endsWith(18, "uncovered");

            assertThat(probe.exitCode()).isNotZero();
            assertThat(probe.stdout()).containsPattern("(?mi)^probe fail uncovered: .*sidekiq");
            assertThat(log.lines().toList()).last().asString().contains("sidekiq", "ignore");
            assertThat(sidekiq.signals()).isEmpty();
            assertThat(scene.isHeld()).as("the dispatcher records it first").isTrue();
        }
    }

    @Test
    void anIgnoredSidekiqRaisesNoAlarm() {
        try (Scene scene = Scene.start()) {
            Workload sidekiq = sidekiqBesideNginx(scene);

            scene.assertReleasedBy(scene.drain(NGINX.withIgnore(List.of("^sidekiq"))));

            assertThat(sidekiq.signals()).isEmpty();
        }
    }

    @Test
    void aSidekiqThatSomeoneElseQuietedIsCovered() {
        try (Scene scene = Scene.start()) {
            Workload sidekiq = sidekiqBesideNginx(scene);
            scene.machine.signalIfAlive(sidekiq.pid(), "TSTP");
            Await.until(
                    "Sidekiq to say that it is quiet",
                    () -> scene.machine.commandLine(sidekiq.pid()).endsWith("stopping"));

            scene.assertReleasedBy(scene.drain(NGINX));
        }
    }

    @Test
    void anIdleWorkerThatCouldStillTakeAJobIsUncoveredButAServerBehindNginxIsNot() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            app.startRedis();
            app.start(Programs.require("gunicorn") + " jobs:web");
            app.start(Programs.require("rq") + " worker");
            app.startNginx("proxy_pass http://127.0.0.1:8000;");
            app.awaitPort(8000);
            app.finish("first");
            app.run(SetUps.TO_RQ + " first");
            Await.until("the worker's first job", () -> app.hasFinished("first"));

            String log = scene.drain(NGINX).endsWith(18, "uncovered");

            assertThat(log.lines().toList()).last().asString().contains("rq").doesNotContain("gunicorn");
        }
    }

    @Test
    void severalWorkersOfOneProgramAreReportedTogether() {
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            app.startRedis();
            app.startNginx("return 200;");
            for (String job : List.of("first", "second")) {
                app.start(Programs.require("rq") + " worker");
                app.run(SetUps.TO_RQ + " " + job);
                Await.until("a worker to take the job", () -> app.hasStarted(job));
            }

            String log = scene.drain(NGINX).endsWith(18, "uncovered");

            assertThat(log.lines().toList())
                    .last()
                    .asString()
                    .containsOnlyOnce("No step covers")
                    .contains("and 1 more");
        }
    }

    private static Workload sidekiqBesideNginx(Scene scene) {
        return scene.workloads(DrainSpec.of(DrainStep.sidekiq(), DrainStep.nginx()))
                .get(0);
    }
}
