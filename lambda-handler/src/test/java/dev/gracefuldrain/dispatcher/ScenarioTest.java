package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Single stories on the virtual clock. In each, {@link PromiseChecks} also checks all the general promises. */
class ScenarioTest {
    private static final Environment TWO_HOURS = Environments.timed(Duration.ofHours(2), Duration.ofSeconds(35));

    private final Cloud cloud = Cloud.calm();
    private final ModelGroup group = cloud.deploy(TWO_HOURS);

    @Test
    void drainsAnInstanceThatSsmRefusesTwice() {
        Plan plan = Plan.busyFor(4 * MINUTE);
        plan.agentBack = 70 * SECOND;

        Termination termination = run(plan);

        assertThat(cloud.calls).containsEntry("ssm:SendCommand", 3);
        assertThat(termination.outcomes).containsExactly("drained");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void givesUpByItsOwnClockOnAnInstanceWhoseCommandIsRefusedOrStaysPending(boolean accepted) {
        Plan plan = Plan.busyFor(0);
        plan.agentBack = NEVER;
        plan.acceptsWhileOffline = accepted;

        Termination termination = run(plan);

        assertThat(heldFor(termination)).isBetween(5 * MINUTE, 9 * MINUTE);
        assertThat(termination.outcomes).containsExactly("unreachable");
        assertThat(Json.text(cloud.lambda.lines("outcome").get(0), "reason").orElseThrow())
                .contains("agent", "role", "network");
        assertThat(cloud.published).containsExactly("unreachable i-0");
    }

    @ParameterizedTest
    @ValueSource(ints = {60, 2})
    void aCommandShownInProgressIsGivenUpEarlyOnlyIfItsAgentHadGoneBeforeItWasSent(int silentMinutes) {
        Plan plan = Plan.busyFor(0);
        plan.agentBack = NEVER;
        plan.acceptsWhileOffline = true;
        plan.inProgressWhileOffline = true;
        plan.silentFor = silentMinutes * MINUTE;

        Termination termination = run(plan);

        assertThat(termination.outcomes).containsExactly(silentMinutes == 60 ? "unreachable" : "timed-out");
        assertThat(heldFor(termination) < 7 * MINUTE).isEqualTo(silentMinutes == 60);
    }

    @Test
    void aDeregistrationDelayIsNotTakenFromTheTriesToDeliver() {
        group.deregistrationDelay = 30 * MINUTE;
        Plan plan = Plan.busyFor(0);
        plan.agentBack = 3 * MINUTE;

        assertThat(run(plan).outcomes).containsExactly("drained");
    }

    @Test
    void releasesAnInstanceThatIsAlreadyGone() {
        Plan plan = Plan.busyFor(MINUTE);
        plan.dies = -30 * SECOND;

        Termination termination = run(plan);

        assertThat(heldFor(termination)).isLessThan(2 * SECOND);
        assertThat(termination.outcomes).containsExactly("gone");
        assertThat(cloud.calls).doesNotContainKey("ssm:SendCommand");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 11})
    void eventsThatComeAgainAfterTheReleaseAreFinalAndRaiseNoAlarm(int exitCode) {
        Plan plan = Plan.busyFor(10 * SECOND);
        plan.exitCode = exitCode;
        Termination termination = run(plan);
        cloud.lambda.log.clear();
        cloud.published.clear();

        cloud.lambda.emit(termination.event(), () -> {});
        cloud.lambda.emit(
                Events.commandEnded("command-0", "i-0", exitCode == 0 ? "Success" : "Failed", cloud.timeline.instant()),
                () -> {});
        cloud.timeline.advance(10 * MINUTE);

        assertThat(cloud.lambda.lines())
                .hasSize(2)
                .noneMatch(line -> line.field("UncleanDrains")
                        .or(() -> line.field("DispatcherErrors"))
                        .isPresent());
        assertThat(cloud.lambda.retries).isZero();
        assertThat(cloud.published).isEmpty();
        assertThat(cloud.commands).hasSize(1);
    }

    @Test
    void aSpotWarningAndItsLaterLifecycleEventMakeOneDrain() {
        Plan plan = Plan.busyFor(60 * MINUTE);
        plan.spotWarning = -80 * SECOND;

        Termination termination = run(plan);

        long warning = termination.holdStart - 80 * SECOND;
        assertThat(termination.script.quietAt - warning).isLessThan(5 * SECOND);
        assertThat(termination.script.deadline - warning)
                .as("leaves 35 s to requeue")
                .isBetween(60 * SECOND, 85 * SECOND);
        assertThat(termination.script.commands)
                .extracting(command -> command.listed.deadline().orElseThrow())
                .containsOnly(Timeline.instant(termination.script.deadline));
        assertThat(termination.outcomes).containsOnly("timed-out");
    }

    @Test
    void anInstanceThatMayNotCallAutoScalingDrainsInFull() {
        Plan plan = Plan.busyFor(90 * MINUTE);
        plan.mayCallAutoScaling = false;

        Termination termination = run(plan);

        assertThat(heldFor(termination)).isBetween(90 * MINUTE, 90 * MINUTE + 8 * SECOND);
        assertThat(termination.outcomes).containsExactly("drained");
    }

    @Test
    void aGoodDrainThatNeverReportsIsUnconfirmed() {
        Plan plan = Plan.busyFor(30 * SECOND);
        plan.reportLost = true;

        assertThat(run(plan).outcomes).containsExactly("unconfirmed");
        assertThat(cloud.published).isEmpty();
    }

    @Test
    void anInstanceThatOnlyAnotherToolHoldsIsLeftAlone() {
        group.hooks.clear();
        group.otherHook = 30 * MINUTE;

        assertThat(run(Plan.busyFor(MINUTE)).outcomes).isEmpty();
        assertThat(cloud.calls)
                .doesNotContainKeys("ssm:SendCommand", "autoscaling:CompleteLifecycleAction", "sns:Publish");
    }

    @Test
    void anInstanceFromAStoppedWarmPoolDrainsAgainAfterItsNextUse() {
        group.warmPoolState = "Stopped";
        Plan plan = Plan.busyFor(10 * SECOND);
        plan.toWarmPool = true;
        plan.next = Plan.busyFor(5 * MINUTE);

        run(plan);

        assertThat(cloud.terminations).hasSize(2).allSatisfy(termination -> {
            assertThat(termination.script.commands).hasSize(1);
            assertThat(termination.outcomes).containsExactly("drained");
        });
    }

    @Test
    void anInstanceBoundForARunningWarmPoolIsReleasedUntouched() {
        group.warmPoolState = "Running";
        Plan plan = Plan.busyFor(MINUTE);
        plan.toWarmPool = true;

        assertThat(run(plan).outcomes).containsExactly("skipped");
        assertThat(cloud.commands).isEmpty();
    }

    @Test
    void oneSweepHooksSuccessorAndTemporaryGroupsButNeverTheDeployedOne() {
        Environment shop = Environments.beanstalk("shop");
        ModelGroup deployed = cloud.deploy(shop);
        deployed.hooks.clear();
        ModelGroup temporary = cloud.addGroup("temporary", shop);
        ModelGroup outdated = cloud.addGroup("successor", shop);
        outdated.hooks.put(shop.hook(), Duration.ofSeconds(45));
        ModelGroup stranger = cloud.addGroup("stranger", Environments.beanstalk("not-enrolled"));

        cloud.timeline.advance(90 * SECOND);

        assertThat(List.of(temporary.hooks, outdated.hooks)).containsOnly(Map.of(shop.hook(), shop.heartbeatTimeout()));
        assertThat(List.of(deployed.hooks, stranger.hooks)).containsOnly(Map.of());
        cloud.timeline.advance(5 * MINUTE);
        assertThat(cloud.lambda.lines("hook-repaired")).hasSize(2);
    }

    private Termination run(Plan plan) {
        Termination termination = cloud.terminate(cloud.launch(group), plan, 130 * SECOND + group.deregistrationDelay);
        assertThat(cloud.run()).isEmpty();
        return termination;
    }

    private static long heldFor(Termination termination) {
        return termination.releasedAt - termination.holdStart;
    }
}
