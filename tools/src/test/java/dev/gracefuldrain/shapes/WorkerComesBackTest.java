package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.script.Drain;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Whatever happens during a quiet or a deploy, the workers come back, or were never touched. */
@Execution(CONCURRENT)
class WorkerComesBackTest {
    private static final String MATCH = "{type: process, match: job-worker}";

    @Test
    void aRebootUndoesAContainersQuietAndAQuietLine() {
        try (Host host = Host.withSystemd()) {
            Containers.start(host).startWorker();
            host.records.awaitPids("workers", 1);
            String flag = host.app.file("paused");
            Pauses orders =
                    new Pauses(host, "docker, {type: command, quiet: touch %1$s, resume: rm %1$s}".formatted(flag));
            String before = orders.settings();
            orders.quiet().endsWith(0, "quiet");
            assertThat(host.app.folder.resolve("paused")).exists();

            Reboot.play(host);

            orders.assertTakesAJob("next");
            Leftovers.awaitNone(orders);
            assertThat(host.app.folder.resolve("paused")).doesNotExist();
            orders.awaitSettings(before);
        }
    }

    @Test
    void aResumeThatFindsRunFullSpoilsNoLaterResumeOrHook() {
        try (Host host = withAWorker()) {
            Pauses orders = new Pauses(host, "auto");
            String before = orders.settings();
            orders.quiet().endsWith(0, "quiet");
            Command resume = orders.resumeCommand();

            host.app.run("""
                    [[ $(findmnt --noheadings --output SOURCE /run) == instance-own ]] &&
                      mount --no-mtab -o remount,size=$(($(df --output=used /run | tail -n 1) + 64))k /run &&
                      ! cat /dev/zero >/run/filler""");
            CommandResult whileFull = orders.start(resume).command().await();
            host.app.run("rm /run/filler && mount --no-mtab -o remount,size=50% /run");

            assertThat(whileFull.exitCode()).as("%s", whileFull).isNotZero();
            orders.resume().endsWith(0, "");
            orders.assertTakesAJob("next");
            orders.predeploy().endsWith(0, "drained");
            orders.postdeploy().endsWith(0, "resumed");
            orders.assertTakesAJob("last");
            orders.awaitSettings(before);
        }
    }

    @Test
    void aWorkerThatAHookLeftInThePlatformsUnitIsRefused() {
        try (Host host = Host.withSystemd()) {
            host.app.write("hook", "#!/bin/sh\nnohup " + host.app.worker("plain") + " >/dev/null 2>&1 &");
            host.app.startUnit(
                    "cfn-hup", "ExecStart=/bin/sh -c '[ -e records/workers ] || ./hook; exec sleep infinity'");
            host.records.awaitPids("workers", 1);
            Pauses orders = new Pauses(host, MATCH);
            String before = orders.settings();

            assertThat(orders.quiet().endsWith(20, "refused")).contains("nothing was touched");

            assertThat(host.records.signals()).isEmpty();
            assertThat(orders.settings()).isEqualTo(before);
            orders.assertTakesAJob("next");
        }
    }

    @Test
    void duringASlowInstallTheTimerLeavesOffWhatCodeDeployHasStopped() {
        try (Host host = Host.withSystemd()) {
            startVersion(host, "old");
            Pauses hooks = new Pauses(host, "{type: systemd, unit: jobs}");
            String before = hooks.settings();
            host.records.start("job");

            // The timer must not run out before the team's script has stopped the unit, however busy this machine is.
            Drain hook = codeDeploysHook(hooks, " && systemctl stop jobs");
            host.awaitWaiting(hook);
            host.records.finish("job");
            hook.endsWith(0, "drained");
            Leftovers.awaitNone(hooks);

            hooks.assertTakesNoJob("next");
            startVersion(host, "new");
            hooks.postdeploy().command().await().orThrow();
            hooks.assertTakesAJob("next");
            assertThat(host.app.run("cat versions").lines()).containsExactly("old", "new");
            hooks.awaitSettings(before);
        }
    }

    @Test
    void oldCodeThatTheTimerHasStartedFinishesItsJobAndIsReplacedAfterTheInstall() {
        try (Host host = Host.withSystemd()) {
            startVersion(host, "old");
            Pauses hooks = new Pauses(host, "{type: systemd, unit: jobs}");
            String before = hooks.settings();
            codeDeploysHook(hooks, "").endsWith(0, "drained");
            long old = host.records.start("job");
            Leftovers.awaitNone(hooks);

            startVersion(host, "new");
            hooks.postdeploy().endsWith(0, "resumed");
            Await.until(
                    () -> "the old worker to be told. " + hooks.timerLog(),
                    Host.PATIENCE,
                    () -> host.records.signals().stream().anyMatch(signal -> signal.pid() == old));
            host.records.finish("job");

            hooks.assertTakesAJob("next");
            assertThat(host.records.finishedAt("job")).isPresent();
            assertThat(host.app.run("cat versions").lines()).containsExactly("old", "old", "new");
            hooks.awaitSettings(before);
        }
    }

    @Test
    void afterAQuietHasTimedOutARestartEndsAtTheUnitsOwnTimeout() {
        try (Host host = withAWorker()) {
            Pauses orders = new Pauses(host, Host.spec("timeout: 3s"));
            host.records.start("endless");
            assertThat(orders.quiet().command().await().stdout()).contains("outcome: timed-out");

            host.app.run("timeout 30 systemctl restart jobs");

            orders.resume().endsWith(0, "resumed");
            orders.assertTakesAJob("next");
        }
    }

    @Test
    void aSystemdThatRefusesRestartForATransientUnitStillGetsItsTimer() {
        try (Host host = withAWorker()) {
            String shim = host.app.write("systemd-run", """
                    #!/bin/bash
                    [[ $* != *Restart=* ]] || { echo 'Unknown assignment Restart=' >&2; exit 1; }
                    echo called >>%s
                    exec /run/systemd-run "$@"
                    """.formatted(host.app.file("calls")));
            host.app.run("cp /usr/bin/systemd-run /run && mount --no-mtab --bind " + shim + " /usr/bin/systemd-run");
            Pauses hooks = new Pauses(host, "auto");
            host.records.start("job");
            String before = hooks.settings();

            Drain hook = hooks.predeploy(Pauses.AN_HOUR, Duration.ofSeconds(2));
            host.awaitWaiting(hook);
            host.records.finish("job");
            hook.endsWith(0, "drained");

            hooks.assertTakesAJob("next");
            assertThat(host.records.finishedAt("job")).isPresent();
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
            assertThat(host.app.folder.resolve("calls")).exists();
            hooks.awaitSettings(before);
        }
    }

    @Test
    void aJobThatOutlastsTheHooksWaitGetsTheLastCallAndGoesBackToItsQueue() {
        try (Host host = Host.withSystemd()) {
            host.app.startRedis();
            host.app.startProcfileUnit("sidekiq", host.app.sidekiq());
            host.app.startSidekiqJob("endless");

            String log = new Pauses(host, "auto")
                    .predeploy(Duration.ofSeconds(5), Pauses.AN_HOUR)
                    .endsWith(0, "timed-out");

            assertThat(host.app.run("redis-cli LRANGE queue:default 0 -1"))
                    .as(log)
                    .contains("endless");
        }
    }

    /** Writes the worker's code, and starts its unit unless that runs already. */
    private static void startVersion(Host host, String version) {
        String code =
                host.app.write("code", "#!/bin/sh\necho " + version + " >>versions\nexec " + host.app.worker("plain"));
        if (version.equals("old")) {
            host.app.startUnit("jobs", "ExecStart=" + code + "\nRestart=always\nTimeoutStopSec=2");
            host.records.awaitPids("workers", 1);
        } else {
            host.app.run("systemctl start jobs");
        }
    }

    /** The first hook, with a timer of 3 s, and what the same parent runs after it. */
    private static Drain codeDeploysHook(Pauses hooks, String then) {
        Command hook = hooks.host().scene.hook(QuietScript.beforeDeploy(hooks.spec(), Pauses.AN_HOUR, Pauses.AN_HOUR));
        return hooks.start(hook.under(Command.shell("\"$1\" predeploy 3600 3 codedeploy" + then + "; exit")));
    }

    private static Host withAWorker() {
        Host host = Host.withSystemd();
        host.app.startProcfileUnit("jobs", host.app.worker("plain"));
        host.records.awaitPids("workers", 1);
        return host;
    }
}
