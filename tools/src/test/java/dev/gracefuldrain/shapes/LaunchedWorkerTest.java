package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The process that a step finds is not the one that must be told. */
@Execution(CONCURRENT)
class LaunchedWorkerTest {
    @ParameterizedTest
    @EnumSource(names = {"NPM", "BASH_TRAP"})
    void theWorkerUnderAUnitsLauncherIsToldAndFinishes(Launcher launcher) {
        try (Host host = Host.withSystemd()) {
            host.app.startUnit("jobs", "ExecStart=" + launcher.around(host.app, host.app.worker("plain")));
            host.records.start("job");

            host.assertFinishes(host.drain("{type: systemd, unit: jobs}"), "job");

            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        }
    }

    @Test
    void theWorkerUnderAScriptWithAnExitTrapIsToldWhenThePidFileNamesTheScript() {
        try (Host host = Host.start()) {
            host.app.start(host.app.startScript("main", Launcher.BASH_TRAP.around(host.app, host.app.worker("plain"))));
            host.records.start("job");

            host.assertFinishes(host.drain("{type: process, pidFile: " + host.app.file("main.pid") + "}"), "job");

            assertThat(host.records.signalsTo("worker")).containsExactly("TERM");
        }
    }

    @Test
    void aShellThatOnlySeemsToCatchIntIsNotToldInItsWorkersPlace() {
        try (Host host = Host.start()) {
            host.app.start(Launcher.SH.around(host.app, host.app.worker("plain")));
            host.records.start("job");

            host.assertFinishes(host.drain("{type: process, match: job-worker, signal: INT}"), "job");

            assertThat(host.records.signalsTo("worker")).containsExactly("INT");
        }
    }

    /** The job is a shell script, with a loop and sleeps of its own. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true; do bash job.sh; done",
                "while true; do echo round; bash job.sh; echo again; sleep 0.2; done",
                "while [ ! -e stop ]; do bash job.sh || sleep 0.2; done",
                "bash job.sh; true"
            })
    void aJobThatIsAScriptIsNotTakenForAnIdleLoop(String loop) {
        try (Host host = Host.start()) {
            host.app.write("job.sh", """
                    rm queue/job 2>/dev/null || { sleep 0.3; exit; }
                    echo $$ >records/job.started
                    until [ -e records/job.finish ]; do sleep 0.1; done
                    echo >records/job.finished
                    """);
            host.records.offer("job");
            host.app.start("bash " + host.app.write("run-jobs", "cd " + host.app.folder + "\n" + loop));
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: process, match: run-jobs}"), "job");
        }
    }

    @Test
    void aLoopThatOnlyPollsItsQueueIsIdle() {
        try (Host host = Host.start()) {
            host.app.start("bash "
                    + host.app.write(
                            "run-jobs", "while :; do\n  if [ -e next ]; then ./job; else sleep 0.5; fi\ndone"));

            host.assertDrained(host.drain("{type: process, match: run-jobs}"));
        }
    }

    @Test
    void aLoopThatCountsRunsToItsEnd() {
        try (Host host = Host.start()) {
            String step = host.app.worker("one-job");
            List.of("job", "short-1", "short-2").forEach(host.records::offer);
            host.app.start("bash "
                    + host.app.write("run-jobs", "n=0; while [ $n -lt 3 ]; do " + step + "; n=$((n + 1)); done"));
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: process, match: run-jobs}"), "job");

            assertThat(host.app.folder.resolve("records/short-2.finished")).exists();
        }
    }

    @Test
    void aLoopOfJobProgramsWithNoHandlerEndsItsJobAndLosesNoOther() {
        try (Host host = Host.start()) {
            host.records.offer("job");
            host.records.offerBacklog();
            host.app.start(
                    "bash " + host.app.write("run-jobs", "while true; do " + host.app.worker("one-job") + "; done"));
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: process, match: run-jobs}"), "job");
        }
    }
}
