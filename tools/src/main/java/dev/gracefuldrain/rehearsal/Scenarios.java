package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.workload.JobState;

/** The scenarios without a fault, and the endings that the others share. */
final class Scenarios {
    private Scenarios() {}

    /** No sweep fires before the script runs, since one would cover for a broken event path. */
    static void scaleIn(ScenarioRunner runner) {
        runner.launch();
        runner.linger();
        runner.scaleIn();
        runner.awaitQuiet();
        runner.sweep();
        Release release = drainsCleanly(runner);
        runner.checks()
                .check(
                        runner.recorder().scriptHeartbeats() > 0,
                        "the script's signed heartbeat was accepted",
                        "no heartbeat of the script's was accepted");
        runner.checks().releasedBy(release, runner.instance().id(), "the script");
        runner.checks().conclude("the instance finished its work, and was released only then");
    }

    static void withoutDrain(ScenarioRunner runner) {
        runner.launch();
        runner.linger();
        runner.scaleIn();
        runner.waiter().forRelease();
        for (Jobs.Given each : runner.jobs().inFlight()) {
            JobState state = each.job().state();
            String job = "the " + each.workload().name() + " job in flight was ";
            runner.checks()
                    .check(
                            state == JobState.LOST,
                            job + "lost",
                            job + ScenarioChecks.word(state) + ", even without a drain");
        }
        int lost = runner.jobs().inFlight().size();
        runner.checks().conclude("without the drain, the scale-in lost " + lost + (lost == 1 ? " job" : " jobs"));
    }

    /** The rest of a drain whose workloads are quiet: the jobs end, and only then does the instance go. */
    static Release drainsCleanly(ScenarioRunner runner) {
        runner.finishJobs();
        Release release = runner.waiter().forRelease();
        runner.checks().jobsFinishedBefore(release);
        runner.checks().newWorkWasKeptOut();
        endsAs(runner, "drained");
        return release;
    }

    /** The dispatcher lets the instance go, and says why. */
    static Release isReleasedAs(ScenarioRunner runner, String outcome) {
        Release release = runner.waiter().forRelease();
        runner.checks().releasedBy(release, runner.names().function(), "the dispatcher");
        endsAs(runner, outcome);
        return release;
    }

    private static void endsAs(ScenarioRunner runner, String outcome) {
        runner.awaitOutcome();
        runner.checks().outcomeIs(outcome, runner.instance());
    }
}
