package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A drain goes on as it began when the stack, or this project's version, changes under it. */
@Execution(CONCURRENT)
class ChangeInMidDrainTest {
    /** The steps of first-release.txt, which is the script that the first release generated for them. */
    private static final String STEPS = """
            steps:
              - {type: process, match: job-worker, optional: true}
              - {type: systemd, unit: jobs, optional: true}
              - {type: command, quiet: echo quieted >>/run/quiet-lines}
            """;

    private static final Pattern DEADLINE =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d \\S+ at the latest");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLowerTimeoutDoesNotShortenADrainThatHasBegun(boolean firstIsKilled) {
        try (Host host = Host.start()) {
            host.app.start(host.app.worker("plain"));
            host.records.start("job");
            Map<String, String> deadline = Scene.deadlineIn(6 * 3600);
            Drain first = host.scene.drain(Host.spec(STEPS + "timeout: 6h"), deadline);
            host.awaitWaiting(first);
            if (firstIsKilled) {
                first.kill();
            }

            Drain second = host.scene.send(Host.spec(STEPS + "timeout: 1s"), deadline);
            second.awaitOutput(firstIsKilled ? "waiting for" : "Joining");

            host.assertFinishes(firstIsKilled ? second : first, "job");
            second.endsWith(0, "drained");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "SYSTEMD_SIMPLE", "SUPERVISORD"})
    void aDrainThatTheFirstReleaseWasKilledInKeepsItsDeadlineAndRepeatsNothing(Supervisor supervisor) {
        try (Host host = supervisor.isSystemd() ? Host.withSystemd() : Host.start()) {
            String worker = host.app.worker("plain");
            if (supervisor.isSystemd()) {
                // Under another name, the worker is found by the systemd step alone.
                host.app.run("cp job-worker.py mailer.py");
                supervisor.start(host.app, Map.of(Supervisor.MAIN, host.app.python("mailer.py plain")));
            } else {
                supervisor.start(host.app, Map.of(Supervisor.MAIN, worker, "idle", worker));
            }
            host.records.awaitPids("workers", supervisor.runsSeveralPrograms() ? 2 : 1);
            long busy = host.records.start("job");
            Drain first = drainWith(host, TextFiles.resource(ChangeInMidDrainTest.class, "first-release.txt"));
            first.awaitOutput(supervisor.runsSeveralPrograms() ? "Suspended pid" : "waiting for");
            Await.until("the signal", () -> !signalsTo(host, busy).isEmpty());
            host.app.run("until [[ -s /run/quiet-lines ]]; do sleep 0.05; done");
            Scene.letTimePass();
            first.kill();

            Drain second = host.scene.send(Host.spec(STEPS));

            host.assertFinishes(second, "job");
            assertThat(signalsTo(host, busy)).containsExactly("TERM");
            assertThat(host.app.run("cat /run/quiet-lines")).isEqualTo("quieted\n");
            assertThat(deadlineOf(second)).isEqualTo(deadlineOf(first));
        }
    }

    static Drain drainWith(Host host, String releasedScript) {
        String script = releasedScript
                .replace("{{ GroupName }}", host.scene.group.name())
                .replace("{{ GroupNameBase64 }}", "")
                .replace("{{ HookName }}", Scene.HOOK)
                .replace("{{ Mode }}", "drain")
                .replace("{{ Deadline }}", Long.toString(Instant.now().getEpochSecond() + 300));
        host.scene.scaleIn();
        return new Drain(host.scene.machine.start(
                Command.of("bash", host.app.write("first-release", script)).with(host.scene.environment)));
    }

    private static List<String> signalsTo(Host host, long pid) {
        return host.records.signals().stream()
                .filter(received -> received.pid() == pid)
                .map(Records.Received::signal)
                .toList();
    }

    static String deadlineOf(Drain drain) {
        String log = drain.command().stdout();
        return DEADLINE.matcher(log)
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError("no deadline in:\n" + log))
                .group();
    }
}
