package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.collect.Maps;
import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** The files of a bundle, run as a deployer runs them, beside the team's own. */
@Execution(CONCURRENT)
class ShippedHooksTest {
    @Test
    void aTeamsHooksThatStopAndRestartSidekiqCutNoJob() {
        try (Host host = Host.withSystemd()) {
            Application app = host.app;
            app.startRedis();
            app.startUnit("sidekiq", "ExecStart=" + app.sidekiq() + "\nRestart=on-failure\nTimeoutStopSec=2");
            InPlaceDeploy deploy =
                    stage(host, "auto", "systemctl kill --signal=TERM sidekiq", "sleep 2; systemctl restart sidekiq");
            app.startSidekiqJob("running");

            Drain down = new Drain(deploy.startHooks("predeploy"));
            host.keepWorking(down);
            app.enqueueForSidekiq("next");
            host.records.finish("running");
            assertThat(down.command().await().orThrow()).contains("outcome: drained");
            assertThat(host.records.finishedAt("running")).isPresent();
            deploy.stopApplication();
            deploy.startApplication();
            assertThat(deploy.startHooks("postdeploy").await().orThrow()).contains("outcome: resumed");

            assertRunsOnce(host, "next");
        }
    }

    @Test
    void aProcfilesSidekiqThatATeamsHookEndsTakesNoJobBeforeTheDeployStopsIt() {
        try (Host host = Host.withSystemd()) {
            Application app = host.app;
            app.startRedis();
            app.startProcfileUnit("sidekiq", app.sidekiq());
            InPlaceDeploy deploy = stage(host, "auto", "kill -TERM $(cat /var/pids/sidekiq.pid); sleep 6", "true");
            app.startSidekiqJob("running");

            Drain down = new Drain(deploy.startHooks("predeploy"));
            host.keepWorking(down);
            app.enqueueForSidekiq("next");
            host.records.finish("running");
            assertThat(down.command().await().orThrow()).contains("outcome: drained");
            assertThat(host.records.finishedAt("running")).isPresent();
            assertThat(host.records.started()).doesNotContain("next");
            deploy.stopApplication();
            assertThat(app.run("ls /var/pids; systemctl is-enabled sidekiq || true"))
                    .isEqualToIgnoringWhitespace("disabled");
            deploy.startApplication();
            assertThat(deploy.startHooks("postdeploy").await().orThrow()).contains("outcome: resumed");

            assertRunsOnce(host, "next");
        }
    }

    @Test
    void aTeamsHookThatRestartsAllOfSupervisordCutsNoJob() {
        try (Host host = Host.withSystemd()) {
            new Shape(Launcher.NONE, Supervisor.SUPERVISORD, Shape.Kind.PLAIN, Shape.Step.MATCH, Shape.Load.IDLE)
                    .start(host.app);
            InPlaceDeploy deploy = stage(
                    host,
                    "{type: process, match: job-worker}",
                    "true",
                    "sleep 2; cd " + host.app.folder + "; PATH=/usr/bin " + Supervisor.supervisorctl(host.app)
                            + " restart all");

            assertThat(deploy.startHooks("predeploy").await().orThrow()).contains("outcome: drained");
            host.records.offer("next");
            deploy.stopApplication();
            deploy.startApplication();
            assertThat(deploy.startHooks("postdeploy").await().orThrow()).contains("outcome: resumed");

            long worker = host.records.awaitStart("next");
            assertThat(host.records.signals()).noneMatch(signal -> signal.pid() == worker);
            assertRunsOnce(host, "next");
        }
    }

    @Test
    void codeDeploysScriptsRunFromACrlfCheckoutWithAProgramThatIsNotExecutable() throws IOException {
        try (Host host = Host.withSystemd()) {
            host.app.startProcfileUnit("jobs", host.app.worker("plain"));
            Pauses pauses = new Pauses(host, "auto");
            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stage(Maps.transformValues(files(Deployer.CODEDEPLOY, pauses), text -> text.replace("\n", "\r\n")));
            Path scripts = deploy.stagingFolder().resolve("graceful-drain");
            assertThat(scripts.resolve("program").toFile().setExecutable(false, false))
                    .isTrue();
            host.records.start("job");

            Drain down = pauses.start(fromElsewhere(scripts.resolve("before-stop.sh")));
            host.keepWorking(down);
            assertThat(down.command().isAlive())
                    .as(down.command().stdout() + down.command().stderr())
                    .isTrue();
            host.records.finish("job");
            down.endsWith(0, "drained");
            pauses.start(fromElsewhere(scripts.resolve("after-start.sh"))).endsWith(0, "resumed");
            pauses.assertTakesAJob("next");

            Files.delete(scripts.resolve("program"));
            assertThat(pauses.start(fromElsewhere(scripts.resolve("before-stop.sh")))
                            .endsWith(0, "step-failed"))
                    .contains("program is missing");
        }
    }

    private static Command fromElsewhere(Path script) {
        return Command.shell("cd / && exec \"$1\"", script.toString()).with("AWS_EC2_METADATA_DISABLED", "true");
    }

    private static InPlaceDeploy stage(Host host, String steps, String teamBefore, String teamAfter) {
        InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
        deploy.stage(files(Deployer.BEANSTALK, new Pauses(host, steps)));
        deploy.stage(Map.of(
                ".platform/hooks/predeploy/00-a.sh", "#!/bin/sh\n" + teamBefore + "\n",
                ".platform/hooks/postdeploy/zz_restart.sh", "#!/bin/sh\n" + teamAfter + "\n"));
        return deploy;
    }

    private static Map<String, String> files(Deployer deployer, Pauses pauses) {
        return new DeployHooks(deployer, pauses.spec(), deployer.usualLimit()).files();
    }

    private static void assertRunsOnce(Host host, String job) {
        host.records.awaitStart(job);
        host.records.finish(job);
        Await.until("the job to finish", () -> host.records.finishedAt(job).isPresent());
        assertThat(host.records.pids(job + ".started")).hasSize(1);
    }
}
