package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.SqsdModel;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    @Test
    void aLoopOfJobProgramsWithNoHandlerEndsItsJobAndLosesNoOther() {
        try (Host host = Host.start()) {
            host.records.offer("job");
            host.records.offerBacklog();
            host.app.start("bash " + host.app.write("run-jobs", "while true; do " + host.app.worker("one-job") + "; done"));
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: process, match: run-jobs}"), "job");
        }
    }
}
