package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.testing.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** The outcome of a quiet or of a deploy's hook claims only what was done. */
@Execution(CONCURRENT)
class StayOutcomeTest {
    private static final String WITH_METRICS = "require('http').createServer().listen(9464, '127.0.0.1');";

    @Test
    void aWorkerWithAPortForMetricsIsNamedWhenItIsSparedAndDrainedWhenAStepNamesIt() {
        try (Host host = Host.withSystemd()) {
            long worker = startBullWorker(host, WITH_METRICS);
            host.app.awaitPort(9464);
            Pauses guessing = new Pauses(host, "auto");

            assertThat(guessing.quiet().endsWith(19, "unverified")).containsPattern("outcome: .*pid " + worker);
            guessing.resume().endsWith(0, "");
            assertThat(guessing.predeploy().endsWith(0, "unverified")).containsPattern("outcome: .*pid " + worker);
            guessing.postdeploy().command().await().orThrow();
            assertThat(host.records.signals()).isEmpty();

            Pauses naming = new Pauses(host, "{type: systemd, unit: worker}");
            assertWaitsFor(host, naming.predeploy(), "job", "drained");
            naming.postdeploy().endsWith(0, "resumed");
            host.app.run("node bull-worker.js next");
            host.records.awaitStart("next");
            assertWaitsFor(host, naming.quiet(), "next", "quiet");
        }
    }

    @Test
    void anUnknownNodeWorkerThatMayHaveNoHandlerIsRefusedAndFinishesItsJob() {
        try (Host host = Host.withSystemd()) {
            startBullWorker(host, "process.on = () => process;");
            Pauses orders = new Pauses(host, "auto");
            String before = orders.settings();

            assertThat(orders.quiet().endsWith(20, "refused")).contains("nothing was touched", "name it in a step");

            host.records.finish("job");
            Await.until(
                    "the job to finish", () -> host.records.finishedAt("job").isPresent());
            assertThat(orders.settings()).isEqualTo(before);
        }
    }

    @Test
    void onADockerWorkerTheHookWaitsForAJobBehindTheBridgeButNotForAnIdleConnection() {
        try (Host host = Host.withSystemd()) {
            Containers containers = Containers.start(host);
            containers.startServer("bridge", 0);
            host.records.awaitPids("servers", 1);
            String address = containers
                    .run("docker inspect --format '{{.NetworkSettings.Networks.bridge.IPAddress}}' shop")
                    .strip();
            host.app.machine.write("/etc/aws-sqsd.d/default.yaml", "---\nhttp_port: 80\n");
            // The first brace ends the server block that these lines are put in, since an upstream must be outside it.
            host.app.startNginx("""
                    location / { proxy_pass http://docker; proxy_http_version 1.1; proxy_set_header Connection ""; } }
                    upstream docker { server %s:8000; keepalive 256;""".formatted(address));
            RunningCommand sqsd = host.app.begin("curl --silent http://127.0.0.1/job/job");
            host.records.awaitStart("job");
            host.app.run("curl --silent --fail http://127.0.0.1/");
            // Beanstalk stops sqsd before any hook runs.
            sqsd.killGroup();

            assertWaitsFor(host, new Pauses(host, "auto").predeploy(), "job", "drained");

            assertThat(host.records.signalsTo("server")).isEmpty();
        }
    }

    /** Returns the pid of a BullMQ worker that has begun a job, and ran these lines first. */
    private static long startBullWorker(Host host, String prelude) {
        Application.requireNodePackage("bullmq");
        host.app.startRedis();
        host.app.write("main.js", prelude + "\nrequire('./bull-worker.js');");
        host.app.startProcfileUnit("worker", Programs.require("node") + " main.js");
        host.app.run("node bull-worker.js job");
        return host.records.awaitStart("job");
    }

    private static void assertWaitsFor(Host host, Drain script, String job, String outcome) {
        host.keepWorking(script);
        assertThat(script.command().isAlive()).as(script.command().stdout()).isTrue();
        host.records.finish(job);
        script.endsWith(0, outcome);
        assertThat(host.records.finishedAt(job)).isPresent();
    }
}
