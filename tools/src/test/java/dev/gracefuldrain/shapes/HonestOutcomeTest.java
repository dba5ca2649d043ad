package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.script.Drain;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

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
