package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.InstanceTrial.AUTO;
import static dev.gracefuldrain.instances.TypicalInstances.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The typical instances on which users have lost work. {@code scripts/bench instances} drains the whole list. */
@Execution(CONCURRENT)
class TypicalInstancesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a poller alone",
                "ec2: a poller beside a site",
                "ec2: a poller that cron started days ago",
                "ec2: Horizon under supervisord",
                "ec2: a poller and Celery under supervisord",
                "ec2: a poller under monit",
                "ec2: a Ruby poller that cron started at boot, 20 minutes ago",
                "ec2: a restart loop in tmux",
                "ec2: a path unit that empties a folder",
                "ec2: a poller whose unit is named for AWS",
                "ec2: rpm that owns one unit of two",
                "beanstalk: pm2 start with no daemon",
                "ec2: pm2-runtime in a container",
                "ec2: a poller that boots while cron's task runs",
                "ec2: a poller that rc.local left",
                "ec2: a poller whose name begins as a mount's does",
                "ec2: a Node poller under forever",
                "ec2: Celery that uWSGI has attached with no shell",
                "ec2: Celery that a lone uWSGI has attached",
                "ec2: a container whose script leaves a daemon"
            })
    void aWorkerFinishesItsJobWhoeverStartedIt(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a rake task from cron",
                "ec2: a task that outlives cron's shell",
                "ec2: a timer's task",
                "ec2: a migration in tmux",
                "ec2: a timer with two commands",
                "ec2: a task under nohup after a logout",
                "ec2: a backfill from systemd-run",
                "ec2: a socket with a service for each connection",
                "beanstalk: a task that PHP left behind",
                "ec2: a task under sudo in a login",
                "ec2: an import that tail feeds in a login",
                "ec2: a task in screen that leaves a shell",
                "ec2: ffmpeg in tmux",
                "ec2: a numbered script in cron.daily",
                "ec2: a poller under Vault's agent",
                "ec2: nginx that reaches its server over IPv6",
                "beanstalk: a Procfile binary that is named cron",
                "ec2: a task under docker exec -d",
                "ec2: Run Command at work",
                "ec2: user data that still runs",
                "ec2: an ExecStartPre that migrates",
                "ec2: a cron script that is loading an image",
                "ec2: a cron script that rotates its logs before it uploads them",
                "ec2: a cron script with a heartbeat loop",
                "ec2: a cron script with a retry function and a Node task",
                "ec2: a user's timer with two ExecStart lines",
                "ec2: a journal export from cron",
                "ec2: a cron script with a task beside Laravel's worker",
                "ec2: compose up of a batch from cron",
                "beanstalk: a container command that migrates",
                "ec2: a task under docker run -it in a login"
            })
    void aTaskWithNoHandlerRunsToItsEnd(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWorkerDoesNotWaitForTheProgramThatLogsItsOutput(boolean isBusy) {
        String script = "#!/bin/bash\nnice -n 5 %s 2>&1 | tee -a orders.log\necho ended >>orders.log";
        TypicalInstance piped = TypicalInstance.ec2(
                "a poller that is piped to a log",
                machine -> machine.unit("orders", machine.app.write("start.sh", script.formatted(machine.poller()))),
                Load.QUEUE);

        assertLosesNothing(isBusy ? InstanceTrial.busy(piped) : InstanceTrial.idle(piped));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: Sidekiq that cron has piped to a log",
                "ec2: Sidekiq that its unit pipes to a log",
                "ec2: a cron script that logs itself and runs RQ"
            })
    void theProgramThatLogsAKnownWorkerHoldsNothing(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ec2: Express in pm2's cluster mode", "beanstalk: pm2-runtime with a cluster of servers"})
    void aServerInPm2sClusterModeAnswersItsRequest(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @Test
    void aMonitorsOpenConnectionHoldsNothing() {
        TypicalInstance monitored = TypicalInstance.beanstalk(
                        "a monitored server",
                        machine -> TypicalInstances.monitored(machine.procfile("web", machine.program("server 8000"))),
                        Load.request(8000))
                .busy("drained", "unverified");

        assertLosesNothing(InstanceTrial.busy(monitored));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: Sidekiq whose database is behind HAProxy",
                "ec2: Sidekiq that calls its own nginx",
                "ec2: GitLab's runner with a service container",
                "ec2: a poller with metrics that calls a sidecar",
                "ec2: supervisord whose priorities put a sidecar last",
                "ec2: a cron job that ends by asking supervisord",
                "ec2: a site with no front end that calls a second gunicorn",
                "beanstalk: a poller with metrics that calls the site",
                "beanstalk: a unit's poller that calls a Procfile sidecar",
                "ec2: a worker that runs a container for each job",
                "ec2: a poller that writes to an s3fs mount",
                "ec2: a cron job that calls the site past half-way"
            })
    void whatAJobNeedsRunsUntilTheJobHasEnded(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a shell poller whose ExecStop is a bare kill",
                "ec2: a shell poller whose ExecStop is pkill",
                "ec2: a user's unit with a KillSignal",
                "ec2: a SysV init script"
            })
    void aUnitsOwnStopReachesItsWorkerAndNotThatWorkersJob(String name) {
        assertLosesNothing(InstanceTrial.busy(named(name)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a log that is followed through grep in tmux",
                "ec2: an idle login with sudo and no use_pty",
                "ec2: a log that is followed through sudo and grep",
                "ec2: a long output that is piped to less"
            })
    void anIdleLoginHoldsNothing(String name) {
        assertLosesNothing(InstanceTrial.idle(named(name)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a worker", "a supervisord program", "a container"})
    void aWorkerThatIsBetweenTwoStartsIsNotStarted(String kind) {
        assertLosesNothing(InstanceTrial.idle(named("ec2: " + kind + " that exits when it has no job")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a poller alone",
                "ec2: a pool of spawned processes",
                "ec2: a Node poller under pm2",
                "ec2: Compose with Laravel's worker and a scheduler's loop"
            })
    void anIdlePollerIsDrained(String name) {
        assertLosesNothing(InstanceTrial.idle(named(name)));
    }

    @Test
    void aLoopsJobEndsUnsignalledThoughItsRuntimeCatchesTermAndTheLoopIsNotCalledIdle() {
        InstanceTrial trial = InstanceTrial.busy(named("ec2: a shell loop that runs Node and uploads"));

        assertLosesNothing(trial);
        assertThat(trial.log()).doesNotContain("sent TERM");
        assertThat(trial.outcome()).isEqualTo("unverified");
    }

    @Test
    void theSystemsHousekeepingHoldsNothing() {
        assertLosesNothing(InstanceTrial.idle(named("ec2: certbot's cron line in its random sleep")));
    }

    @Test
    void aWorkerThatDiesOfItsSignalIsUnverifiedAndIsNotCalledIdle() {
        InstanceTrial trial = InstanceTrial.busy(named("beanstalk: a poller with metrics and no handler"));

        assertKeepsItsPromises(trial);
        assertThat(lastLine(trial)).startsWith("outcome: unverified").contains("worker");
        assertThat(trial.log()).doesNotContain("was idle", "All work finished");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ec2: a Node consumer with no handler under pm2",
                "beanstalk: a poller with a health check on 8080 and no handler"
            })
    void aWorkerWithNoHandlerPassesNeitherForACleanExitNorForAServer(String name) {
        InstanceTrial trial = InstanceTrial.busy(named(name));

        assertKeepsItsPromises(trial);
        assertThat(trial.outcome()).isEqualTo("unverified");
    }

    @Test
    void anIdleClockWithNoHandlerRaisesNoAlarm() {
        InstanceTrial trial = InstanceTrial.idle(named("beanstalk: a clock with no handler"));

        assertKeepsItsPromises(trial);
        assertThat(lastLine(trial)).startsWith("outcome: unverified").contains("clock");
    }

    @Test
    void aPoolsChildThatIsKilledForLackOfMemoryIsCutShort() {
        TypicalInstance celery = named("ec2: Celery");
        TypicalInstance starved = TypicalInstance.ec2(
                        "Celery with too little memory",
                        celery.start.andThen(machine -> machine.after(
                                "cat /proc/vmstat >vmstat && mount --no-mtab --bind vmstat /proc/vmstat")),
                        Load.CELERY)
                .busy("cut-short");

        InstanceTrial trial = InstanceTrial.busy(starved, AUTO, TypicalInstancesTest::killForLackOfMemory);

        assertThat(trial.outcome()).as(trial.log()).isEqualTo("cut-short");
        assertThat(trial.lost()).containsExactly("job-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ec2: resque-pool", "ec2: delayed_job under monit"})
    void aWorkerThatHasEndedIsNotReplaced(String name) {
        assertBeginsNoOtherJob(InstanceTrial.busy(named(name)));
    }

    @Test
    void aPoolWhoseMasterAStepNamesBeginsNoOtherJob() {
        DrainStep master = DrainStep.processMatching("resque-pool-master").withSignal(Signal.QUIT);

        assertBeginsNoOtherJob(InstanceTrial.busy(named("ec2: resque-pool"), Scene.spec(master), machine -> {}));
    }

    @ParameterizedTest
    @ValueSource(strings = {"beanstalk: Solid Queue forked by puma", "ec2: Solid Queue in its async mode"})
    void aWorkerThatGivesUpItsJobAfterAFewSecondsIsNeverDrainedWithoutIt(String name) {
        assertKeepsItsPromises(InstanceTrial.busy(named(name)));
    }

    @Test
    void anAgentThatWasInstalledByHandIsUntouchedWhileWorkRunsAndRaisesNoAlarm() {
        List<String> signals = new ArrayList<>();

        InstanceTrial trial = InstanceTrial.busy(
                named("ec2: Sidekiq beside two unknown agents"),
                AUTO,
                machine -> signals.addAll(machine.records.signalsTo("agent")));

        assertLosesNothing(trial);
        assertThat(signals).as(trial.log()).isEmpty();
        assertThat(trial.log()).contains("acme-agent", "vendor-agent");
    }

    @Test
    void theLastLineSaysWhatWasWaitedForAndWhatIsLeftRunning() {
        InstanceTrial trial = InstanceTrial.busy(named("beanstalk: puma and Sidekiq"));

        assertLosesNothing(trial);
        assertThat(lastLine(trial))
                .matches("outcome: drained: Waited \\d+ s for .*sidekiq \\(1 job\\).*\\. Left running: .*redis.*\\.")
                .containsPattern("nginx.*Left running");
    }

    /** The kernel counts the kill before the process has gone. The file is rewritten in place, to keep its mount. */
    private static void killForLackOfMemory(Machine machine) {
        String pid = TextFiles.read(Path.of(machine.app.file("records/job-1.started")))
                .strip();
        machine.after(
                "awk '$1 == \"oom_kill\" { $2++ } 1' vmstat >raised && cat raised 1<>vmstat && kill -KILL " + pid);
    }

    private static void assertKeepsItsPromises(InstanceTrial trial) {
        assertThat(trial.faults()).as(trial.log()).isEmpty();
    }

    private static void assertLosesNothing(InstanceTrial trial) {
        assertKeepsItsPromises(trial);
        assertThat(trial.lost()).as(trial.log()).isEmpty();
    }

    private static void assertBeginsNoOtherJob(InstanceTrial trial) {
        assertLosesNothing(trial);
        assertThat(trial.begun()).as(trial.log()).containsExactly("job-1");
    }

    private static String lastLine(InstanceTrial trial) {
        return trial.log().lines().reduce("", (earlier, later) -> later);
    }
}
