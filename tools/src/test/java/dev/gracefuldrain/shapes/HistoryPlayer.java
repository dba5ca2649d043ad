package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Plays histories on one instance with a site and a worker, and asserts the promise after each event. */
final class HistoryPlayer {
    private static final int KILLED = 137;
    private static final Duration SOON = Duration.ofSeconds(2);

    private enum State {
        WORKING,
        QUIET,
        /** A quiet was killed, so it may hold in whole, in part or not at all. */
        UNKNOWN
    }

    private final Host host;
    private final Records records;
    private final WorkerHome home;
    private final Pauses pauses;
    private final SiteCaller site;
    private final String settings;
    private final List<Drain> scripts = new ArrayList<>();
    private final List<String> played = new ArrayList<>();
    private final Set<String> cutByOthers = new HashSet<>();
    private State state = State.WORKING;
    private boolean wasRefused;

    /** Someone has ended a worker that a quiet was following, so a later outcome may rightly report that. */
    private boolean wasRestartedInMidQuiet;

    private int jobs;

    /** The job that runs, or nothing. */
    private String job = "";

    /** A job that is in the queue and must stay there, or nothing. */
    private String bait = "";

    HistoryPlayer(Host host, WorkerHome home) {
        this.host = host;
        this.home = home;
        records = host.records;
        home.start(host);
        Site.start(host);
        site = new SiteCaller(host.app);
        pauses = new Pauses(host, home.steps());
        settings = pauses.settings();
    }

    HistoryTrial.Course play(History history) {
        scripts.clear();
        played.clear();
        wasRefused = false;
        wasRestartedInMidQuiet = false;
        for (History.Event event : history.events()) {
            played.add(event.toString());
            switch (event.kind()) {
                case JOB_STARTS -> startJob();
                case JOB_ENDS -> finishJob();
                case QUIET -> quiet(event.killAt());
                case RESUME -> resume(event.killAt());
                case DEPLOY -> deploy(false);
                case DEPLOY_WITH_THE_TEAMS_HOOKS -> deploy(true);
                case DEPLOY_THAT_FAILS -> failDeploy(event.killAt());
                case RESTART -> restart();
                case REBOOT -> reboot();
                case SCALE_IN -> {
                    scaleIn();
                    return course();
                }
            }
            assertBaitIsUntouched();
        }
        played.add("the end");
        if (state != State.WORKING) {
            resume(0);
        }
        finishJob();
        pauses.assertTakesAJob("last-" + ++jobs);
        Leftovers.awaitNone(pauses);
        pauses.awaitSettings(settings);
        site.assertAlwaysAnswered();
        assertNoJobWasCut();
        return course();
    }

    String log() {
        StringBuilder log = new StringBuilder("Played: " + played + "\n");
        scripts.forEach(script ->
                log.append(script.command().stdout()).append(script.command().stderr()));
        return log + pauses.timerLog();
    }

    private HistoryTrial.Course course() {
        return wasRefused ? HistoryTrial.Course.REFUSED : HistoryTrial.Course.ACCEPTED;
    }

    private void startJob() {
        if (state == State.WORKING && job.isEmpty()) {
            job = "job-" + ++jobs;
            records.start(job);
        }
    }

    private void finishJob() {
        if (!job.isEmpty()) {
            records.finish(job);
            Await.until(
                    () -> job + " to finish",
                    Host.PATIENCE,
                    () -> records.finishedAt(job).isPresent());
            job = "";
        }
    }

    private void quiet(int killAt) {
        if (!home.mustBeAccepted()) {
            pauses.awaitSettings(settings);
        }
        Drain quiet = start(pauses.quietCommand(Pauses.AN_HOUR), killAt);
        host.awaitWaiting(quiet);
        if (job.isEmpty() || !quiet.command().isAlive()) {
            int exitCode = quiet.command().await().exitCode();
            if (exitCode == KILLED) {
                state = state == State.QUIET ? state : State.UNKNOWN;
                return;
            }
            if (isRefusal(quiet)) {
                quiet.endsWith(20, "refused");
                assertThat(pauses.settings()).isEqualTo(settings);
                return;
            }
            assertThat(job).as("the job that the quiet did not wait for").isEmpty();
            // A worker that is still starting is not found, and the quiet then says so.
            if (quiet.command().stdout().contains("outcome: nothing-found")) {
                state = state == State.QUIET ? state : State.UNKNOWN;
                return;
            }
            if (!wasRestartedInMidQuiet
                    || !quiet.command().stdout().matches("(?s).*outcome: (unverified|cut-short).*")) {
                quiet.endsWith(0, "quiet");
            }
        }
        state = State.QUIET;
        offerBait();
    }

    private void resume(int killAt) {
        withdrawBait();
        Drain resume = start(pauses.resumeCommand(), killAt);
        host.awaitWaiting(resume);
        finishJob();
        if (resume.command().await().exitCode() != KILLED) {
            resume.endsWith(0, "");
        } else if (succeeds("test -e /run/graceful-drain/@quiet/ordered-until")) {
            // It was killed before it could end the order, so the timer would wait for the whole hour.
            start(pauses.resumeCommand(), 0).endsWith(0, "");
        }
        state = State.WORKING;
    }

    private void deploy(boolean hasTheTeamsHooks) {
        Drain hook = note(pauses.predeploy());
        host.awaitWaiting(hook);
        if (!isRefusal(hook) && !job.isEmpty()) {
            assertThat(hook.command().isAlive())
                    .as("the hook waits for the job")
                    .isTrue();
        }
        finishJob();
        hook.endsWith(0, "");
        startWorkers(() -> {
            if (hasTheTeamsHooks) {
                succeeds(home.stopLine(host.app));
            }
            site.excuse(() -> {
                InPlaceDeploy deploy = new InPlaceDeploy(host.app.machine);
                deploy.stopApplication();
                deploy.startApplication();
            });
            if (hasTheTeamsHooks) {
                host.app.run(home.restartLine(host.app));
            }
            note(pauses.postdeploy()).command().await().orThrow();
        });
    }

    /** The first hook is killed, or the deploy ends after it. Only the timer is left to bring the workers back. */
    private void failDeploy(int killAt) {
        Drain hook = start(host.scene.hook(QuietScript.beforeDeploy(pauses.spec(), Pauses.AN_HOUR, SOON)), killAt);
        host.awaitWaiting(hook);
        finishJob();
        assertThat(hook.command().await().exitCode()).isIn(0, KILLED);
        isRefusal(hook);
    }

    private void restart() {
        String cut = job;
        wasRestartedInMidQuiet |= state == State.UNKNOWN || (state == State.QUIET && !cut.isEmpty());
        cutJob();
        startWorkers(() -> {
            RunningCommand restart = host.app.begin(home.restartLine(host.app));
            if (!cut.isEmpty()) {
                // A quiet can keep the restart from cutting it, or make the restart wait for it.
                Scene.letTimePass();
                records.finish(cut);
            }
            restart.await().orThrow();
        });
    }

    /** Where a worker cannot be started idle, the promise is only that it is quieted again soon. */
    private void startWorkers(Runnable start) {
        if (home.canStartIdle() || state != State.QUIET) {
            start.run();
            return;
        }
        withdrawBait();
        start.run();
        Await.until(() -> "the new worker to be quieted", Host.PATIENCE, () -> {
            Scene.letTimePass();
            return pauses.settings().contains("workers: 0");
        });
        offerBait();
    }

    /** A reboot ends a quiet. */
    private void reboot() {
        withdrawBait();
        cutJob();
        scripts.stream().map(Drain::command).filter(RunningCommand::isAlive).forEach(RunningCommand::killGroup);
        int started = records.pids("workers").size();
        site.excuse(() -> Reboot.play(host));
        // The boot is over only when the worker is back.
        records.awaitPids("workers", started + 1);
        state = State.WORKING;
    }

    private void scaleIn() {
        site.assertAlwaysAnswered();
        Drain drain = note(host.scene.drain(pauses.spec()));
        host.awaitWaiting(drain);
        if (!job.isEmpty()) {
            assertThat(drain.command().isAlive())
                    .as("the drain waits for the job")
                    .isTrue();
        }
        finishJob();
        drain.command().await();
        // An unclean drain leaves the release to the dispatcher.
        boolean ownsUp = wasRestartedInMidQuiet && drain.command().stdout().contains("outcome: cut-short");
        assertThat(host.scene.isHeld()).as("the instance is still held").isEqualTo(ownsUp);
        offerBait();
        start(pauses.resumeCommand(), 0).endsWith(21, "terminating");
        Scene.letTimePass();
        assertBaitIsUntouched();
        assertNoJobWasCut();
    }

    private void cutJob() {
        cutByOthers.add(job);
        job = "";
    }

    private void offerBait() {
        if (bait.isEmpty()) {
            bait = "bait-" + ++jobs;
            records.finish(bait);
            records.offer(bait);
        }
    }

    private void withdrawBait() {
        if (!bait.isEmpty()) {
            assertThat(succeeds("rm queue/" + bait))
                    .as("%s was still in the queue at the end of the quiet", bait)
                    .isTrue();
            bait = "";
        }
    }

    private void assertBaitIsUntouched() {
        assertThat(records.started()).as("jobs begun while quiet").noneMatch(name -> name.startsWith("bait"));
    }

    private void assertNoJobWasCut() {
        assertThat(records.unfinishedAt(Instant.now())).as("jobs that were cut").isSubsetOf(cutByOthers);
    }

    private boolean isRefusal(Drain script) {
        boolean refused = script.command().stdout().contains("outcome: refused");
        assertThat(refused && home.mustBeAccepted())
                .as("refused a worker that can come back")
                .isFalse();
        wasRefused |= refused;
        return refused;
    }

    private boolean succeeds(String line) {
        return host.app.begin(line).await().exitCode() == 0;
    }

    private Drain start(Command script, int killAt) {
        return note(pauses.start(
                killAt == 0
                        ? script
                        : host.scene.withPrelude(
                                script.with("KILL_AT", Integer.toString(killAt)),
                                TextFiles.resource(HistoryPlayer.class, "kill-at.py"))));
    }

    private Drain note(Drain script) {
        scripts.add(script);
        return script;
    }
}
