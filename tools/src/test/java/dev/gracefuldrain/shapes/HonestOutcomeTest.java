package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
    void anExitCodeThatTheUnitAllowsIsCleanThoughSystemdIsSlowToCollectIt() {
        try (Host host = Host.withSystemd()) {
            Drain drain = drainBusyUnit(host, "SuccessExitStatus=1\nExecStart=");
            // systemd collects no exit while a generator runs.
            String generator = host.app.write("slow", "#!/bin/sh\ntouch /run/generating\nsleep 3");
            host.app.run("ln -s " + generator + " /run/no-generators/");
            host.app.begin("systemctl daemon-reload");
            host.app.run("until [ -e /run/generating ]; do sleep 0.05; done");

            host.records.finish("job");

            host.assertDrained(drain);
        }
    }

    @Test
    void aUnitThatIgnoresEveryFailureDoesNotMakeOneClean() {
        try (Host host = Host.withSystemd()) {
            Drain drain = drainBusyUnit(host, "ExecStart=-");

            host.records.finish("job");

            assertThat(host.awaitRelease(drain).outcome()).isEqualTo("cut-short");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SYSTEMD_SIMPLE", "SUPERVISORD", "PM2"})
    void aBusyWorkerThatIsKilledBetweenTwoCommandsIsCutShort(Supervisor supervisor) {
        try (Host host = Host.withSystemd()) {
            supervisor.start(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));
            long worker = host.records.start("job");
            Drain first = host.drain("{type: process, match: job-worker}");
            host.awaitWaiting(first);
            first.kill();
            host.scene.machine.signalIfAlive(worker, "KILL");
            Scene.letTimePass();

            host.scene
                    .send(Host.spec("steps: [{type: process, match: job-worker}]"))
                    .endsWith(17, "cut-short");
        }
    }

    /** The unit's settings end where its command begins. Its worker exits with 1. */
    private static Drain drainBusyUnit(Host host, String settings) {
        host.app.startUnit("jobs", settings + host.app.startScript("main", host.app.worker("plain 1")));
        host.records.start("job");
        Drain drain = host.drain("{type: systemd, unit: jobs}");
        host.awaitWaiting(drain);
        return drain;
    }

    @Test
    void aWorkerWhoseParentExitsWhileTheScriptSeeksEvidenceIsWaitedFor() {
        try (Host host = Host.withSystemd()) {
            String parent = host.app.write("parent.sh", "trap 'exit 0' USR1; " + host.app.worker("plain") + " & wait");
            host.app.startUnit(
                    "jobs",
                    "RemainAfterExit=yes\nTimeoutStopSec=1\nExecStart="
                            + host.app.startScript("main", "bash " + parent));
            host.records.start("job");
            var hang = host.scene.aws.faults().add(Fault.hang(Scene.HEARTBEAT));
            Drain drain = host.drain("{type: systemd, unit: jobs}");
            Await.until("the script's first heartbeat", () -> hang.strikes() > 0);

            host.app.run(
                    "sleep 0.3; kill -USR1 $(cat main.pid); while [ -e /proc/$(cat main.pid) ]; do sleep 0.02; done");
            hang.remove();

            host.assertFinishes(drain, "job");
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
