package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.script.Drain;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each worker has one step, and a step reaches no process but its own. */
@Execution(CONCURRENT)
class WorkerIdentityTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sidekiq, {type: systemd, unit: sidekiq}",
                "{type: systemd, unit: sidekiq}, sidekiq",
                "sidekiq, {type: process, match: sidekiq}"
            })
    void aSidekiqThatTwoStepsFindGetsNoTermWhileItIsBusy(String steps) {
        try (Host host = Host.withSystemd()) {
            host.app.startRedis();
            host.app.startUnit("sidekiq", "Restart=always\nExecStart=" + host.app.sidekiq());
            host.app.awaitTitle(host.app.startSidekiqJob("job"), " busy]");

            host.assertFinishes(host.drain(steps), "job");
        }
    }

    @Test
    void aPidFileFromAnotherPidNamespaceDoesNotLeadToAStranger() {
        try (Host host = Host.start()) {
            long stranger = host.app.start(host.app.python("bystander.py")).pid();
            host.records.awaitPids("bystanders", 1);
            // Each subshell uses up a pid, until the worker's is the stranger's.
            String container = host.app.write(
                    "container", """
                    until ( ((BASHPID == %d)) ); do :; done
                    %s
                    true""".formatted(stranger - 1, host.app.startScript("main", host.app.worker("plain"))));
            host.app.start("unshare --pid --fork --mount-proc bash " + container);
            assertThat(host.records.start("job")).isEqualTo(stranger);

            Drain drain = host.drain("{type: process, pidFile: " + host.app.file("main.pid") + "}");
            host.keepWorking(drain);
            if (drain.command().isAlive()) {
                host.records.finish("job");
            }
            Release release = host.awaitRelease(drain);

            assertThat(host.records.signalsTo("bystander")).as(release.log()).isEmpty();
            assertThat(release.outcome()).as(release.log()).isNotEqualTo(Release.HELD);
            assertThat(release.isDrained() && !release.lost().isEmpty())
                    .as(release.log())
                    .isFalse();
        }
    }
}
