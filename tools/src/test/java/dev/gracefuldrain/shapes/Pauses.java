package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** The ways to quiet a host's workers and to bring them back: an operator's orders, and a deploy's hooks. */
record Pauses(Host host, DrainSpec spec) {
    static final Duration AN_HOUR = Duration.ofHours(1);

    /** All that a quiet may change, and that a resume must put back. */
    private static final String SETTINGS = """
            exec 2>&1
            shopt -s nullglob
            echo drop-ins: /run/systemd/system/*.service.d/*
            for unit in /etc/systemd/system/*.service; do
              [[ -d /run/systemd/system ]] || break
              systemctl show --property=Id,ActiveState,Restart,KillMode,TimeoutStopUSec,RemainAfterExit,DropInPaths "${unit##*/}"
            done
            export DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client
            [[ ! -e /etc/systemd/system/docker.service ]] ||
              docker inspect --format '{{.Name}} {{.State.Status}} {{.HostConfig.RestartPolicy}}' $(docker ps --all --quiet)
            echo suspended: $(pgrep --list-name --runstates T) readers: $(pgrep --exact tee) timers: $(pgrep --full 'scrip[t] timer')
            worker='^/usr/bin/python3 -S [^ ]*job-worker'
            forks=$(pgrep --count --full --parent "$(pgrep --delimiter , --full "$worker" || echo 0)" "$worker")
            echo workers: $(($(pgrep --count --full "$worker") - forks))
            """;

    Pauses(Host host, String steps) {
        this(host, Host.spec("steps: [" + steps + "]"));
    }

    Command quietCommand(Duration length) {
        return host.scene.order(spec, QuietCommand.quietUntil(Instant.now().plus(length)));
    }

    Command resumeCommand() {
        return host.scene.order(spec, QuietCommand.resume());
    }

    Drain quiet() {
        return start(quietCommand(AN_HOUR));
    }

    Drain resume() {
        return start(resumeCommand());
    }

    Drain predeploy() {
        return predeploy(AN_HOUR, AN_HOUR);
    }

    Drain predeploy(Duration wait, Duration resumeAfter) {
        Path program = Path.of(Iterables.getLast(host.scene
                .hook(QuietScript.beforeDeploy(spec, wait, resumeAfter))
                .arguments()));
        return start(host.scene.hook(
                QuietScript.hookBeforeDeploy(program.getFileName().toString(), wait, resumeAfter, false)));
    }

    Drain postdeploy() {
        return start(host.scene.hook(QuietScript.afterDeploy()));
    }

    Drain start(Command command) {
        return new Drain(host.scene.machine.start(command));
    }

    String settings() {
        return host.app.begin(SETTINGS).await().stdout();
    }

    void awaitSettings(String wanted) {
        Await.until(
                () -> "these settings:\n" + wanted + "in place of:\n" + settings() + timerLog(), Host.PATIENCE, () -> {
                    boolean same = settings().equals(wanted);
                    if (!same) {
                        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(300));
                    }
                    return same;
                });
    }

    /** Offers a job to the queue of job-worker.py, and waits until it has been done. */
    void assertTakesAJob(String name) {
        host.records.offer(name);
        host.records.finish(name);
        Await.until(
                () -> "job " + name + " to be done. " + settings() + timerLog(),
                Host.PATIENCE,
                () -> host.records.finishedAt(name).isPresent());
    }

    /** Offers a job, and asserts that it stays in the queue for now. */
    void assertTakesNoJob(String name) {
        host.records.offer(name);
        Scene.letTimePass();
        assertThat(host.records.started()).doesNotContain(name);
    }

    String timerLog() {
        return host.app
                .begin("cd /run/graceful-drain/@quiet && tail -n 30 timer.log journal")
                .await()
                .stdout();
    }
}
