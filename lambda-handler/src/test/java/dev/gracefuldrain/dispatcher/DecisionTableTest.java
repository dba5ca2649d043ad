package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.DecisionTable.decide;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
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
        assertThat(decide(held(7))).isEqualTo(new Action.Send(CommandMode.DRAIN, at(607)));
    }

    @ParameterizedTest
    @CsvSource({
        "0,drained",
        "10,timed-out",
        "11,step-failed",
        "12,nothing-found",
        "15,skipped",
        "17,cut-short",
        "18,uncovered",
        "19,unverified"
    })
    void releasesUnderTheScriptsOutcome(int exitCode, String outcome) {
        assertThat(summary(held(5, ended(0, exitCode)))).isEqualTo("release " + outcome);
    }

    @Test
    void aCancelledCommandIsSkippedWhateverItsExitCode() {
        CommandRun cancelled = new CommandRun(command(0), CommandRun.State.CANCELLED, true, 137, "");
        assertThat(summary(held(5, cancelled))).isEqualTo("release skipped");
        assertThat(summary(notHeld(5, cancelled))).isEqualTo("report skipped");
    }

    @Test
    void anAlarmingOutcomeOutranksACleanOne() {
        assertThat(summary(held(9, ended(0, 0), ended(1, 11)))).isEqualTo("release step-failed");
    }

    @Test
    void neverReleasesWhileAnyCommandRunsWithinItsDeadline() {
        assertThat(summary(held(599, ended(0, 11), running(1)))).isEqualTo("wait");
    }

    @ParameterizedTest
    @CsvSource({"0,true,release drained", "17,true,release cut-short", "11,true,wait", "15,true,wait", "0,false,wait"})
    void aCommandThatJoinedIsNotWaitedForOnceThisHoldsDrainHasEnded(int exitCode, boolean dated, String action) {
        Drain drain = new Drain(JOBS, List.of(ended(0, exitCode), running(1)), false, dated);

        assertThat(summary(new Facts.Held(at(9), drain, false, Destination.PROCESSES_END, Optional.empty())))
                .isEqualTo(action);
    }

    @Test
    void aSilentScriptGetsItsGraceAndAMinuteToReport() {
        assertThat(summary(held(694, running(0)))).isEqualTo("wait");
        assertThat(summary(held(695, running(0)))).isEqualTo("release timed-out");
    }

    @Test
    void aScriptSentAfterTheDeadlineStillGetsItsLastCall() {
        assertThat(decide(held(620, ended(0, 137)))).isEqualTo(new Action.Send(CommandMode.DRAIN, at(600)));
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
    void aScriptWithNoOutcomeIsSentAgainWithTheSameDeadline(int exitCode) {
        assertThat(decide(held(300, ended(0, exitCode)))).isEqualTo(new Action.Send(CommandMode.DRAIN, at(600)));
        assertThat(summary(held(635, ended(0, exitCode)))).isEqualTo("wait");
        assertThat(summary(held(695, ended(0, exitCode)))).isEqualTo("release step-failed");
    }

    @Test
    void laterTriesAreSpacedOut() {
        assertThat(summary(held(39, ended(0, 1), ended(10, 1)))).isEqualTo("wait");
        assertThat(summary(held(40, ended(0, 1), ended(10, 1)))).isEqualTo("send drain");
    }

    @Test
    void withNoTriesLeftWorkStillHasUntilTheDeadline() {
        CommandRun[] deaths =
                IntStream.range(0, 10).mapToObj(i -> ended(30 * i, 137)).toArray(CommandRun[]::new);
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
    void aListingThatWasCutShortDoesNotProveThatNoScriptRan() {
        Drain partial = new Drain(JOBS, List.of(pending(0), pending(240)), true, false);

        assertThat(summary(new Facts.Held(at(400), partial, false, Destination.PROCESSES_END, Optional.empty())))
                .isEqualTo("send drain");
        assertThat(summary(new Facts.Held(at(660), partial, false, Destination.PROCESSES_END, Optional.empty())))
                .isEqualTo("release unreachable");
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
        "ReplacingRootVolume:Wait,Running,send drain",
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
        DrainCommand byHand =
                new DrainCommand("manual", JOBS.hook(), JOBS.group(), CommandMode.DRAIN, at(0), Optional.empty());
        CommandRun refused = new CommandRun(byHand, CommandRun.State.ENDED, true, 13, "");
        assertThat(decide(held(250, refused))).isEqualTo(new Action.Send(CommandMode.DRAIN, at(850)));
        assertThat(summary(notHeld(1, refused))).isEqualTo("ignore");
        assertThat(summary(notHeld(1, new CommandRun(byHand, CommandRun.State.ENDED, false, -1, ""))))
                .isEqualTo("ignore");
    }

    @Test
    void aDrainThatReleasedItselfIsRecordedFromItsCommand() {
        assertThat(summary(notHeld(40, ended(0, 0)))).isEqualTo("report drained");
        assertThat(summary(notHeld(40, ended(0, 19)))).isEqualTo("report unverified");
    }

    @Test
    void unverifiedRanksBelowAnAlarmAndAboveDrained() {
        assertThat(summary(held(50, ended(0, 19), ended(10, 12)))).isEqualTo("release nothing-found");
        assertThat(summary(held(50, ended(0, 0), ended(10, 19)))).isEqualTo("release unverified");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 11, 12, 14, 17, 18, 137})
    void aFailureThatIsReportedAfterTheReleaseRaisesNoAlarm(int exitCode) {
        assertThat(summary(notHeld(40, ended(0, exitCode)))).isEqualTo("ignore");
    }

    @Test
    void aCommandThatNeverReportsIsUnconfirmedUnlessWeGaveUpOnIt() {
        CommandRun silent = new CommandRun(command(0), CommandRun.State.ENDED, false, -1, "");
        assertThat(summary(notHeld(40, silent))).isEqualTo("report unconfirmed");
        assertThat(summary(notHeld(360, silent))).isEqualTo("ignore");
    }

    @ParameterizedTest
    @CsvSource({"600,35,80", "600,335,65", "20,35,21"})
    void aSpotDeadlineLeavesTheLastCallInsideTheTwoMinutes(int timeout, int grace, int deadline) {
        Drain none = new Drain(Environments.timed(Duration.ofSeconds(timeout), Duration.ofSeconds(grace)), List.of());
        assertThat(decide(new Facts.Warned(at(1), none, at(0), "terminate")))
                .isEqualTo(new Action.Send(CommandMode.SPOT, at(deadline)));
    }

    @Test
    void aSpotWarningThatIsOldRepeatedOrForHibernationStartsNothing() {
        assertThat(summary(new Facts.Warned(at(120), drain(), at(0), "terminate")))
                .isEqualTo("ignore");
        assertThat(summary(new Facts.Warned(at(5), drain(spot(CommandRun.State.RUNNING, -1)), at(0), "terminate")))
                .isEqualTo("ignore");
        assertThat(summary(new Facts.Warned(at(1), drain(), at(0), "hibernate")))
                .isEqualTo("ignore");
    }

    @Test
    void aLifecycleActionJoinsASpotDrainOnceUnderItsDeadline() {
        assertThat(decide(held(30, spot(CommandRun.State.RUNNING, -1))))
                .isEqualTo(new Action.Send(CommandMode.DRAIN, at(80)));
        assertThat(summary(held(40, spot(CommandRun.State.RUNNING, -1), running(30))))
                .isEqualTo("wait");
    }

    @Test
    void aSpotDrainThatHasReportedIsNotJoinedThoughItsTwinStillShowsAsRunning() {
        assertThat(summary(held(30, spot(CommandRun.State.ENDED, 0), spot(CommandRun.State.RUNNING, -1))))
                .isEqualTo("wait");
    }

    @Test
    void aSpotDrainIsServedBeforeItsHook() {
        assertThat(summary(beforeHook(90, spot(CommandRun.State.ENDED, 10)))).isEqualTo("report timed-out");
        assertThat(decide(beforeHook(20, spot(CommandRun.State.ENDED, 137))))
                .isEqualTo(new Action.Send(CommandMode.SPOT, at(80)));
        assertThat(summary(beforeHook(115, spot(CommandRun.State.ENDED, 137)))).isEqualTo("ignore");
        assertThat(summary(beforeHook(2, spot(CommandRun.State.ENDED, 13)))).isEqualTo("ignore");
    }

    @Test
    void aHoldOwnsOnlyItsOwnHooksCommandsSinceItsActivityAndASpotDrainJustBefore() {
        DrainCommand foreign =
                new DrainCommand("foreign", "another-hook", JOBS.group(), CommandMode.DRAIN, at(101), Optional.empty());
        DrainCommand spot = spot(CommandRun.State.RUNNING, -1).command();
        assertThat(select(
                        Optional.of(new ScalingActivity("", at(100), Optional.empty())),
                        200,
                        spot,
                        command(99),
                        command(100),
                        foreign))
                .containsExactly(spot, command(100));
        assertThat(select(Optional.empty(), 5100, command(0), command(5000))).containsExactly(command(5000));
    }

    private static List<DrainCommand> select(Optional<ScalingActivity> activity, int now, DrainCommand... commands) {
        List<ListedCommand> listed = Arrays.stream(commands)
                .map(command -> new ListedCommand(command, "document", List.of("i-1"), "Pending"))
                .toList();
        return JOBS.holdRules().select(listed, activity, at(now)).stream()
                .map(ListedCommand::command)
                .toList();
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

    private static Facts.Held held(int now, CommandRun... runs) {
        return new Facts.Held(at(now), drain(runs), false, Destination.PROCESSES_END, Optional.empty());
    }

    private static Facts dead(CommandRun... runs) {
        return new Facts.Held(at(5), drain(runs), true, Destination.PROCESSES_END, Optional.empty());
    }

    private static Facts notHeld(int left, CommandRun run) {
        return new Facts.NotHeld(at(3000), drain(run), run, at(3000), Optional.of(at(left)), false);
    }

    private static Facts beforeHook(int now, CommandRun run) {
        return new Facts.NotHeld(at(now), drain(run), run, at(now), Optional.of(at(now)), true);
    }

    private static Drain drain(CommandRun... runs) {
        return new Drain(JOBS, List.of(runs));
    }

    private static CommandRun pending(int requested) {
        return CommandRun.pending(command(requested));
    }

    private static CommandRun running(int requested) {
        return new CommandRun(command(requested), CommandRun.State.RUNNING, true, -1, "");
    }

    private static CommandRun ended(int requested, int exitCode) {
        return new CommandRun(command(requested), CommandRun.State.ENDED, true, exitCode, "");
    }

    private static CommandRun spot(CommandRun.State state, int exitCode) {
        return new CommandRun(
                new DrainCommand("spot", JOBS.hook(), JOBS.group(), CommandMode.SPOT, at(0), Optional.of(at(80))),
                state,
                true,
                exitCode,
                "");
    }

    private static DrainCommand command(int requested) {
        return new DrainCommand(
                "command-" + requested,
                JOBS.hook(),
                JOBS.group(),
                CommandMode.DRAIN,
                at(requested),
                Optional.of(at(600)));
    }

    private static Instant at(int seconds) {
        return Timeline.instant(seconds * Timeline.SECOND);
    }
}
