package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class RepeatedCommandTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.processMatching("^worker "));

    @Test
    void twoCommandsForOneBusyInstanceNeitherSignalTwiceNorReleaseItEarly() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            DrainSpec spec = SPEC.withAfter(List.of("echo ran >>" + scene.file("after")), Duration.ofMinutes(1));
            List<Drain> drains = List.of(scene.drain(spec), scene.send(spec));

            Await.until(
                    "one to join the other",
                    () -> drains.stream()
                            .anyMatch(drain -> drain.command().stdout().contains("Joining")));
            worker.awaitSignals(1);
            Scene.letTimePass();
            assertThat(scene.isHeld()).isTrue();
            assertThat(drains).allMatch(drain -> drain.command().isAlive());
            worker.finish();

            drains.forEach(scene::assertReleasedBy);
            assertThat(worker.signals()).containsExactly("TERM");
            assertThat(scene.calls(Scene.COMPLETE)).hasSize(1);
            assertThat(scene.file("after")).hasContent("ran");
        }
    }

    @Test
    void aCommandAfterCompletionEndsAsTheDrainDid() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker").finish();
            scene.assertReleasedBy(scene.drain(SPEC));

            scene.send(SPEC).endsWith(0, "drained");

            assertThat(scene.calls(Scene.COMPLETE)).hasSize(1);
        }
    }

    @Test
    void aCommandAfterAnUncleanDrainDoesNotCallItClean() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.drain(SPEC, Scene.deadlineIn(1)).endsWith(10, "timed-out");
            worker.finish();

            scene.send(SPEC).endsWith(10, "timed-out");

            assertThat(scene.isHeld()).isTrue();
        }
    }

    @Test
    void aCommandThatTakesOverSignalsNothingTwiceAndWaitsThoughThePidFileIsGone() throws IOException {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            Path pidFile = Files.writeString(scene.file("worker.pid"), worker.pid() + "\n");
            DrainSpec spec = Scene.spec(DrainStep.processByPidFile(pidFile.toString()));
            Drain first = scene.drain(spec);
            first.awaitOutput("waiting for");
            first.kill();
            Files.delete(pidFile);

            Drain second = scene.send(spec);
            scene.assertHeldBy(second);
            worker.finish();

            scene.assertReleasedBy(second);
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void workThatEndedBetweenTwoCommandsCountsAsDrained() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            Drain first = scene.drain(SPEC);
            first.awaitOutput("waiting for");
            first.kill();
            worker.finish();
            Await.until("the worker to exit", () -> !scene.machine.isRunning(worker.pid()));

            scene.assertReleasedBy(scene.send(SPEC));
        }
    }

    @Test
    void aWaitingCommandTakesOverWithTheFirstOnesDeadline() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");
            Drain first = scene.drain(SPEC, Scene.deadlineIn(300));
            first.awaitOutput("waiting for");
            Drain second = scene.send(SPEC);
            second.awaitOutput("Joining");

            // Only the script itself, as the kernel kills when memory runs out: its heartbeats must end too.
            scene.machine.signalIfAlive(first.command().pid(), "KILL");

            assertThat(first.command().await().exitCode()).isEqualTo(137);
            second.awaitOutput("waiting for");
            assertThat(deadlineOf(second)).isEqualTo(deadlineOf(first));
        }
    }

    @Test
    void anEarlierDeadlineShortensARunningDrain() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");
            Drain first = scene.drain(SPEC);
            first.awaitOutput("waiting for");

            scene.send(SPEC, Scene.deadlineIn(1)).endsWith(10, "timed-out");

            first.endsWith(10, "timed-out");
        }
    }

    @Test
    void twoHooksOnOneInstanceSignalItsWorkerOnce() {
        try (Scene scene = Scene.start()) {
            scene.group.putHook(Hook.terminating("second-stack", Duration.ofMinutes(10)));
            Listener worker = scene.listener("worker").start("worker");
            List<Drain> drains = List.of(scene.drain(SPEC), scene.send(SPEC, Map.of("HookName", "second-stack")));

            drains.forEach(scene::assertHeldBy);
            worker.finish();

            drains.forEach(drain -> drain.endsWith(0, "drained"));
            assertThat(scene.isHeld()).isFalse();
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void anOldDrainIsForgottenSoARetainedInstanceDrainsAgain() {
        try (Scene scene = Scene.start()) {
            scene.drain(SPEC, Scene.deadlineIn(-1)).endsWith(12, "nothing-found");
            scene.machine
                    .run(Command.shell("for f in /run/graceful-drain/*/expires; do echo 1 >\"$f\"; done"))
                    .orThrow();
            Listener worker = scene.listener("worker").start("worker");

            Drain drain = scene.send(SPEC);
            scene.assertHeldBy(drain);
            worker.finish();

            scene.assertReleasedBy(drain);
        }
    }

    @Test
    void aUsersLinesRunOnceAcrossATakeover() throws IOException {
        try (Scene scene = Scene.start()) {
            String slow = "echo %s >>" + scene.file("runs") + "; until [ -e %s ]; do sleep 0.1; done";
            DrainSpec spec = Scene.spec(DrainStep.command(String.format(slow, "quiet", scene.file("go")), "true"))
                    .withAfter(List.of(String.format(slow, "after", scene.file("go-on"))), Duration.ofMinutes(1));
            Drain first = scene.drain(spec);
            first.awaitOutput("waiting for quiet");
            first.kill();

            Drain second = scene.send(spec);
            scene.assertHeldBy(second);
            Files.createFile(scene.file("go"));
            Await.until(
                    "after to start", () -> TextFiles.read(scene.file("runs")).contains("after"));
            second.kill();
            Drain third = scene.send(spec);
            third.awaitOutput("after line 1");
            Files.createFile(scene.file("go-on"));

            scene.assertReleasedBy(third);
            assertThat(scene.file("runs")).hasContent("quiet\nafter");
        }
    }

    private static String deadlineOf(Drain drain) {
        return Pattern.compile("Draining until (.*) at the latest")
                .matcher(drain.command().stdout())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}
