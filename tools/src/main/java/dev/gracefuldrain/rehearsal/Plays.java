package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.workload.JobState;

/** The scale-in in which nothing goes wrong, with and without the drain. */
final class Plays {
    private Plays() {}

    /** No sweep fires before the script runs, since one would cover for a broken event path. */
    static void scaleIn(Stage stage) {
        stage.launch();
        stage.linger();
        stage.scaleIn();
        stage.awaitQuiet();
        stage.sweep();
        Release release = drainsCleanly(stage);
        stage.judge()
                .check(
                        stage.witness().scriptHeartbeats() > 0,
                        "the script's signed heartbeat was accepted",
                        "no heartbeat of the script's was accepted");
        stage.judge().releasedBy(release, stage.instance().id(), "the script");
        stage.judge().conclude("the instance finished its work, and was released only then");
    }

    static void withoutDrain(Stage stage) {
        stage.launch();
        stage.linger();
        stage.scaleIn();
        stage.awaitRelease();
        for (Jobs.Given each : stage.jobs().inFlight()) {
            JobState state = each.job().state();
            String job = "the " + each.workload().name() + " job in flight was ";
            stage.judge()
                    .check(state == JobState.LOST, job + "lost", job + Judge.word(state) + ", even without a drain");
        }
        int lost = stage.jobs().inFlight().size();
        stage.judge().conclude("without the drain, the scale-in lost " + lost + (lost == 1 ? " job" : " jobs"));
    }

    /** The rest of a drain whose workloads are quiet: the jobs end, and only then does the instance go. */
    static Release drainsCleanly(Stage stage) {
        stage.finishJobs();
        Release release = stage.awaitRelease();
        stage.judge().jobsFinishedBefore(release);
        stage.judge().newWorkWasKeptOut();
        endsAs(stage, "drained");
        return release;
    }

    /** The dispatcher lets the instance go, and says why. */
    static Release isReleasedAs(Stage stage, String outcome) {
        Release release = stage.awaitRelease();
        stage.judge().releasedBy(release, stage.names().function(), "the dispatcher");
        endsAs(stage, outcome);
        return release;
    }

    private static void endsAs(Stage stage, String outcome) {
        stage.awaitOutcome();
        stage.judge().outcomeIs(outcome, stage.instance());
    }
}
