package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.spec.DrainStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers as they are really started: by a shell, a launcher or a supervisor. */
@Execution(CONCURRENT)
class WrapperTest {
    private static final String WORKER = "bash /run/listener job-runner";

    /** The line's shell writes its pid to /run/app.pid. */
    private static Listener start(Scene scene, String line) {
        Listener worker = scene.listener("worker");
        scene.machine.startDaemon(Command.of("sh", "-c", line)
                .under(Command.shell("echo \"$SOURCE\" >/run/listener; echo $$ >/run/app.pid; exec \"$@\""))
                .with(worker.environment()));
        return worker.awaitStarts(1);
    }

    private static void assertOneSignalAndAFullWait(Scene scene, Listener worker, DrainStep step) {
        Drain drain = scene.drain(Scene.spec(step));
        scene.assertHeldBy(drain);
        assertThat(worker.signals()).containsExactly("TERM");
        assertThat(drain.command().stdout()).containsOnlyOnce("sent TERM").contains("sent TERM to pid " + worker.pid());
        worker.finish();
        scene.assertReleasedBy(drain);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exec timeout 1h " + WORKER,
                WORKER + " | while read line; do :; done",
                "exec flock /run/lock " + WORKER
            })
    void ofAllThatMatchesOnlyTheProgramIsSignalled(String line) {
        try (Scene scene = Scene.start()) {
            assertOneSignalAndAFullWait(scene, start(scene, line), DrainStep.processMatching("job-runner"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cd / && " + WORKER + " | cat", "echo '" + WORKER + "; true' >/run/run.sh; exec bash /run/run.sh"
            })
    void aPidFileThatNamesAShellLeadsToItsProgram(String line) {
        try (Scene scene = Scene.start()) {
            assertOneSignalAndAFullWait(scene, start(scene, line), DrainStep.processByPidFile("/run/app.pid"));
        }
    }

    @Test
    void whatAShellDoesAfterItsProgramIsWaitedFor() {
        try (Scene scene = Scene.start()) {
            start(scene, WORKER + "; sleep 4; touch " + scene.file("uploaded")).finish();

            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.processMatching("job-runner"))));

            assertThat(scene.file("uploaded")).exists();
        }
    }

    @Test
    void aSupervisorIsSuspendedWhileItsOtherWorkersAreBusyAndTheirOutputStillFlows() throws IOException {
        try (Scene scene = Scene.start()) {
            Path chatty = Files.writeString(scene.file("chatty"), """
                    trap : TERM
                    until [[ -e $0.go ]]; do sleep 0.1; done
                    head -c 1000000 /dev/zero && touch "$0.done"
                    """);
            Listener quick = scene.listener("quick");
            // The loop holds the only reading end of the chatty worker's output.
            scene.machine.startDaemon(Command.shell(
                            "exec 5< <(exec -a worker bash \"$1\"); while true; do (exec -a worker bash -c 'eval \"$SOURCE\"' 5<&-); done",
                            chatty.toString())
                    .with(quick.environment()));
            quick.awaitStarts(1).finish();

            Drain drain = scene.drain(Scene.spec(DrainStep.processMatching("^worker ")));
            drain.awaitOutput("Suspended pid");
            Await.until("the replacement to exit", () -> quick.pids().stream().noneMatch(scene.machine::isRunning));
            scene.assertHeldBy(drain);
            Files.createFile(scene.file("chatty.go"));

            scene.assertReleasedBy(drain);
            assertThat(scene.file("chatty.done")).exists();
            assertThat(quick.pids()).hasSize(2);
        }
    }

    @Test
    void pkillAndPgrepInALineFindTheWorkerAndNotTheLine() {
        try (Scene scene = Scene.start()) {
            Listener worker = start(scene, "exec " + WORKER);

            Drain drain =
                    scene.drain(Scene.spec(DrainStep.command("pkill -f job-runner; true", "! pgrep -f job-runner")));
            scene.assertHeldBy(drain);
            worker.finish();

            scene.assertReleasedBy(drain);
        }
    }
}
