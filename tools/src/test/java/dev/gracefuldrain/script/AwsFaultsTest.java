package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.LifecycleActionResult;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Execution(CONCURRENT)
class AwsFaultsTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.processMatching("^worker "));

    @ParameterizedTest
    @EnumSource(names = {"THROTTLE", "SERVER_ERROR", "LOST_REPLY"})
    void failingCallsAreTriedAgainAndNeverEndTheDrain(Fault.Kind kind) {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.aws.faults().add(Fault.of(kind, Scene.HEARTBEAT));
            scene.aws.faults().add(Fault.of(kind, Scene.COMPLETE).times(2));

            Drain drain = scene.drain(SPEC);
            scene.awaitCalls(Scene.HEARTBEAT, 3);
            scene.assertHeldBy(drain);
            worker.finish();

            drain.endsWith(0, "drained");
            assertThat(scene.isHeld()).isFalse();
            assertThat(scene.calls(Scene.COMPLETE)).hasSize(3);
        }
    }

    @Test
    void aHangingEndpointStallsNeitherHeartbeatsNorTheDeadline() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.aws.faults().add(Fault.hang("*"));

            Drain drain = scene.drain(SPEC, Scene.deadlineIn(20));
            scene.awaitCalls(Scene.HEARTBEAT, 3);

            drain.endsWith(10, "timed-out");
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void aHangingCompletionIsLeftToTheDispatcher() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker").finish();
            scene.aws.faults().add(Fault.hang(Scene.COMPLETE));

            assertThat(scene.drain(SPEC).endsWith(0, "drained")).contains("so the dispatcher will");
        }
    }

    @Test
    void expiredCredentialsAreReplacedAndNeverShown() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            Drain drain = scene.drain(SPEC);
            drain.awaitOutput("waiting for");

            scene.instance.metadata().rotateCredentials(Duration.ofHours(1));
            scene.instance.metadata().expireTokens();
            Session fresh = scene.instance.metadata().credentials();
            int before = scene.calls(Scene.HEARTBEAT).size();
            Await.until(
                    "a good heartbeat",
                    () -> scene.calls(Scene.HEARTBEAT).stream().skip(before).anyMatch(Call::succeeded));
            var hang = scene.aws
                    .faults()
                    .add(Fault.hang(Scene.COMPLETE).when(call -> !call.caller().isEmpty()));
            worker.finish();
            Await.until("a completion to hang", () -> hang.strikes() > 0);
            String visible = scene.machine
                    .run(Command.shell("cat /proc/[0-9]*/{cmdline,environ} /run/graceful-drain/*/*"))
                    .stdout();
            hang.remove();

            scene.assertReleasedBy(drain);
            assertThat(visible).contains("/graceful-drain\0-I");
            assertThat(visible + drain.command().stdout()).doesNotContain(fresh.secretKey(), fresh.token());
        }
    }

    @Test
    void aDrainEndsAsSkippedWhenSomeoneElseEndsTheAction() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");
            Drain drain = scene.drain(SPEC);
            drain.awaitOutput("waiting for");

            scene.group.deleteHook(Scene.HOOK);

            drain.endsWith(15, "skipped");
        }
    }

    @Test
    void theActionIsCompletedWithTheConfiguredResult() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker").finish();

            scene.assertReleasedBy(scene.drain(
                    new DrainSpec(SPEC.steps(), List.of(), SPEC.timing(), LifecycleActionResult.ABANDON, false)));

            assertThat(scene.calls(Scene.COMPLETE).get(0).parameter("LifecycleActionResult"))
                    .isEqualTo("ABANDON");
        }
    }
}
