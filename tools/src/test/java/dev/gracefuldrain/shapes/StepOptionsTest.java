package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.testing.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Units by template and pattern, a step that only waits, and lines that run as another user. */
@Execution(CONCURRENT)
class StepOptionsTest {
    @ParameterizedTest
    @ValueSource(strings = {"rqworker@.service", "rqworker@*"})
    void everyInstanceOfATemplateDrains(String unit) {
        try (Host host = Host.withSystemd()) {
            host.app.startRedis();
            host.app.writeUnit(
                    "rqworker@",
                    "Restart=always\nTimeoutStopSec=2\nExecStart=" + Programs.require("rq") + " worker %i");
            host.app.run("systemctl start rqworker@one rqworker@two");
            host.app.startUnit("rqworker-exporter", "ExecStart=" + host.app.python("bystander.py"));
            host.app.run("python3 -c 'import redis, rq; [rq.Queue(name, connection=redis.Redis())"
                    + ".enqueue(\"records.run\", name) for name in [\"one\", \"two\"]]'");
            host.records.awaitStart("one");
            host.records.awaitStart("two");

            Drain drain = host.drain("{type: systemd, unit: '" + unit + "'}");
            host.awaitWaiting(drain);
            host.records.finish("one");

            host.assertFinishes(drain, "two");
            host.scene.assertEndsWithNoRestart("rqworker@one");
            host.scene.assertEndsWithNoRestart("rqworker@two");
            assertThat(host.records.signalsTo("bystander")).isEmpty();
        }
    }

    @Test
    void aPatternThatMatchesNoUnitIsNothingFound() {
        try (Host host = Host.withSystemd()) {
            host.drain("{type: systemd, unit: 'rqworker@*'}").endsWith(12, "nothing-found");
        }
    }

    @Test
    void aProcessWithSignalNoneEndsByItself() {
        try (Host host = Host.start()) {
            host.records.offer("job");
            host.app.start(Launcher.SH.around(host.app, host.app.worker("one-job")));
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: process, match: job-worker, signal: none}"), "job");
        }
    }

    @Test
    void aProcessWithSignalNoneIsNotSignalledAtTheDeadlineEither() {
        try (Host host = Host.start()) {
            host.app.start(host.app.worker("plain"));
            host.records.start("job");

            host.drain("{type: process, match: job-worker, signal: none}", Scene.deadlineIn(2))
                    .endsWith(10, "timed-out");

            assertThat(host.records.signals()).isEmpty();
        }
    }

    @Test
    void bothLinesOfACommandRunAsItsUser() {
        try (Host host = Host.start()) {
            host.app.requireOtherUsers();
            String note = "echo $(id -un) $(id -gn) $HOME >" + host.app.folder;

            host.assertDrained(host.drain(
                    "{type: command, user: www-data, quiet: '%s/quiet', idle: '%s/idle'}".formatted(note, note)));

            assertThat(host.app.run("cat quiet idle").lines())
                    .containsExactly("www-data www-data /var/www", "www-data www-data /var/www");
        }
    }

    @Test
    void aCommandWhoseUserDoesNotExistFailsAndIsNotRunAsRoot() {
        try (Host host = Host.start()) {
            Drain drain = host.drain("{type: command, user: no-such-user, quiet: touch " + host.app.file("ran") + "}");

            assertThat(drain.endsWith(11, "step-failed")).contains("no-such-user");
            assertThat(host.app.folder.resolve("ran")).doesNotExist();
        }
    }
}
