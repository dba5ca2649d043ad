package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.shapes.Records.Received;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Set-ups that the matrix does not hold. In each, WORKER stands for the worker's program, and APP for its folder. */
@Execution(CONCURRENT)
class UncommonSetUpsTest {
    private String row = "";

    @BeforeEach
    void noteTheRow(TestInfo test) {
        row = test.getTestMethod().orElseThrow().getName() + ": " + test.getDisplayName();
    }

    private static final Map<String, String> STEPS = Map.of(
            "match", "{type: process, match: job-worker}",
            "int", "{type: process, match: job-worker, signal: INT}",
            "script", "{type: process, match: run.sh}",
            "pid", "{type: process, pidFile: APP/main.pid}",
            "worker-pid", "{type: process, pidFile: APP/worker.pid}",
            "unit", "{type: systemd, unit: jobs}");

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            NONE :: pid :: WORKER plain & child=$!; trap 'kill $child' TERM; wait; wait
            NONE :: pid :: WORKER plain & child=$!; trap 'kill $child; sleep 1; kill -9 $child' TERM; wait
            NONE :: pid :: trap 'kill 0' EXIT; WORKER plain & WORKER plain & wait -n
            NONE :: match :: trap 'kill -9 $(jobs -p)' EXIT; WORKER plain & WORKER plain & wait -n
            NONE :: pid :: WORKER chatty 2>&1 | tee /dev/null | cat >/dev/null
            NONE :: pid :: exec > >(cat >/dev/null); WORKER chatty; true
            NONE :: script :: until WORKER plain 143; do sleep 1; done
            NONE :: match :: while true; do WORKER plain; sleep 4; done
            NONE :: match :: while true; do flock lock sh -c 'WORKER plain; true'; done
            NONE :: pid :: for n in 1 2; do (while true; do WORKER plain; done) & done; wait
            NONE :: pid :: exec sudo -u nobody flock lock timeout 1h bash -c 'WORKER pool; true'
            NONE :: match :: seq 1000 | xargs -I N WORKER plain
            NONE :: pid :: exec perl -e 'system "WORKER plain"'
            NONE :: pid :: exec ruby -e 'system "WORKER plain"'
            NONE :: match :: exec ruby -e 'loop { system "WORKER plain" }'
            NONE :: pid :: exec node -e 'require("child_process").execSync("WORKER plain")'
            NONE :: pid :: exec setsid --fork --wait WORKER plain
            NONE :: worker-pid :: exec WORKER leaves-an-upload
            NONE :: match pid worker-pid :: WORKER plain; true
            NONE :: int match :: exec WORKER pool
            NONE :: int :: exec python3 -c 'import subprocess; subprocess.run("WORKER plain".split())'
            NONE :: match :: echo "takes a while to run"; WORKER plain; python3 upload.py
            NONE :: match :: for ((;;)); do WORKER plain; done
            SYSTEMD_SIMPLE :: unit :: exec WORKER leaves-an-upload
            SYSTEMD_SIMPLE :: match :: exec WORKER pool-that-is-left
            SYSTEMD_SIMPLE :: unit :: WORKER plain & exec WORKER plain
            SYSTEMD_SIMPLE :: unit :: WORKER chatty | cat >/dev/null
            SYSTEMD_SIMPLE :: unit :: exec ruby -e 'system "WORKER plain"'
            SYSTEMD_SIMPLE :: unit :: exec unshare --pid --fork --mount-proc WORKER plain
            SYSTEMD_SIMPLE :: match unit :: WORKER plain; true
            SYSTEMD_SIMPLE :: unit match :: exec WORKER pool
            SYSTEMD_SIMPLE :: unit :: exec WORKER plain 143
            SYSTEMD_SIMPLE :: match :: exec WORKER plain TERM
            SYSTEMD_SIMPLE :: unit :: WORKER plain TERM; exit
            SUPERVISORD :: match :: exec WORKER plain 143
            SUPERVISORD :: pid :: exec WORKER plain TERM
            SUPERVISORD :: match :: exec WORKER chatty
            FOREMAN :: match :: exec WORKER chatty
            RUNIT :: match :: exec WORKER plain 143
            NONE :: pid :: exec find . -maxdepth 0 -exec WORKER plain ';'
            NONE :: pid :: exec awk 'BEGIN { system("WORKER plain") }'
            NONE :: pid :: exec php -r 'passthru("WORKER plain");'
            NONE :: pid :: output=$(WORKER plain); echo "$output"
            NONE :: script :: WORKER plain; exec bash "$0"
            RUNIT :: pid :: exec nice nohup timeout 1h sh -c 'WORKER pool | cat'
            SUPERVISORD :: pid :: coproc WORKER plain; wait
            SUPERVISORD :: pid :: exec python3 -c 'import subprocess; subprocess.run("WORKER pool", shell=True)'
            RUNIT :: match :: exec ionice -c 3 stdbuf -oL sh -c 'WORKER plain; true'
            SYSTEMD_SIMPLE :: unit :: WORKER plain >out.log & exec tail -F out.log
            NONE :: pid :: WORKER plain & exec sleep infinity
            NONE :: match :: WORKER plain >job-worker.log & exec tail -F job-worker.log
            SUPERVISORD :: pid :: WORKER plain & exec tail --pid=$! -f /dev/null
            SUPERVISORD :: pid :: exec node -e 'require("child_process").execSync("WORKER plain")'
            SUPERVISORD :: pid :: exec ruby -e 'system "timeout 1h WORKER plain"'
            SUPERVISORD :: pid :: WORKER plain & child=$!; trap 'kill $child' TERM; wait; wait
            SUPERVISORD :: pid :: WORKER plain & child=$!; trap 'kill -INT $child' TERM; wait; wait
            SUPERVISORD :: pid :: WORKER plain & trap exit TERM; wait
            SUPERVISORD :: pid :: trap 'kill 0' TERM; WORKER plain; true
            SUPERVISORD :: pid :: exec perl -e '$c = fork or exec "WORKER plain"; $SIG{TERM} = sub { kill TERM, $c; exit }; wait'
            SUPERVISORD :: pid :: exec perl -e '$c = fork or exec "WORKER plain"; $SIG{TERM} = sub { kill TERM, $c; sleep 1; kill KILL, $c }; wait'
            SUPERVISORD :: match :: sh -c 'WORKER plain; true' & exec WORKER plain
            SYSTEMD_SIMPLE :: unit :: exec python3 keeper.py /bin/bash -c 'WORKER plain & trap "kill $!" TERM; wait'
            SYSTEMD_SIMPLE :: unit :: exec python3 keeper.py /usr/bin/ruby -e 'system "WORKER plain"'
            SYSTEMD_SIMPLE :: unit :: exec python3 keeper.py /bin/sh -c 'WORKER plain & exec tail -f /dev/null'
            UNKNOWN :: match :: exec ruby -e 'system "WORKER plain"'
            """)
    @Tag("large")
    void aBusyWorkerFinishes(Supervisor supervisor, String steps, String script) {
        try (Host host = supervisor.isSystemd() ? Host.withSystemd() : Host.start()) {
            supervisor.start(host.app, Map.of(Supervisor.MAIN, program(host, script)));

            assertFinishesOnOneSignal(host, steps);
        }
    }

    /** If a wrapper exits while a program in its process group is suspended, the kernel sends that program HUP. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "exec ruby -e 'system \"WORKER plain\"'",
                "WORKER plain & child=$!; trap 'kill $child' TERM; wait",
                "WORKER plain & child=$!; trap 'kill $child; sleep 1; kill -9 $child' TERM; wait"
            })
    void aBusyWorkerFinishesUnderAWrapperThatLeadsItsProcessGroup(String script) {
        aBusyWorkerFinishes(Supervisor.SUPERVISORD, "pid", script);
    }

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            KillMode=mixed :: match :: WORKER plain & exec WORKER plain
            SuccessExitStatus=1 :: unit :: exec WORKER plain 1
            KillSignal=SIGKILL :: unit :: exec WORKER plain
            SendSIGHUP=yes :: unit :: exec WORKER plain
            ExecStop=/bin/kill -9 $MAINPID :: match :: exec WORKER pool-that-is-left
            ExecStopPost=/usr/bin/pkill -9 -f job-worker :: unit :: exec WORKER pool-that-is-left
            ExecStopPost=/usr/bin/python3 upload.py :: match :: exec WORKER plain
            RemainAfterExit=yes :: unit :: WORKER plain &
            Restart=always,RestartSec=4 :: match :: exec WORKER plain
            Restart=always,User=nobody :: unit :: WORKER plain; true
            """)
    void aBusyWorkerFinishesWhateverItsUnitSays(String settings, String steps, String script) {
        try (Host host = Host.withSystemd()) {
            host.app.startUnit(
                    Supervisor.UNIT,
                    "TimeoutStopSec=2\nExecStart=" + host.app.startScript(Supervisor.MAIN, program(host, script)) + "\n"
                            + settings.replace(',', '\n'));

            assertFinishesOnOneSignal(host, steps);
        }
    }

    @ParameterizedTest(name = "{0}; {1}")
    @CsvSource({"SUPERVISORD, match", "FOREMAN, match", "PM2, worker-pid", "UNKNOWN, match"})
    void aBusyWorkerFinishesUnderASupervisorThatSystemdRuns(Supervisor supervisor, String steps) {
        try (Host host = Host.withSystemd()) {
            supervisor.startAsUnit(host.app, Map.of(Supervisor.MAIN, host.app.worker("plain")));

            assertFinishesOnOneSignal(host, steps);
        }
    }

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            SYSTEMD_SIMPLE :: unit :: exec WORKER plain
            SYSTEMD_SIMPLE :: match :: exec WORKER plain
            SYSTEMD_SIMPLE :: unit :: WORKER plain; exit
            SYSTEMD_SIMPLE :: unit :: WORKER plain; true
            SYSTEMD_FORKING :: unit :: exec WORKER plain
            SUPERVISORD :: match :: exec WORKER plain
            RUNIT :: match :: exec WORKER plain
            PM2 :: match :: exec WORKER plain
            FOREMAN :: match :: exec WORKER plain
            UNKNOWN :: match :: exec WORKER plain
            NONE :: match :: while true; do WORKER plain; done
            NONE :: pid :: WORKER plain; true
            """)
    void aBusyWorkerThatIsKilledUnderAParentIsCutShort(Supervisor supervisor, String steps, String script) {
        try (Host host = supervisor.isSystemd() ? Host.withSystemd() : Host.start()) {
            supervisor.start(host.app, Map.of(Supervisor.MAIN, program(host, script)));
            long worker = host.records.start("job");
            Drain drain = drain(host, steps);
            host.awaitWaiting(drain);

            host.scene.machine.signalIfAlive(worker, "KILL");

            Release release = host.awaitRelease(drain);
            assertThat(release.outcome()).as(release.log()).isEqualTo("cut-short");
        }
    }

    /** An exit with 1 after the signal looks the same whether the job finished or the worker crashed. */
    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            SYSTEMD_SIMPLE :: unit :: exec WORKER plain 1
            RUNIT :: match :: exec WORKER plain 1
            NONE :: pid :: exec python3 keeper.py /usr/bin/env WORKER no-handler
            SUPERVISORD :: pid :: exec python3 keeper.py /usr/bin/env WORKER no-handler
            """)
    void aWorkerThatFailsOrThatItsParentKillsIsCutShort(Supervisor supervisor, String steps, String script) {
        try (Host host = supervisor.isSystemd() ? Host.withSystemd() : Host.start()) {
            supervisor.start(host.app, Map.of(Supervisor.MAIN, program(host, script)));
            host.records.start("job");
            Drain drain = drain(host, steps);
            drain.awaitOutput("sent ");

            host.records.finish("job");

            Release release = host.awaitRelease(drain);
            assertThat(release.outcome()).as(release.log()).isEqualTo("cut-short");
        }
    }

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            NONE :: script :: while true; do WORKER one-job; WORKER one-job; done
            NONE :: pid :: exec python3 -c 'import os; [os.system("WORKER one-job") for _ in range(999)]'
            SUPERVISORD :: pid :: WORKER one-job; true
            SUPERVISORD :: pid :: WORKER one-job & trap 'kill $!' TERM; wait
            """)
    void jobProgramsWithNoHandlerStopBeingStarted(Supervisor supervisor, String steps, String script) {
        try (Host host = Host.start()) {
            host.records.offer("job");
            host.records.offerBacklog();
            supervisor.start(host.app, Map.of(Supervisor.MAIN, program(host, script)));
            host.records.awaitStart("job");
            Scene.letTimePass();

            host.assertFinishes(drain(host, steps), "job");
        }
    }

    private static String program(Host host, String script) {
        if (script.contains("nobody")) {
            host.app.requireOtherUsers();
        }
        return "bash " + host.app.write("run.sh", script.replace("WORKER", host.app.python("job-worker.py")));
    }

    private Drain drain(Host host, String steps) {
        String list = Pattern.compile(" ")
                .splitAsStream(steps)
                .map(STEPS::get)
                .collect(Collectors.joining(", "))
                .replace("APP", host.app.folder.toString());
        Snapshots.record(host, row, list);
        return host.drain(list);
    }

    private void assertFinishesOnOneSignal(Host host, String steps) {
        host.records.start("job");
        // A script may start several workers, and each needs a moment to set its handler.
        Scene.letTimePass();
        Drain drain = drain(host, steps);
        host.keepWorking(drain);
        host.records.offerBacklog();
        if (drain.command().isAlive()) {
            host.records.finish("job");
        }

        Release release = host.assertDrained(drain);

        assertThat(host.records.signals())
                .as(release.log())
                .extracting(Received::pid)
                .doesNotHaveDuplicates();
    }
}
