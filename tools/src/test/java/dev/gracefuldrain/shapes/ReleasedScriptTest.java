package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.shapes.Shape.Kind;
import dev.gracefuldrain.shapes.Shape.Load;
import dev.gracefuldrain.shapes.Shape.Step;
import dev.gracefuldrain.testing.Released;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The latest release's scripts and committed hooks run beside this version's, and leave their work to it. */
@Execution(CONCURRENT)
class ReleasedScriptTest {
    private static final String STEP = "{type: process, match: job-worker}";

    @ParameterizedTest
    @CsvSource({"DASH, NONE, POOL", "SH, SYSTEMD_SIMPLE, PLAIN", "NONE, SUPERVISORD, PLAIN", "LOOP, NONE, PLAIN"})
    void itsDrainIsTakenOverWithTheSameDeadlineAndNoSecondSignal(Launcher launcher, Supervisor supervisor, Kind kind) {
        try (Host host = startBusy(launcher, supervisor, kind)) {
            Drain first = ChangeInMidDrainTest.drainWith(host, Released.script("drain", STEP));
            host.keepWorking(first);
            first.kill();

            Drain second = host.scene.send(Host.spec("steps: [" + STEP + "]"));

            host.assertFinishes(second, "job");
            assertThat(host.records.signals()).extracting(Records.Received::pid).doesNotHaveDuplicates();
            assertThat(host.records.pids("workers")).hasSize(1);
            assertThat(ChangeInMidDrainTest.deadlineOf(second)).isEqualTo(ChangeInMidDrainTest.deadlineOf(first));
        }
    }

    @ParameterizedTest
    @CsvSource({"SH, SYSTEMD_SIMPLE", "NONE, SUPERVISORD", "NONE, RUNIT", "LOOP, NONE"})
    void itsQuietIsTakenOverAndAllIsUndoneAtResume(Launcher launcher, Supervisor supervisor) {
        try (Host host = startBusy(launcher, supervisor, Kind.PLAIN)) {
            Pauses orders = new Pauses(host, STEP);
            String before = orders.settings();
            Drain first = orders.start(host.scene.running(Released.script("quiet", STEP)
                    .replace("{{ Mode }}", "quiet")
                    .replace("{{ Until }}", Long.toString(Instant.now().getEpochSecond() + 3600))));
            host.awaitWaiting(first);
            first.kill();

            Drain second = orders.quiet();
            host.awaitWaiting(second);
            host.records.finish("job");
            second.endsWith(0, "quiet");
            orders.assertTakesNoJob("short-early");
            // An operator on the instance resumes with this line, whichever version has left the script there.
            orders.start(Command.of("bash", "/run/graceful-drain/@quiet/script", "resume")
                            .with(host.scene.environment))
                    .endsWith(0, "resumed");

            orders.assertTakesAJob("next");
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
            orders.awaitSettings(before);
        }
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void itsDeployHookIsTakenOverByAResumeOrAScaleIn(boolean scalesIn) {
        try (Host host = startBusy(Launcher.SH, Supervisor.SYSTEMD_SIMPLE, Kind.PLAIN)) {
            Pauses orders = new Pauses(host, STEP);
            String before = orders.settings();
            Drain hook = orders.start(host.scene.hook(Released.script("predeploy", STEP)));
            host.awaitWaiting(hook);
            hook.kill();

            if (scalesIn) {
                host.assertFinishes(host.drain(STEP), "job");
            } else {
                // The killed hook's timer resumes too, and the later of the two commands takes over.
                Await.until("the timer to wait", () -> orders.timerLog().contains("waiting for"));
                Drain resume = orders.resume();
                host.keepWorking(resume);
                host.records.finish("job");
                resume.endsWith(0, "resumed");
                orders.assertTakesAJob("next");
                orders.awaitSettings(before);
            }
            assertThat(host.records.finishedAt("job")).isPresent();
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        }
    }

    @Test
    void itsHooksWorkAroundAQuietOfThisVersion() {
        try (Host host = startBusy(Launcher.NONE, Supervisor.SYSTEMD_SIMPLE, Kind.PLAIN)) {
            Pauses orders = new Pauses(host, STEP);
            String before = orders.settings();
            host.records.finish("job");
            orders.quiet().endsWith(0, "quiet");

            orders.start(host.scene.hook(Released.script("predeploy", STEP))).endsWith(0, "drained");
            host.app.run("systemctl restart jobs");
            orders.start(host.scene.hook(Released.script("postdeploy", STEP))).endsWith(0, "quiet");
            Scene.letTimePass();
            orders.resume().endsWith(0, "resumed");

            orders.assertTakesAJob("next");
            orders.awaitSettings(before);
        }
    }

    private static Host startBusy(Launcher launcher, Supervisor supervisor, Kind kind) {
        Host host = supervisor.isSystemd() ? Host.withSystemd() : Host.start();
        new Shape(launcher, supervisor, kind, Step.MATCH, Load.BUSY).start(host.app);
        return host;
    }
}
