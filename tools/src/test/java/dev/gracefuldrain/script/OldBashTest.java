package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** An old bash now and then loses the alarm that ends a {@code read -t}. Here it loses every one. */
@Execution(CONCURRENT)
class OldBashTest {
    private static final Path BASH = Path.of(".tools/bash/bin/bash").toAbsolutePath();

    @BeforeAll
    static void requireIt() {
        if (!Files.isExecutable(BASH)) {
            Programs.missing("bash 4.4 is not installed; scripts/test installs it");
        }
    }

    @Test
    void aDrainHeartbeatsWaitsAndRunsItsAfterLines() {
        try (Scene scene = Scene.start()) {
            DrainSpec spec = Scene.spec(DrainStep.nginx())
                    .withAfter(List.of("sleep 0.5; echo shipped by $BASH_VERSION"), Duration.ofMinutes(1));
            Job request = scene.workloads(spec).get(0).start(Work.untilTold());

            Drain drain = drain(scene, spec, Map.of());
            scene.awaitCalls(Scene.HEARTBEAT, 2);
            scene.assertHeldBy(drain);
            request.finish();

            scene.assertReleasedBy(drain);
            request.await(JobState.FINISHED);
            assertThat(drain.command().stdout()).contains("| shipped by 4.4");
        }
    }

    @Test
    void aStuckJobEndsAtItsDeadline() {
        try (Scene scene = Scene.start()) {
            scene.listener("worker").start("worker");

            drain(scene, Scene.spec(DrainStep.processMatching("^worker ")), Scene.deadlineIn(3))
                    .endsWith(10, "timed-out");
        }
    }

    private static Drain drain(Scene scene, DrainSpec spec, Map<String, String> parameters) {
        scene.scaleIn();
        return new Drain(scene.machine.start(
                scene.command(BASH.toString(), spec, parameters).under(Command.of("env", "--block-signal=ALRM"))));
    }
}
