package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.autoscaling.WarmPool;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
class GuardTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.processMatching("^worker "));

    @Test
    void anInstanceInServiceIsNotTouchedAndStillDrainsWhenItsTimeComes() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            DrainSpec spec = SPEC.withAfter(List.of("touch " + scene.file("after")), Duration.ofMinutes(1));

            scene.send(spec, Scene.deadlineIn(-60)).endsWith(13, "not-terminating");
            assertThat(worker.signals()).isEmpty();
            assertThat(scene.file("after")).doesNotExist();

            Drain drain = scene.drain(spec);
            scene.assertHeldBy(drain);
            worker.finish();
            scene.assertReleasedBy(drain);
        }
    }

    @Test
    void anotherToolsHookIsNoWitness() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");

            scene.drain(SPEC, Map.of("HookName", "not-ours")).endsWith(13, "not-terminating");

            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void withoutPermissionMetadataIsTheWitnessAndCompletionIsLeftToTheDispatcher() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.aws.faults().add(Fault.deny("*"));

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            worker.finish();

            assertThat(drain.endsWith(0, "drained")).contains("AccessDenied", "so the dispatcher will");
            assertThat(scene.calls(Scene.COMPLETE)).hasSize(1);
        }
    }

    @Test
    void metadataThatSaysInServiceIsNoWitness() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.aws.faults().add(Fault.deny("*"));

            assertThat(scene.send(SPEC).endsWith(14, "no-witness")).contains("InService");

            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aCommandWithNoWitnessTouchesNothingAndTheNextOneDrains() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker").finish();
            scene.aws.account().enable(Quirk.NO_TARGET_LIFECYCLE_STATE);
            var throttling = scene.aws.faults().add(Fault.throttle("*"));

            scene.drain(SPEC).endsWith(14, "no-witness");
            assertThat(worker.signals()).isEmpty();

            throttling.remove();
            scene.assertReleasedBy(scene.send(SPEC));
        }
    }

    @Test
    void whenRunCannotHoldItsStateTheWorkIsStillDrained() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.machine.run(Command.of("touch", "/run/graceful-drain")).orThrow();

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            worker.finish();

            assertThat(drain.endsWith(0, "drained")).contains("/run is full or cannot be written");
        }
    }

    @Test
    void metadataIsNotAskedWhenItIsDisabled() {
        try (Scene scene = Scene.start()) {
            scene.environment.put("AWS_EC2_METADATA_DISABLED", "True");

            scene.drain(SPEC).endsWith(14, "no-witness");

            assertThat(scene.aws.journal().calls()).isEmpty();
        }
    }

    @Test
    void withMetadataDisabledKeysInTheEnvironmentSignTheCalls() {
        try (Scene scene = Scene.start()) {
            scene.environment.put("AWS_EC2_METADATA_DISABLED", "true");
            scene.environment.putAll(scene.instance.metadata().credentials().environment());
            scene.listener("worker").start("worker").finish();

            scene.assertReleasedBy(scene.drain(SPEC));
        }
    }

    @Test
    void aSecondHoldWithNoRestartInBetweenIsDrainedAfresh() {
        try (Scene scene = Scene.start()) {
            scene.group.setWarmPool(new WarmPool("Stopped", true));
            scene.listener("first").start("worker").finish();
            Termination first = scene.scaleIn();
            scene.assertReleasedBy(scene.send(SPEC));
            first.finished().join();
            scene.group.putInService(scene.instance);
            Listener second = scene.listener("second").start("worker");

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            second.finish();

            scene.assertReleasedBy(drain);
        }
    }

    @Test
    void anInstanceBoundForAStoppedPoolDrainsAgainAfterItsNextUse() {
        try (Scene scene = Scene.start()) {
            scene.group.setWarmPool(new WarmPool("Stopped", true));
            scene.aws.faults().add(Fault.throttle(Scene.HEARTBEAT).times(1));
            scene.listener("first").start("worker").finish();
            Termination first = scene.scaleIn();
            assertThat(scene.send(SPEC).endsWith(0, "drained")).contains("metadata says Warmed:Stopped");
            first.finished().join();

            scene.machine.restart();
            scene.group.putInService(scene.instance);
            Listener second = scene.listener("second").start("worker");
            Drain drain = scene.drain(SPEC);

            scene.assertHeldBy(drain);
            second.finish();
            scene.assertReleasedBy(drain);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Running", "Hibernated"})
    void anInstanceThatWouldComeBackQuietIsNotTouched(String poolState) {
        try (Scene scene = Scene.start()) {
            scene.group.setWarmPool(new WarmPool(poolState, true));
            Listener worker = scene.listener("worker").start("worker");

            scene.drain(SPEC).endsWith(15, "skipped");

            assertThat(worker.signals()).isEmpty();
        }
    }
}
