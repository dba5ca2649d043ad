package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.hooks.FolderBundle;
import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** The files of a bundle, run as the deployer runs them. */
@Execution(CONCURRENT)
class BundleTest {
    private static final String STEP = "steps: [{type: systemd, unit: jobs}]";

    @Test
    void codeDeploysScriptsRunAfterACheckoutWithWindowsLineEnds() throws IOException {
        try (Host host = withABusyWorker()) {
            Map<String, String> files = new HashMap<>(hooks(Deployer.CODEDEPLOY).files());
            files.replaceAll((path, text) -> text.replace("\n", "\r\n"));
            new FolderBundle(host.app.folder).change(files, List.of());

            assertWaitsForTheJob(host, start(host, "graceful-drain/before-stop.sh"));
            start(host, "graceful-drain/after-start.sh").endsWith(0, "resumed");

            new Pauses(host, Host.spec(STEP)).assertTakesAJob("next");
        }
    }

    @Test
    void aTeamsHooksThatStopAndRestartTheWorkerCutNoJob() throws IOException {
        try (Host host = withABusyWorker()) {
            Map<String, String> files = new HashMap<>(hooks(Deployer.BEANSTALK).files());
            files.put(".platform/hooks/predeploy/00_stop", "#!/bin/sh\nsystemctl stop jobs\n");
            files.put(".platform/hooks/postdeploy/zz_restart", "#!/bin/sh\nsleep 2; systemctl restart jobs\n");
            InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
            deploy.stage(files);

            assertWaitsForTheJob(host, new Drain(deploy.startHooks("predeploy")));
            host.records.offer("next");
            new Drain(deploy.startHooks("postdeploy")).endsWith(0, "resumed");

            host.records.awaitStart("next");
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
            assertThat(host.records.pids("workers")).hasSize(2);
        }
    }

    private static void assertWaitsForTheJob(Host host, Drain hook) {
        host.keepWorking(hook);
        assertThat(hook.command().isAlive()).as(hook.command().stdout()).isTrue();
        host.records.finish("job");
        hook.endsWith(0, "drained");
        assertThat(host.records.finishedAt("job")).isPresent();
    }

    private static DeployHooks hooks(Deployer deployer) {
        return new DeployHooks(deployer, Host.spec(STEP), deployer.usualLimit());
    }

    private static Host withABusyWorker() {
        Host host = Host.withSystemd();
        host.app.startUnit("jobs", "ExecStart=" + host.app.worker("plain") + "\nTimeoutStopSec=1");
        host.records.start("job");
        return host;
    }

    /** CodeDeploy's agent runs each script through a shell, from a folder of its own. */
    private static Drain start(Host host, String path) {
        return new Drain(host.app.machine.start(
                Command.of("sh", "-c", "cd / && " + host.app.file(path)).with("AWS_EC2_METADATA_DISABLED", "true")));
    }
}
