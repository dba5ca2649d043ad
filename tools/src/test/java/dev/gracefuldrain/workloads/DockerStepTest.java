package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Real Docker and Compose, with an engine of the instance's own. */
@Execution(CONCURRENT)
class DockerStepTest {
    @Test
    void withNoStepsAComposeProjectFinishesItsRequestsAndItsJobWhileRedisAndTheSidecarStayUp() {
        try (Scene scene = Scene.withSystemd()) {
            ComposeProject project = ComposeProject.start(scene.machine);
            App app = project.app();
            project.enqueue("job");
            app.awaitStart("job");
            RunningCommand caller = app.request(80, "request");
            app.request(80, "left").killGroup();

            Drain drain = scene.drain(Scene.spec(DrainStep.auto()));

            scene.assertHeldBy(drain);
            project.enqueue("next");
            app.finish("request");
            assertThat(caller.await().stdout()).isEqualTo("done 200");
            for (String job : List.of("job", "left")) {
                scene.assertHeldBy(drain);
                assertThat(project.running()).contains("redis", "logs");
                app.finish(job);
                Await.until("job " + job + " to finish", () -> app.hasFinished(job));
            }
            scene.assertReleasedBy(drain);
            assertThat(app.hasStarted("next")).isFalse();
            assertOnlyTheseGoOn(project.docker(), project::running, "logs", "redis");
        }
    }

    @Test
    void aStepStopsOnlyWhatItNamesAndOrchestratorsContainersAreLeftAlone() {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            Docker docker = Instances.orSkip(() -> Docker.start(scene.machine));
            startWorker(docker, app, "own", "TERM", "--label=team=shop", "--stop-signal=SIGTERM", "--init");
            startWorker(docker, app, "quit", "QUIT", "--label=team=shop", "--stop-signal=SIGQUIT");
            startWorker(docker, app, "named", "USR1");
            startWorker(docker, app, "other", "TERM", "--label=team=mail");
            startWorker(docker, app, "task", "TERM", "--label=team=shop", "--label=com.amazonaws.ecs.task-arn=arn");
            startWorker(docker, app, "pod", "TERM", "--label=team=shop", "--label=io.kubernetes.pod.name=web");

            Drain drain = scene.drain(Scene.spec(
                    DrainStep.docker().withLabel("team=shop"),
                    DrainStep.docker().withName("named").withSignal(Signal.USR1)));

            List<String> drained = List.of("own", "quit", "named");
            scene.assertHeldBy(drain);
            drained.forEach(app::finish);
            scene.assertReleasedBy(drain);
            assertThat(drained).allMatch(app::hasFinished);
            assertOnlyTheseGoOn(docker, () -> running(docker), "other", "task", "pod");
            assertThat(app.run("cat *.signals").lines())
                    .containsExactlyInAnyOrder("own TERM", "quit QUIT", "named USR1");
            assertThat(drain.command().stdout()).contains("ECS", "Kubernetes");
        }
    }

    @Test
    void aSingleContainerIsNotBroughtBackByTheUnitThatRunsIt() {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            Docker docker = Instances.orSkip(() -> Docker.start(scene.machine));
            startWorker(docker, app, "app", "TERM");
            app.startProcfileUnit(
                    "eb-docker", Docker.CLIENT.require() + " -H unix:///run/docker.sock start --attach app");

            Drain drain = scene.drain(Scene.spec(DrainStep.auto()));

            scene.assertHeldBy(drain);
            app.finish("app");
            scene.assertReleasedBy(drain);
            Scene.letTimePass();
            assertThat(app.hasFinished("app")).isTrue();
            assertThat(app.run("cat app.signals")).isEqualTo("app TERM\n");
            assertOnlyTheseGoOn(docker, () -> running(docker));
        }
    }

    @Test
    void aKnownProgramGetsItsSafeSignalAndAnUnknownSidecarIsStoppedOnlyAfterIt() {
        Stream.of("sidekiq", "nginx").forEach(Programs::require);
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            Docker docker = Instances.orSkip(() -> Docker.start(scene.machine));
            app.startRedis();
            app.start("python3 jobs.py");
            app.writeNginxLocation("proxy_pass http://127.0.0.1:8000;");
            List<String> options = List.of(
                    "--restart=always",
                    "--stop-timeout=1",
                    "--network=host",
                    "--tmpfs=/run",
                    "--workdir=" + app.file(""));
            for (String line : List.of(SetUps.SIDEKIQ, "nginx -e stderr -c $PWD/nginx.conf -g 'daemon off;'")) {
                docker.startContainer(Path.of(app.file("")), options, List.of("sh", "-c", "exec " + line));
            }
            app.finish("sidecar");
            startWorker(docker, app, "sidecar", "TERM");
            app.run(SetUps.TO_SIDEKIQ + " job");
            app.awaitStart("job");
            List.of(80, 8000).forEach(app::awaitPort);
            RunningCommand caller = app.request(80, "request");

            Drain drain = scene.drain(Scene.spec(DrainStep.docker()));

            scene.assertHeldBy(drain);
            app.run(SetUps.TO_SIDEKIQ + " next");
            app.finish("request");
            assertThat(caller.await().stdout()).isEqualTo("done 200");
            scene.assertHeldBy(drain);
            assertThat(Path.of(app.file("sidecar.signals"))).doesNotExist();
            app.finish("job");
            scene.assertReleasedBy(drain);
            assertThat(app.hasFinished("job")).isTrue();
            assertThat(app.hasStarted("next")).isFalse();
            assertThat(drain.command().stdout()).contains("TSTP");
        }
    }

    /** Docker's list can show a container for a while after its last process has ended. */
    private static void assertOnlyTheseGoOn(Docker docker, Supplier<List<String>> running, String... names) {
        Await.until(
                () -> "Docker to list only " + List.of(names) + ", and not " + running.get(),
                Await.PATIENCE,
                () -> running.get().size() <= names.length);
        assertThat(running.get()).containsExactlyInAnyOrder(names);
        assertThat(docker.run(Command.shell("docker inspect --format={{.RestartCount}} $(docker ps --all --quiet)"))
                        .lines())
                .as("each container's restarts")
                .containsOnly("0");
    }

    private static List<String> running(Docker docker) {
        return docker.run(Command.of("docker", "ps", "--format={{.Names}}"))
                .lines()
                .toList();
    }

    /** A program that no catalog knows, under a shell. It has one job, named as its container is. */
    private static void startWorker(Docker docker, App app, String name, String safeSignal, String... options) {
        docker.startContainer(
                Path.of(app.file("")),
                Stream.concat(
                                Stream.of("--name=" + name, "--restart=always", "--stop-timeout=1", "--network=none"),
                                Stream.of(options))
                        .toList(),
                List.of("sh", "-c", "python3 \"$0\" \"$1\" \"$2\"; exit", app.file("one_job.py"), name, safeSignal));
        app.awaitStart(name);
    }
}
