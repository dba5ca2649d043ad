package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.workloads.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class WorkerRecipesTest {
    private static final String SIDEKIQ = "Sidekiq through its API";

    @Test
    void thePageHasNoRecipeThatTheseTestsLeaveOut() {
        assertThat(Recipes.blocks())
                .containsOnlyKeys(
                        "Celery",
                        CeleryOnRabbitMqTest.RECIPE,
                        "gunicorn",
                        "puma",
                        "Apache",
                        "php-fpm",
                        "A Procfile process",
                        SIDEKIQ);
    }

    @Test
    void celeryFinishesItsTaskAndLeavesTheNextWithTheBroker() {
        try (Scene scene = Scene.start()) {
            App app = withBroker(scene);
            app.start(celery());

            assertTaskFinishes(scene, app, Recipes.under("Celery"));
        }
    }

    @Test
    void aProcfileProcessIsNeitherKilledNorRestarted() {
        try (Scene scene = Scene.withSystemd()) {
            App app = withBroker(scene);
            app.startUnit("worker", celery());

            assertTaskFinishes(scene, app, Recipes.under("A Procfile process"));
            scene.assertEndsWithNoRestart("worker");
        }
    }

    @Test
    void sidekiqQuietedThroughRedisFinishesItsJobAndTakesNoMore() throws IOException {
        try (Scene scene = Scene.start()) {
            Workload sidekiq =
                    scene.workloads(DrainSpec.of(DrainStep.sidekiq())).get(0);
            try (Stream<Path> files = Files.walk(scene.machine.folder())) {
                Path socket = files.filter(file -> file.endsWith("redis.sock"))
                        .findFirst()
                        .orElseThrow();
                scene.machine.write("/etc/app.env", "REDIS_URL=unix://" + socket);
            }
            // Its first heartbeat, which says 0 busy, is then the one that the drain finds.
            Command isRegistered =
                    Command.shell("set -a; . /etc/app.env; ruby -r sidekiq/api -e 'exit Sidekiq::ProcessSet.new.any?'");
            Await.until(
                    "Sidekiq's first heartbeat",
                    () -> scene.machine.run(isRegistered).exitCode() == 0);
            Job job = sidekiq.start(Work.untilTold());

            Drain drain = scene.drain(Recipes.under(SIDEKIQ));

            Await.until("Sidekiq to be quiet", sidekiq::isQuiet);
            Job next = sidekiq.offer(Work.untilTold());
            scene.assertHeldBy(drain);
            job.finish();
            scene.assertReleasedBy(drain);
            scene.machine.kill();
            assertThat(List.of(job.state(), next.state())).containsExactly(JobState.FINISHED, JobState.QUEUED);
        }
    }

    private static String celery() {
        return Programs.require("celery") + " -A tasks worker --concurrency 1 --without-mingle --without-gossip";
    }

    private static App withBroker(Scene scene) {
        App app = new App(scene.machine);
        app.startRedis();
        return app;
    }

    /** The pool has one child, so the second task is at most prefetched. */
    private static void assertTaskFinishes(Scene scene, App app, DrainSpec spec) {
        app.run("python3 -c 'import tasks; tasks.run.delay(\"slow\"); tasks.run.delay(\"next\")'");
        Await.until("the task to start", () -> app.hasStarted("slow"));

        Drain drain = scene.drain(spec);

        scene.assertHeldBy(drain);
        app.finish("slow");
        scene.assertReleasedBy(drain);
        assertThat(app.hasFinished("slow")).isTrue();
        assertThat(app.hasStarted("next")).isFalse();
        assertThat(app.run("redis-cli LLEN celery")).isEqualTo("1\n");
    }
}
