package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.shapes.Shape.Kind;
import dev.gracefuldrain.shapes.Shape.Load;
import dev.gracefuldrain.shapes.Shape.Step;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** An operator's quiet of an instance in service, and what may follow it. */
@Execution(CONCURRENT)
class QuietTest {
    private static final String MATCH = "{type: process, match: job-worker}";

    @Test
    void theSiteServesAllThroughAndAQuietSidekiqIsRestarted() {
        try (Host host = Host.withSystemd()) {
            host.app.startRedis();
            host.app.startProcfileUnit("sidekiq", host.app.sidekiq());
            Site site = Site.start(host);
            long old = host.app.startSidekiqJob("job");
            Pauses orders = new Pauses(host, "nginx, {type: systemd, unit: web}, sidekiq");
            String before = orders.settings();
            site.startAsking();

            Drain quiet = orders.quiet();
            host.awaitWaiting(quiet);
            host.records.finish("job");
            quiet.endsWith(0, "quiet");
            host.app.enqueueForSidekiq("next");
            orders.resume().endsWith(0, "resumed");

            assertThat(host.records.awaitStart("next")).isNotEqualTo(old);
            site.assertAlwaysAnswered();
            orders.awaitSettings(before);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SYSTEMD_SIMPLE", "RUNIT"})
    void withNoResumeTheWorkersComeBackWhenTheTimeIsUp(Supervisor supervisor) {
        try (Host host = start(Launcher.SH, supervisor, Load.IDLE)) {
            Pauses orders = new Pauses(host, MATCH);
            String before = orders.settings();

            Drain quiet = orders.start(orders.quietCommand(Duration.ofSeconds(15)));
            quiet.command().await();
            assertThat(host.records.signalsTo("worker"))
                    .as(quiet.command().stdout())
                    .containsExactly("TERM");

            orders.assertTakesAJob("next");
            orders.awaitSettings(before);
        }
    }

    @Test
    void anIdleUnitComesBackWhileAnotherFinishesItsJob() {
        try (Host host = Host.withSystemd()) {
            host.app.startProcfileUnit("busy", host.app.worker("plain"));
            host.records.start("job");
            host.app.startProcfileUnit("idle", host.app.worker("plain"));
            host.records.awaitPids("workers", 2);
            Pauses orders = new Pauses(host, "auto");
            Drain quiet = orders.quiet();
            host.awaitWaiting(quiet);

            Drain resume = orders.resume();

            quiet.endsWith(15, "skipped");
            resume.awaitOutput("Restarted idle.service");
            orders.assertTakesAJob("next");
            host.records.finish("job");
            resume.endsWith(0, "resumed");
            assertThat(host.records.finishedAt("job")).isPresent();
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM", "TERM");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NONE, PLAIN, it has no supervisor",
        "PM2, PLAIN, pm2 restarts nothing",
        "FOREMAN, PLAIN, it has no supervisor",
    })
    void whatCannotBeBroughtBackIsRefusedWithTheReason(Supervisor supervisor, Kind kind, String reason) {
        try (Host host = Host.start()) {
            new Shape(Launcher.NONE, supervisor, kind, Step.MATCH, Load.IDLE).start(host.app);

            assertThat(new Pauses(host, MATCH).quiet().endsWith(20, "refused")).contains("nothing was touched", reason);

            assertThat(host.records.signals()).isEmpty();
        }
    }

    @Test
    void aWorkerThatSharesItsUnitWithAServerIsRefused() {
        try (Host host = Host.withSystemd()) {
            host.app.startUnit(
                    "both",
                    "ExecStart=/bin/sh -c '" + host.app.worker("plain")
                            + " & /usr/bin/python3 -m http.server --bind 127.0.0.1 8000 & wait'");
            host.records.awaitPids("workers", 1);
            host.app.awaitPort(8000);

            assertThat(new Pauses(host, "{type: systemd, unit: both}").quiet().endsWith(20, "refused"))
                    .contains("it shares both.service with pid");
            assertThat(host.records.signals()).isEmpty();
        }
    }

    @Test
    void aResumeLineUndoesItsQuietLineAndAScaleInRunsThatOnlyIfItWasUndone() {
        try (Host host = Host.start()) {
            String note = "echo %s >>" + host.app.file("lines");
            String quietLine = "{type: command, quiet: " + note.formatted("quiet");
            assertThat(new Pauses(host, quietLine + "}").quiet().endsWith(20, "refused"))
                    .contains("no resume line");
            Pauses orders = new Pauses(host, quietLine + ", resume: " + note.formatted("resume") + "}");

            orders.quiet().endsWith(0, "quiet");
            orders.quiet().endsWith(0, "quiet");
            orders.resume().endsWith(0, "resumed");
            orders.resume().endsWith(0, "not-quiet");
            orders.quiet().endsWith(0, "quiet");
            host.assertDrained(host.scene.drain(orders.spec()));

            assertThat(host.app.run("cat lines").lines()).containsExactly("quiet", "resume", "quiet");
        }
    }

    @Test
    void aResumeLineThatFailsIsReportedAndCanBeTriedAgain() {
        try (Host host = Host.start()) {
            Pauses orders =
                    new Pauses(host, "{type: command, quiet: 'true', resume: rm " + host.app.file("mended") + "}");
            orders.quiet().endsWith(0, "quiet");

            assertThat(orders.resume().endsWith(11, "step-failed")).contains("cannot remove", "tries again");
            host.app.run("touch mended");
            orders.resume().endsWith(0, "");

            assertThat(host.app.folder.resolve("mended")).doesNotExist();
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE, SYSTEMD_SIMPLE", "SH, SUPERVISORD", "LOOP, NONE"})
    void aScaleInTakesAQuietOverWithItsOwnDeadlineAndNothingIsResumed(Launcher launcher, Supervisor supervisor) {
        try (Host host = start(launcher, supervisor, Load.BUSY)) {
            Pauses orders = new Pauses(host, MATCH);
            Drain quiet = orders.quiet();
            host.awaitWaiting(quiet);
            Drain drain = host.drain(MATCH);
            quiet.endsWith(21, "terminating");
            // This makes the time of the quiet run out.
            host.app.run("echo 1 >/run/graceful-drain/@quiet/ordered-until");

            host.assertFinishes(drain, "job");
            orders.resume().endsWith(21, "terminating");

            orders.assertTakesNoJob("too-late");
            assertThat(host.records.pids("workers")).hasSize(1);
            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SYSTEMD_SIMPLE", "SUPERVISORD"})
    void aScaleInOfAnInstanceThatIsQuietAlreadyIsCleanAndOneThatMetadataAnnouncesStopsAResume(Supervisor supervisor) {
        try (Host host = start(Launcher.NONE, supervisor, Load.IDLE)) {
            Pauses orders = new Pauses(host, MATCH);
            orders.quiet().endsWith(0, "quiet");

            host.scene.scaleIn();
            orders.resume().endsWith(21, "terminating");
            host.assertDrained(host.scene.send(orders.spec(), Map.of()));

            assertThat(host.records.pids("workers")).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE, BUSY", "SH, IDLE"})
    void aScaleInKnowsTheSupervisorThatAQuietHasFoundOut(Launcher launcher, Load load) {
        try (Host host = Host.withSystemd()) {
            Shape shape = new Shape(launcher, Supervisor.UNKNOWN, Kind.PLAIN, Step.UNIT, load);
            shape.start(host.app);
            Drain quiet = new Pauses(host, shape.stepIn(host.app)).quiet();
            host.awaitWaiting(quiet);
            if (!shape.isBusy()) {
                quiet.endsWith(0, "quiet");
            }
            int started = host.records.pids("workers").size();

            Drain drain = host.drain(shape.stepIn(host.app));

            if (shape.isBusy()) {
                host.assertFinishes(drain, "job");
            } else {
                host.assertDrained(drain);
            }
            assertThat(host.records.pids("workers")).hasSize(started);
        }
    }

    @ParameterizedTest
    @CsvSource({"NONE, SYSTEMD_SIMPLE", "LOOP, NONE", "SH, RUNIT"})
    void aScaleInJustAfterAResumeWaitsForTheNewJob(Launcher launcher, Supervisor supervisor) {
        try (Host host = start(launcher, supervisor, Load.IDLE)) {
            Pauses orders = new Pauses(host, MATCH);
            orders.quiet().endsWith(0, "quiet");
            host.records.offer("job");
            orders.resume().endsWith(0, "resumed");
            Await.until("the new job", () -> host.records.started().contains("job"));

            host.assertFinishes(host.drain(MATCH), "job");

            assertThat(host.records.signalsTo("worker")).containsExactly("TERM", "TERM");
        }
    }

    private static Host start(Launcher launcher, Supervisor supervisor, Load load) {
        Shape shape = new Shape(launcher, supervisor, Kind.PLAIN, Step.MATCH, load);
        Host host = shape.needsSystemd() ? Host.withSystemd() : Host.start();
        shape.start(host.app);
        return host;
    }
}
