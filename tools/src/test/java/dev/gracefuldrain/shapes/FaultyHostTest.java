package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Python;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An instance whose disks or clock are in trouble still lets its work finish. */
@Execution(CONCURRENT)
class FaultyHostTest {
    private static final String WORKER = "{type: process, match: job-worker}";
    private static final String FILL =
            "mount --no-mtab -t tmpfs -o %s full %s; head -c 1M /dev/zero >%2$s/filler; true";

    @ParameterizedTest
    @ValueSource(strings = {"size=4k", "nr_inodes=2"})
    void workIsWaitedForWhenRunIsFullAndTheLogNamesTheCause(String limit) {
        try (Host host = startBusy()) {
            host.app.run(FILL.formatted(limit, "/run"));

            assertThat(assertWaitsForTheJob(host, host.drain(WORKER)).log()).contains("/run");
        }
    }

    /** Before 5.1, bash needs a temporary file for each here-document. */
    @Test
    void workIsWaitedForWhenAnOldBashHasAFullTemporaryFolder() {
        Path bash = Path.of(".tools/bash/bin/bash").toAbsolutePath();
        if (!Files.isExecutable(bash)) {
            Programs.missing("bash 4.4 is not installed; scripts/test installs it");
        }
        try (Host host = startBusy()) {
            host.app.run("mkdir /run/tmp; " + FILL.formatted("size=4k", "/run/tmp"));
            Command usual = host.scene.command(Host.spec("steps: [" + WORKER + "]"), Map.of());
            host.scene.scaleIn();

            Drain drain = new Drain(host.scene.machine.start(
                    Command.of(bash.toString(), usual.arguments().get(0))
                            .with(usual.environment())
                            .with("TMPDIR", "/run/tmp")));

            Release release = assertWaitsForTheJob(host, drain);
            assertThat(release.isDrained() || release.log().contains("/run/tmp"))
                    .as(release.log())
                    .isTrue();
        }
    }

    @Test
    void workKeepsItsTimeWhenTheClockStepsPastTheDeadline() {
        try (Host host = startBusy()) {
            String library = host.app
                    .run(Programs.require("faketime") + " -f +0 printenv LD_PRELOAD")
                    .strip();
            String offset = host.app.write("clock", "+0");
            // The script drops LD_PRELOAD, so the library comes with its Python.
            host.scene.usePython(host.app.write(
                    "bin/python3",
                    "#!/bin/sh\nLD_PRELOAD='%s' FAKETIME_NO_CACHE=1 FAKETIME_TIMESTAMP_FILE=%s exec %s \"$@\""
                            .formatted(library, offset, Python.usual())));
            Drain drain = host.drain(WORKER, Scene.deadlineIn(600));
            host.awaitWaiting(drain);

            host.app.run("echo +20m >stepped && mv stepped clock");

            host.assertFinishes(drain, "job");
        }
    }

    private static Host startBusy() {
        Host host = Host.start();
        host.app.start(host.app.worker("plain"));
        host.records.start("job");
        return host;
    }

    private static Release assertWaitsForTheJob(Host host, Drain drain) {
        host.keepWorking(drain);
        assertThat(drain.command().isAlive())
                .as(drain.command().stdout() + drain.command().stderr())
                .isTrue();
        host.records.finish("job");
        Release release = host.awaitRelease(drain);
        assertThat(release.outcome()).as(release.log()).isIn("drained", "step-failed");
        assertThat(release.lost()).as(release.log()).isEmpty();
        assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        return release;
    }
}
