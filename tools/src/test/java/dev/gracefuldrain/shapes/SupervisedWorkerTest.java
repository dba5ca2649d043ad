package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.testing.Programs;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** A supervisor that would kill or block a worker, or that a user's own line needs. */
@Execution(CONCURRENT)
class SupervisedWorkerTest {
    private static final String WORKERS = "{type: process, match: job-worker}";

    @Test
    void aUnitThatReportsStoppingIsNotKilledAtItsStopTimeout() {
        try (Host host = Host.withSystemd()) {
            Supervisor.SYSTEMD_NOTIFY.start(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));
            host.records.start("job");

            host.assertFinishes(host.drain(WORKERS), "job");
        }
    }

    @Test
    void theShutdownAfterADrainEndsASuspendedSupervisordAtOnceAndStartsNoWorker() {
        try (Host host = Host.withSystemd()) {
            // The unit has the settings of Debian's own.
            Supervisor.SUPERVISORD.startAsUnit(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));
            host.records.start("job");
            host.assertFinishes(host.drain(WORKERS), "job");

            host.app.run("timeout 60 systemctl stop jobs");

            assertThat(host.app.run("systemctl show --value --property=Result jobs"))
                    .isEqualTo("success\n");
            assertThat(host.records.pids("workers")).hasSize(1);
        }
    }

    @Test
    void pumasExitDoesNotMakeForemanKillSidekiq() {
        try (Host host = Host.start()) {
            host.app.startRedis();
            host.app.write("config.ru", "run ->(_) { [200, {}, []] }");
            String puma = Programs.require("puma") + " --bind tcp://127.0.0.1:9292 --pidfile /run/puma.pid";
            Supervisor.FOREMAN.start(host.app, Map.of("web", puma, "jobs", host.app.sidekiq()));
            host.app.startNginx("location / { proxy_pass http://127.0.0.1:9292; }");
            host.app.run("until curl --silent --fail http://127.0.0.1; do sleep 0.2; done");
            host.app.awaitTitle(host.app.startSidekiqJob("job"), " busy]");

            Drain drain =
                    host.drain("sidekiq, nginx, {type: port, port: 9292}, {type: process, pidFile: /run/puma.pid}");
            host.keepWorking(drain);

            host.assertFinishes(drain, "job");
        }
    }

    @Test
    void aBullMqJobFinishesWhenTheStepNamesPm2sOwnUnit() {
        try (Host host = Host.withSystemd()) {
            Application.requireNodePackage("bullmq");
            host.app.startRedis();
            Supervisor.PM2.startAsUnit(host.app, Map.of("bull", "node bull-worker.js"));
            host.app.run("node bull-worker.js job");
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: systemd, unit: jobs}"), "job");

            assertThat(host.records.signalsTo("worker")).hasSize(1);
        }
    }

    @Test
    void aWorkerThatLogsALotIsNotBlockedWhilePm2IsKeptFromRestartingAnother() {
        try (Host host = Host.start()) {
            Supervisor.PM2.start(host.app, Map.of("one", host.app.worker("chatty"), "two", host.app.worker("chatty")));
            host.records.awaitPids("workers", 2);
            host.records.start("job");

            host.assertFinishes(host.drain(WORKERS), "job");
        }
    }

    @Test
    void anAfterLineCanUseSupervisordThoughItWasKeptFromRestartingAWorker() {
        try (Host host = Host.start()) {
            String worker = host.app.worker("plain");
            Supervisor.SUPERVISORD.start(
                    host.app, Map.of("one", worker, "two", worker, "shipper", host.app.python("bystander.py shipper")));
            host.records.awaitPids("workers", 2);
            host.records.awaitPids("shippers", 1);
            host.records.start("job");

            Drain drain = host.scene.drain(Host.spec("""
                    steps: [%s]
                    after: [%s stop shipper]
                    """.formatted(WORKERS, Supervisor.supervisorctl(host.app))));
            host.keepWorking(drain);
            host.records.offerBacklog();
            host.records.finish("job");

            host.assertDrained(drain);
            assertThat(host.records.signalsTo("shipper")).containsExactly("TERM");
        }
    }

    @Test
    void aDrainThatIsEndedWhileAWorkerThatAnAfterLineLetStartIsBusyIsNotCalledDrained() {
        try (Host host = Host.start()) {
            Supervisor.SUPERVISORD.start(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));
            host.records.start("job");
            String line = host.app.write(
                    "wake.sh",
                    "until [ -e %s ]; do %s status; done"
                            .formatted(host.app.file("records/late.started"), Supervisor.supervisorctl(host.app)));
            Drain drain = host.scene.drain(Host.spec("""
                    steps: [%s]
                    heartbeatTimeout: 30s
                    after: [sh %s; echo woken]
                    """.formatted(WORKERS, line)));
            drain.awaitOutput("sent TERM");
            host.records.offer("late");
            host.records.finish("job");
            drain.awaitOutput("| woken");

            host.scene.group.deleteHook(Scene.HOOK);

            drain.endsWith(15, "skipped");
        }
    }
}
