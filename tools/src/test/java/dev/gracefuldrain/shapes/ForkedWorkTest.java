package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.testing.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The work is in another process than the one that a step finds, or outlives it. */
@Execution(CONCURRENT)
class ForkedWorkTest {
    @Test
    void aBusyCeleryNodeFinishesThoughTheUnitsPidFileNamesAnIdleOne() {
        try (Host host = Host.withSystemd()) {
            host.app.startRedis();
            String start = host.app.startScript(
                    "main",
                    Programs.require("celery") + " -A tasks multi start a b -Q:a a -Q:b b --concurrency=1"
                            + " --without-mingle --without-gossip --pidfile=/run/%n.pid --logfile=/run/%n.log");
            host.app.startUnit("celery", "Type=forking\nPIDFile=/run/a.pid\nExecStart=" + start);
            host.app.run("python3 -c 'import tasks; [tasks.run.apply_async([job], queue=queue)"
                    + " for job, queue in [(\"short-first\", \"a\"), (\"job\", \"b\")]]'");
            host.records.awaitStart("short-first");
            host.records.awaitStart("job");

            host.assertFinishes(host.drain("{type: systemd, unit: celery}"), "job");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"match: job-worker", "pidFile: APP/main.pid"})
    void forksThatTheirMasterToldAndLeftAreWaitedForAndNotToldAgain(String option) {
        try (Host host = Host.start()) {
            host.app.start(host.app.startScript("main", host.app.worker("pool-that-is-left")));
            host.records.awaitPids("forks", 2);
            host.records.start("job");

            Drain drain = host.drain("{type: process, " + option.replace("APP", host.app.folder.toString()) + "}");
            // The script looks for new workers every few seconds, and the forks must not pass for those.
            host.keepWorking(drain);
            host.assertFinishes(drain, "job");

            assertThat(host.records.signalsTo("fork")).containsExactly("TERM", "TERM");
        }
    }

    @Test
    void aDaemonThatAJobLeftWithSidekiqsBusyTitleIsNotWaitedFor() {
        try (Host host = Host.start()) {
            host.app.startRedis();
            host.app.start(host.app.sidekiq());
            long sidekiq = host.app.startSidekiqJob("daemonises");
            host.app.awaitTitle(sidekiq, "[1 of 1 busy]");
            host.records.finish("daemonises");
            Await.until(
                    "the job to finish",
                    () -> host.records.finishedAt("daemonises").isPresent());

            host.assertDrained(host.drain("sidekiq"));

            assertThat(host.app.run("ps -e -o args=")).contains("[1 of 1 busy]");
        }
    }
}
