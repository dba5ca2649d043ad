package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A quiet takes no site down, and no deploy hangs on a hook or on what it has left. */
@Execution(CONCURRENT)
class SiteStaysUpTest {
    private static final String MATCH = "{type: process, match: job-worker}";

    @Test
    void aWebContainerThatIsSlowToListenServesAfterADeployDuringAQuiet() {
        try (Host host = Host.withSystemd()) {
            Containers containers = Containers.start(host);
            containers.startWorker();
            containers.startServer("host", 0);
            host.app.startNginx("location / { proxy_pass http://127.0.0.1:8000; }");
            host.records.awaitPids("workers", 1);
            SiteCaller site = new SiteCaller(host.app);
            Pauses pauses = new Pauses(host, "auto");
            pauses.quiet().endsWith(0, "quiet");
            pauses.predeploy().endsWith(0, "drained");

            site.excuse(() -> {
                containers.run("docker rm --force jobs shop");
                containers.startWorker();
                containers.startServer("host", 6);
                pauses.postdeploy().endsWith(0, "quiet");
            });

            Await.until(
                    () -> "the new worker to be told. " + pauses.timerLog(),
                    Host.PATIENCE,
                    () -> host.records.signalsTo("worker").size() == 2);
            pauses.assertTakesNoJob("next");
            pauses.resume().endsWith(0, "resumed");
            pauses.assertTakesAJob("next");
            site.assertAlwaysAnswered();
            assertThat(host.records.signalsTo("server")).isEmpty();
        }
    }

    @Test
    void supervisorctlReturnsAfterAJobHasOutlastedTheHooksWait() {
        try (Host host = Host.start()) {
            Supervisor.SUPERVISORD.start(host.app, Map.of("main", host.app.worker("plain")));
            host.records.start("endless");
            Pauses hooks = new Pauses(host, MATCH);
            hooks.predeploy(Duration.ofSeconds(2), Pauses.AN_HOUR).endsWith(0, "timed-out");

            supervisorctl(host, "restart all");

            hooks.postdeploy().endsWith(0, "resumed");
            hooks.assertTakesAJob("next");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void duringAQuietSupervisordAnswersAndRestartsAGunicornThatHasCrashed(boolean hasAJob) {
        try (Host host = Host.start()) {
            host.app.write("shop.py", "def web(_, respond):\n    respond('200 OK', [])\n    return []");
            String gunicorn = Programs.require("gunicorn") + " --bind 127.0.0.1:80 shop:web";
            Supervisor.SUPERVISORD.start(host.app, Map.of("main", host.app.worker("plain"), "web", gunicorn));
            host.records.awaitPids("workers", 1);
            SiteCaller site = new SiteCaller(host.app);
            if (hasAJob) {
                host.records.start("job");
            }
            Pauses orders = new Pauses(host, MATCH);
            Drain quiet = orders.quiet();
            host.awaitWaiting(quiet);
            if (!hasAJob) {
                quiet.endsWith(0, "quiet");
            }

            assertThat(supervisorctl(host, "status web")).contains("RUNNING");
            site.excuse(() -> host.app.run("kill -KILL $(<web.pid) $(pgrep --parent $(<web.pid))"));

            host.records.finish("job");
            quiet.endsWith(0, "quiet");
            orders.assertTakesNoJob("next");
            orders.resume().endsWith(0, "resumed");
            orders.assertTakesAJob("next");
            assertThat(host.records.unfinishedAt(Instant.now())).isEmpty();
            site.assertAlwaysAnswered();
        }
    }

    /** supervisord restarts it a second later, or at once if the script is just about to suspend it again. */
    @ParameterizedTest
    @ValueSource(strings = {"keep-alive", "close"})
    void aWorkerThatExitsDuringACallToSupervisordIsQuietedAgainBeforeTheQuietEnds(String connection) {
        try (Host host = Host.start()) {
            Supervisor.SUPERVISORD.start(host.app, Map.of("main", host.app.worker("plain")));
            host.records.start("job");
            Pauses orders = new Pauses(host, MATCH);
            Drain quiet = orders.quiet();
            host.awaitWaiting(quiet);
            host.app.write("call.py", """
                    import http.client, socket, time, records
                    call = http.client.HTTPConnection("localhost")
                    call.sock = socket.socket(socket.AF_UNIX)
                    call.sock.connect("/run/supervisor.sock")
                    body = "<methodCall><methodName>supervisor.getState</methodName></methodCall>"
                    call.request("POST", "/RPC2", body, {"Connection": "%s"})
                    call.getresponse().read()
                    records.note("job.finish")
                    time.sleep(0.5)
                    """.formatted(connection));

            host.app.run(host.app.python("call.py"));

            quiet.endsWith(0, "quiet");
            orders.assertTakesNoJob("next");
            orders.resume().endsWith(0, "resumed");
            orders.assertTakesAJob("next");
        }
    }

    @Test
    void aDeployDoesNotWaitForAnIdleClockWithNoHandler() {
        try (Host host = Host.withSystemd()) {
            host.app.write("clock.sh", "#!/bin/sh\n" + host.app.worker("no-handler"));
            host.app.startProcfileUnit("clock", "./clock.sh");
            host.records.awaitPids("workers", 1);
            Pauses hooks = new Pauses(host, "auto");

            Drain hook = hooks.predeploy();

            assertThat(Host.awaitEnd(hook, Duration.ofSeconds(30)))
                    .as(hook.command().stdout())
                    .isTrue();
            hook.endsWith(0, "");
            hooks.postdeploy().command().await().orThrow();
            hooks.assertTakesAJob("next");
        }
    }

    private static String supervisorctl(Host host, String order) {
        return host.app.run("timeout 30 " + Supervisor.supervisorctl(host.app) + " " + order);
    }
}
