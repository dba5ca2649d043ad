package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class UserLinesTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    @Test
    void quietRunsOnceThenIdleUntilItSucceedsThenAfter() throws IOException {
        try (Scene scene = Scene.start()) {
            String note = " >>" + scene.file("runs");
            DrainSpec spec = Scene.spec(DrainStep.command(
                            "echo quiet" + note, "echo idle" + note + "\ntest -e " + scene.file("done")))
                    .withAfter(
                            List.of(
                                    "echo '{{.State}}' {{ HookName }}" + note,
                                    "echo \"$AWS_SSM_INSTANCE_ID $AWS_REGION ${AWS_PROFILE-none}\"" + note),
                            AMPLE);
            scene.environment.put("AWS_PROFILE", "the-agents-own");

            Drain drain = scene.drain(spec);
            Await.until(
                    "two runs of idle", () -> TextFiles.read(scene.file("runs")).contains("idle\nidle"));
            scene.assertHeldBy(drain);
            Files.createFile(scene.file("done"));

            scene.assertReleasedBy(drain);
            assertThat(scene.file("runs"))
                    .content()
                    .matches("quiet\n(idle\n)+"
                            + Pattern.quote("{{.State}} {{ HookName }}\n" + scene.instance.id() + " eu-west-1 none\n"));
        }
    }

    @Test
    void aFailedQuietIsReportedOnlyOnceTheWorkHasEnded() throws IOException {
        try (Scene scene = Scene.start()) {
            Drain drain = scene.drain(
                    Scene.spec(DrainStep.command("echo no such queue >&2; exit 194", "test -e " + scene.file("done"))));
            scene.assertHeldBy(drain);
            Files.createFile(scene.file("done"));

            assertThat(drain.endsWith(11, "step-failed")).contains("quiet exited with 194", "| no such queue");
        }
    }

    @Test
    void anIdleThatCannotRunHoldsTheInstanceAndFailsTheStep() {
        try (Scene scene = Scene.start()) {
            Drain drain = scene.drain(Scene.spec(DrainStep.command("true", "no-such-program")));
            drain.awaitOutput("idle could not be run");
            scene.assertHeldBy(drain);

            scene.send(Scene.spec(DrainStep.command("true", "no-such-program")), Scene.deadlineIn(0));

            assertThat(drain.endsWith(11, "step-failed")).contains("command not found");
        }
    }

    @Test
    void linesThatHangStallNeitherHeartbeatsNorOtherStepsAndEndAtTheDeadline() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            String hang = "trap '' TERM; sleep 600 & echo $! >>" + scene.file("pids") + "; wait";
            DrainSpec spec = Scene.spec(
                    DrainStep.command(hang, "true"),
                    DrainStep.command("true", hang),
                    DrainStep.processMatching("^worker "));

            Drain drain = scene.drain(spec);
            worker.awaitSignals(1);
            scene.awaitCalls(Scene.HEARTBEAT, 2);
            scene.send(spec, Scene.deadlineIn(0));

            assertThat(drain.endsWith(10, "timed-out"))
                    .contains("still waiting for quiet to end", "still waiting for idle");
            List<Long> hung = TextFiles.read(scene.file("pids"))
                    .lines()
                    .map(Long::valueOf)
                    .toList();
            assertThat(hung).hasSize(2);
            Await.until("the lines to be killed", () -> hung.stream().noneMatch(scene.machine::isRunning));
        }
    }

    @Test
    void theLogKeepsIdlesLastAnswerWhenTheDeadlineCutsTheNextRunShort() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.command(
                    "true",
                    "if mkdir %s 2>/dev/null; then echo 3 jobs left; exit 1; fi; touch %s; sleep 600"
                            .formatted(scene.file("first"), scene.file("second"))));
            Drain drain = scene.drain(spec);
            Await.until("a second run", () -> Files.exists(scene.file("second")));

            scene.send(spec, Scene.deadlineIn(0));

            assertThat(drain.endsWith(10, "timed-out")).contains("| 3 jobs left");
        }
    }

    @Test
    void anIdleThatHangsIsEndedSoThatTheNextRunCanAnswer() {
        try (Scene scene = Scene.start()) {
            String hangsOnce = "! mkdir " + scene.file("first") + " || sleep 600";

            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.command("true", hangsOnce))));

            assertThat(scene.file("first")).exists();
        }
    }

    @Test
    void aChildLeftBehindHoldsNeitherTheDrainNorTheCommand() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.command("sleep 600 &", "setsid sleep 600 & read -r _; true"))
                    .withAfter(List.of("sleep 600 & echo shipped"), AMPLE);

            Drain drain = scene.drain(spec);

            scene.assertReleasedBy(drain);
            assertThat(drain.command().stdout()).contains("| shipped");
        }
    }

    @Test
    void aLineThatKillsItsOwnGroupDoesNotKillTheDrain() {
        try (Scene scene = Scene.start()) {
            assertThat(scene.drain(Scene.spec(DrainStep.command("kill -KILL 0", "true")))
                            .endsWith(11, "step-failed"))
                    .contains("quiet exited with a signal");
        }
    }

    @Test
    void aFailedAfterLineDoesNotStopTheNextButTheirTimeLimitDoes() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.command("true", "true"))
                    .withAfter(List.of("exit 3", "sleep 600", "touch " + scene.file("late")), Duration.ofSeconds(4));

            assertThat(scene.drain(spec).endsWith(11, "step-failed"))
                    .contains(
                            "line 1 exited with 3",
                            "line 2 did not end within afterTimeout (4s)",
                            "line 3 was not run");

            assertThat(scene.file("late")).doesNotExist();
            assertThat(scene.isHeld()).isTrue();
        }
    }

    @Test
    void afterRunsWhenTheDrainHasTimedOutToo() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");
            DrainSpec spec = Scene.spec(DrainStep.processMatching("^worker "))
                    .withAfter(List.of("touch " + scene.file("shipped")), AMPLE);

            scene.drain(spec, Scene.deadlineIn(1)).endsWith(10, "timed-out");

            assertThat(scene.file("shipped")).exists();
        }
    }

    @Test
    void theOutcomeFitsSsmsOutputLimitHoweverMuchIsPrinted() {
        try (Scene scene = Scene.start()) {
            List<String> loud = new ArrayList<>(List.of("seq 2000000"));
            IntStream.range(0, 40).forEach(n -> loud.add("printf '%0120d\\n' {1..20}; exit " + n % 2));

            String output = scene.drain(
                            Scene.spec(DrainStep.command("true", "true")).withAfter(loud, AMPLE))
                    .endsWith(11, "step-failed");

            assertThat(output).hasSizeBetween(14_000, 24_000).contains("| 2000000");
            assertThat(scene.machine
                            .run(Command.shell("find /run/graceful-drain -size +1024k"))
                            .stdout())
                    .isEmpty();
        }
    }
}
