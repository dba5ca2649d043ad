package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.DecisionTable.decide;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are seconds after the first command. Its deadline is at 600, and the grace is 35. */
class DecisionTableTest {
    private static final Environment JOBS = Environments.plain("jobs");

    @Test
    void sendsTheFirstCommandWithTheWholeTimeout() {
        assertThat(decide(held(7))).isEqualTo(new Action.Send(Mode.DRAIN, at(607)));
    }

    @ParameterizedTest
    @CsvSource({"0,drained", "10,timed-out", "11,step-failed", "12,nothing-found", "15,skipped"})
    void releasesUnderTheScriptsVerdict(int exitCode, String outcome) {
        assertThat(summary(held(5, ended(0, exitCode)))).isEqualTo("release " + outcome);
    }

    @Test
    void aCancelledCommandIsSkippedWhateverItsExitCode() {
        Run cancelled = new Run(command(0), Run.State.CANCELLED, true, 137, "");
        assertThat(summary(held(5, cancelled))).isEqualTo("release skipped");
        assertThat(summary(notHeld(5, cancelled))).isEqualTo("report skipped");
    }

    @Test
    void anAlarmingVerdictOutranksACleanOne() {
        assertThat(summary(held(9, ended(0, 0), ended(1, 11)))).isEqualTo("release step-failed");
    }

    @Test
    void neverReleasesWhileAnyCommandRunsWithinItsDeadline() {
        assertThat(summary(held(599, ended(0, 11), running(1)))).isEqualTo("wait");
    }

    @Test
    void aSilentScriptGetsItsGraceAndAMinuteToReport() {
        assertThat(summary(held(694, running(0)))).isEqualTo("wait");
        assertThat(summary(held(695, running(0)))).isEqualTo("release timed-out");
    }

    @Test
    void aScriptSentAfterTheDeadlineStillGetsItsLastCall() {
        assertThat(decide(held(620, ended(0, 137)))).isEqualTo(new Action.Send(Mode.DRAIN, at(600)));
        assertThat(summary(held(800, ended(0, 137), running(620)))).isEqualTo("wait");
    }

    @Test
    void shorteningTheTimeoutDoesNotCutADrainInProgress() {
        Drain drain =
                new Drain(Environments.timed(Duration.ofSeconds(30), Duration.ofSeconds(35)), List.of(running(0)));
        assertThat(summary(new Facts.Held(at(500), drain, false, Destination.PROCESSES_END, Optional.empty())))
                .isEqualTo("wait");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 13, 14, 127, 137})
    void aScriptWithNoVerdictIsSentAgainWithTheSameDeadline(int exitCode) {
        assertThat(decide(held(300, ended(0, exitCode)))).isEqualTo(new Action.Send(Mode.DRAIN, at(600)));
        assertThat(summary(held(635, ended(0, exitCode)))).isEqualTo("release step-failed");
    }

    @Test
    void laterTriesAreSpacedOut() {
        assertThat(summary(held(39, ended(0, 1), ended(10, 1)))).isEqualTo("wait");
        assertThat(summary(held(40, ended(0, 1), ended(10, 1)))).isEqualTo("send drain");
    }

    @Test
    void withNoTriesLeftWorkStillHasUntilTheDeadline() {
        Run[] deaths = IntStream.range(0, 10).mapToObj(i -> ended(30 * i, 137)).toArray(Run[]::new);
        assertThat(summary(held(599, deaths))).isEqualTo("wait");
        assertThat(summary(held(600, deaths))).isEqualTo("release step-failed");
    }

    @Test
    void anAgentLostInMidDrainDoesNotCutTheDeadline() {
        assertThat(summary(held(500, ended(0, 137)).refused(new Facts.Refusal("offline", Optional.of(at(0))))))
                .isEqualTo("wait");
    }

    @Test
    void aPendingCommandIsReplacedOnceItCanNoLongerStart() {
        assertThat(summary(held(119, pending(0)))).isEqualTo("wait");
        assertThat(summary(held(120, pending(0)))).isEqualTo("send drain");
        assertThat(summary(held(359, pending(0), pending(240)))).isEqualTo("wait");
        assertThat(summary(held(360, pending(0), pending(240)))).isEqualTo("release unreachable");
    }

    @Test
    void givesUpOnRefusalsOnlyFiveMinutesIntoTheHold() {
        Facts.Refusal refusal = new Facts.Refusal("InvalidInstanceId", Optional.of(at(0)));
        assertThat(summary(held(299).refused(refusal))).isEqualTo("wait");
        assertThat(summary(held(300).refused(refusal))).isEqualTo("release unreachable");
        assertThat(summary(held(9000).refused(new Facts.Refusal("InvalidInstanceId", Optional.empty()))))
                .isEqualTo("wait");
    }

    @Test
    void releasesADeadInstanceAtOnceUnderWhatIsKnown() {
        assertThat(summary(dead())).isEqualTo("release gone");
        assertThat(summary(dead(pending(0)))).isEqualTo("release gone");
        assertThat(summary(dead(running(0)))).isEqualTo("release unconfirmed");
        assertThat(summary(dead(ended(0, 10), running(1)))).isEqualTo("release timed-out");
    }

    @ParameterizedTest
    @CsvSource({
        "Terminating:Wait,Running,send drain",
        "Warmed:Terminating:Wait,Running,send drain",
        "Warmed:Pending:Wait,Stopped,send drain",
        "Warmed:Pending:Wait,Running,release skipped",
        "Warmed:Pending:Wait,Hibernated,release skipped",
        "Warmed:Pending:Wait,SomethingNew,release skipped",
        "InService,Running,wait",
        "SomethingNew:Wait,Stopped,wait"
    })
    void drainsOnlyAnInstanceWhoseProcessesWillEnd(String state, String pool, String expected) {
        Destination destination = Destination.of(new Member("group", "i-1", state), () -> Optional.of(pool));
        assertThat(summary(new Facts.Held(at(0), drain(), false, destination, Optional.empty())))
                .isEqualTo(expected);
    }

    @Test
    void aRunByHandOnAnInstanceInServiceDoesNotStartTheClock() {
        Command byHand = new Command("manual", JOBS.hook(), JOBS.group(), Mode.DRAIN, at(0), Optional.empty());
        Run refused = new Run(byHand, Run.State.ENDED, true, 13, "");
        assertThat(decide(held(250, refused))).isEqualTo(new Action.Send(Mode.DRAIN, at(850)));
        assertThat(summary(notHeld(1, refused))).isEqualTo("ignore");
        assertThat(summary(notHeld(1, new Run(byHand, Run.State.ENDED, false, -1, ""))))
                .isEqualTo("ignore");
    }

    @Test
    void aDrainThatReleasedItselfIsRecordedFromItsCommand() {
        assertThat(summary(notHeld(40, ended(0, 0)))).isEqualTo("report drained");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 11, 12, 14, 137})
    void aFailureThatIsReportedAfterTheReleaseRaisesNoAlarm(int exitCode) {
        assertThat(summary(notHeld(40, ended(0, exitCode)))).isEqualTo("ignore");
    }

    @Test
    void aCommandThatNeverReportsIsUnconfirmedUnlessWeGaveUpOnIt() {
        Run silent = new Run(command(0), Run.State.ENDED, false, -1, "");
        assertThat(summary(notHeld(40, silent))).isEqualTo("report unconfirmed");
        assertThat(summary(notHeld(330, silent))).isEqualTo("ignore");
    }

    @ParameterizedTest
    @CsvSource({"600,35,80", "600,335,65", "20,35,21"})
    void aSpotDeadlineLeavesTheLastCallInsideTheTwoMinutes(int timeout, int grace, int deadline) {
        Drain none = new Drain(Environments.timed(Duration.ofSeconds(timeout), Duration.ofSeconds(grace)), List.of());
        assertThat(decide(new Facts.Warned(at(1), none, at(0), "terminate")))
                .isEqualTo(new Action.Send(Mode.SPOT, at(deadline)));
    }

    @Test
    void aSpotWarningThatIsOldRepeatedOrForHibernationStartsNothing() {
        assertThat(summary(new Facts.Warned(at(120), drain(), at(0), "terminate")))
                .isEqualTo("ignore");
        assertThat(summary(new Facts.Warned(at(5), drain(spot(Run.State.RUNNING, -1)), at(0), "terminate")))
                .isEqualTo("ignore");
        assertThat(summary(new Facts.Warned(at(1), drain(), at(0), "hibernate")))
                .isEqualTo("ignore");
    }

    @Test
    void aLifecycleActionJoinsASpotDrainOnceUnderItsDeadline() {
        assertThat(decide(held(30, spot(Run.State.RUNNING, -1)))).isEqualTo(new Action.Send(Mode.DRAIN, at(80)));
        assertThat(summary(held(40, spot(Run.State.RUNNING, -1), running(30)))).isEqualTo("wait");
    }

    @Test
    void aSpotDrainIsServedBeforeItsHook() {
        assertThat(summary(beforeHook(90, spot(Run.State.ENDED, 10)))).isEqualTo("report timed-out");
        assertThat(decide(beforeHook(20, spot(Run.State.ENDED, 137)))).isEqualTo(new Action.Send(Mode.SPOT, at(80)));
        assertThat(summary(beforeHook(115, spot(Run.State.ENDED, 137)))).isEqualTo("ignore");
        assertThat(summary(beforeHook(2, spot(Run.State.ENDED, 13)))).isEqualTo("ignore");
    }

    @Test
    void aHoldOwnsOnlyItsOwnHooksCommandsSinceItsActivityAndASpotDrainJustBefore() {
        Command foreign = new Command("foreign", "another-hook", JOBS.group(), Mode.DRAIN, at(101), Optional.empty());
        Command spot = spot(Run.State.RUNNING, -1).command();
        assertThat(Drain.ofThisHold(
                        JOBS, List.of(spot, command(99), command(100), foreign), Optional.of(at(100)), at(200)))
                .containsExactly(spot, command(100));
        assertThat(Drain.ofThisHold(JOBS, List.of(command(0), command(5000)), Optional.empty(), at(5100)))
                .containsExactly(command(5000));
    }

    private static String summary(Facts facts) {
        Action action = decide(facts);
        if (action instanceof Action.Release release) {
            return "release " + release.ending().outcome();
        }
        if (action instanceof Action.Report report) {
            return "report " + report.ending().outcome();
        }
        if (action instanceof Action.Send send) {
            return "send " + send.mode();
        }
        return action instanceof Action.Wait ? "wait" : "ignore";
    }

    private static Facts.Held held(int now, Run... runs) {
        return new Facts.Held(at(now), drain(runs), false, Destination.PROCESSES_END, Optional.empty());
    }

    private static Facts dead(Run... runs) {
        return new Facts.Held(at(5), drain(runs), true, Destination.PROCESSES_END, Optional.empty());
    }

    private static Facts notHeld(int left, Run run) {
        return new Facts.NotHeld(at(3000), drain(run), run, at(3000), Optional.of(at(left)), false);
    }

    private static Facts beforeHook(int now, Run run) {
        return new Facts.NotHeld(at(now), drain(run), run, at(now), Optional.of(at(now)), true);
    }

    private static Drain drain(Run... runs) {
        return new Drain(JOBS, List.of(runs));
    }

    private static Run pending(int requested) {
        return Run.pending(command(requested));
    }

    private static Run running(int requested) {
        return new Run(command(requested), Run.State.RUNNING, true, -1, "");
    }

    private static Run ended(int requested, int exitCode) {
        return new Run(command(requested), Run.State.ENDED, true, exitCode, "");
    }

    private static Run spot(Run.State state, int exitCode) {
        return new Run(
                new Command("spot", JOBS.hook(), JOBS.group(), Mode.SPOT, at(0), Optional.of(at(80))),
                state,
                true,
                exitCode,
                "");
    }

    private static Command command(int requested) {
        return new Command(
                "command-" + requested, JOBS.hook(), JOBS.group(), Mode.DRAIN, at(requested), Optional.of(at(600)));
    }

    private static Instant at(int seconds) {
        return Timeline.instant(seconds * Timeline.SECOND);
    }
}
