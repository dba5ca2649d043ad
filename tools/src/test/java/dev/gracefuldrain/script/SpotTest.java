package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class SpotTest {
    private static final DrainSpec SPEC = Scene.spec(DrainStep.processMatching("^worker "));
    private static final Map<String, String> SPOT = Map.of("Mode", "spot");

    @Test
    void aLaterLifecycleDrainJoinsTheSpotDrainAndCompletesTheAction() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.instance.warnOfSpotInterruption(Instant.now().plusSeconds(120));
            Drain spot = scene.send(SPEC, SPOT);
            spot.awaitOutput("waiting for");
            assertThat(scene.calls(Scene.HEARTBEAT)).isEmpty();

            Drain lifecycle = scene.drain(SPEC);
            lifecycle.awaitOutput("Joining");
            scene.assertHeldBy(spot);
            worker.finish();

            spot.endsWith(0, "drained");
            scene.assertReleasedBy(lifecycle);
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void aFinishedSpotDrainIsCompletedByTheFirstCommandThatHasAnAction() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker").finish();
            scene.instance.warnOfSpotInterruption(Instant.now().plusSeconds(120));

            scene.send(SPEC, SPOT).endsWith(0, "drained");
            scene.send(SPEC).endsWith(0, "drained");
            assertThat(scene.calls(Scene.COMPLETE)).isEmpty();

            scene.assertReleasedBy(scene.drain(SPEC));
        }
    }

    @Test
    void theLastCallComesEarlyEnoughToRequeueBeforeTheInstanceIsTaken() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.sidekiq());
            Job job = scene.workloads(spec).get(0).start(Work.untilTold());
            Instant taken = Instant.now().plusSeconds(45);
            scene.instance.warnOfSpotInterruption(taken);

            Drain spot = scene.send(spec, SPOT);
            spot.awaitOutput("sent TSTP");
            Drain lifecycle = scene.drain(spec);

            assertThat(spot.endsWith(10, "timed-out")).contains("until " + Drain.logTime(taken.minusSeconds(40)));
            lifecycle.endsWith(10, "timed-out");
            assertThat(job.record().state()).isEqualTo(JobState.REQUEUED);
        }
    }

    @Test
    void withNoNoticeOrOneToHibernateNothingIsTouched() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");

            scene.send(SPEC, SPOT).endsWith(13, "not-terminating");
            scene.instance.metadata().setSpotAction("hibernate", Instant.now());
            scene.send(SPEC, SPOT).endsWith(13, "not-terminating");
            scene.aws.faults().add(Fault.throttle("GetSpotInstanceAction"));
            scene.send(SPEC, SPOT).endsWith(14, "no-witness");

            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aSpotCommandWithNoNoticeCannotShortenARunningDrain() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            Drain drain = scene.drain(SPEC);
            drain.awaitOutput("waiting for");

            scene.send(SPEC, Map.of("Mode", "spot", "Deadline", "1")).awaitOutput("Joining");

            scene.assertHeldBy(drain);
            worker.finish();
            scene.assertReleasedBy(drain);
        }
    }
}
