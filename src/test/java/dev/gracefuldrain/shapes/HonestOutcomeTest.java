package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.SqsdModel;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The outcome says what became of the work, with no lie and no false alarm. */
@Execution(CONCURRENT)
class HonestOutcomeTest {
    @Test
    void aBusySidekiqThatIsKilledFromOutsideIsCutShort() {
        try (Host host = Host.start()) {
            host.app.startRedis();
            host.app.start(host.app.sidekiq());
            long sidekiq = host.app.startSidekiqJob("job");
            host.app.awaitTitle(sidekiq, "[1 of 1 busy]");
            Drain drain = host.drain("sidekiq");
            host.awaitWaiting(drain);

            host.scene.machine.signalIfAlive(sidekiq, "KILL");

            drain.endsWith(17, "cut-short");
            assertThat(host.scene.isHeld()).isTrue();
        }
    }

    @Test
    void aSecondStacksCommandThatComesAfterNginxHasDrainedEndsDrained() {
        try (Host host = Host.start()) {
            host.scene.group.putHook(Hook.terminating("second-stack", Duration.ofMinutes(10)));
            host.app.startNginx("");
            host.drain("nginx").endsWith(0, "drained");

            host.scene
                    .send(Host.spec("steps: [nginx]"), Map.of("HookName", "second-stack"))
                    .endsWith(0, "drained");

            assertThat(host.scene.isHeld()).isFalse();
        }
    }
}
