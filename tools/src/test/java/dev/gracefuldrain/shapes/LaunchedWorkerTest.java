package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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
