package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Races that are too rare for the seeds which the tests run. Each was found by a long simulation. */
class RaceTest {
    @ParameterizedTest
    @CsvSource({"0,drained", "12,nothing-found"})
    void aLastTryThatSsmDoesNotListYetIsNotGivenUp(int exitCode, String outcome) {
        Story story = Story.withoutEvents(Story.timeout(90));
        Plan plan = Plan.busyFor(0);
        plan.killed = 1;
        plan.exitCode = exitCode;
        plan.mayCallAutoScaling = false;
        Termination termination = story.terminate(plan);
        // The last try is sent just before the grace ends at 125 s, and the next check is just after.
        story.checkOnlyAt(1, 122, 128);
        story.at(127, () -> story.cloud.lag = action -> 15 * SECOND);

        story.finish();

        assertThat(termination.outcomes).containsOnly(outcome);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSpotWarningThatComesWhileAnotherHookHoldsADrainedInstanceIsNoSecondTermination(boolean itsEndHasAnEvent) {
        Story story = Story.withEvents(Story.timeout(90));
        story.instance.group.otherHook = 12 * MINUTE;
        // Each sweep repeats the records, until the first command and then the second has left its listing.
        story.cloud.lambda.alwaysCold = true;
        story.cloud.expect(1);
        story.at(131, () -> story.cloud.lambda.events = itsEndHasAnEvent);
        story.at(3600, () -> story.cloud.expect(-1));
        Plan plan = Plan.busyFor(0);
        plan.spotWarning = 130 * SECOND;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.outcomes).containsOnly("drained");
    }

    @Test
    void aLastDeliveryThatSsmDoesNotListYetIsNotGivenUp() {
        Story story = Story.withoutEvents(Story.timeout(1800));
        Plan plan = Plan.busyFor(10 * MINUTE);
        plan.agentBack = 200 * SECOND;
        plan.acceptsWhileOffline = true;
        Termination termination = story.terminate(plan);
        story.checkOnlyAt(1, 298, 304);
        story.at(303, () -> story.cloud.lag = action -> 15 * SECOND);

        story.finish();

        assertThat(termination.script.result).isZero();
    }

    @Test
    void anEndThatWasSeenIsNotForgottenForAStalerRead() {
        Story story = Story.withoutEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(10 * SECOND);
        plan.spotWarning = -30 * SECOND;
        Termination termination = story.terminate(plan);
        Cloud cloud = story.cloud;
        cloud.lambda.sweeps = false;
        cloud.lambda.deliver(Story.HOLD - 30 * SECOND, () -> Events.spotWarning("i-0", cloud.timeline.instant()));
        cloud.lambda.deliver(
                Story.HOLD + 20 * SECOND,
                () -> Events.commandEnded("command-0", "i-0", "Success", cloud.timeline.instant()));
        story.at(19, cloud.calls::clear);
        cloud.lag = action -> action.startsWith("ssm:") && cloud.calls.get(action) > 1 ? 15 * SECOND : 0;

        story.finish();

        assertThat(termination.outcomes).containsExactly("drained");
        assertThat(termination.script.commands).hasSize(1);
    }

    @Test
    void anOperatorsReleaseJustAfterTheReportLeavesTheDrainItsOutcome() {
        Story story = Story.withoutEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(0);
        plan.mayCallAutoScaling = false;
        plan.operatorReleases = 11 * SECOND;
        Termination termination = story.terminate(plan);
        // A stale listing makes a second command, which is still running at the release.
        story.cloud.lag = action -> 15 * SECOND;
        story.checkOnlyAt(1, 8);

        story.finish();

        assertThat(termination.releaser).isEqualTo(Termination.Releaser.OPERATOR);
        assertThat(termination.fromHistory).containsOnly("drained");
    }

    @Test
    void aSpotDrainBeforeItsHookDoesNotTakeAnEarlierHoldsOutcome() {
        Story story = Story.withEvents(Story.timeout(1800));
        story.instance.group.warmPoolState = "Stopped";
        story.instance.group.deregistrationDelay = 2 * MINUTE;
        Plan first = Plan.busyFor(0);
        first.toWarmPool = true;
        first.exitCode = 12;
        first.next = Plan.busyFor(-2 * MINUTE);
        first.next.spotWarning = -100 * SECOND;
        story.terminate(first);

        story.finish();

        assertThat(story.cloud.published).containsExactly("nothing-found i-0");
        assertThat(story.cloud.terminations.get(1).outcomes).containsOnly("drained");
    }

    @Test
    void aHoldLeavesTheHistoryAsAWholeThoughItsDeadlinesDiffer() {
        Story story = Story.withEvents(Story.timeout(600));
        story.cloud.lambda.events = false;
        story.cloud.lambda.alwaysCold = true;
        Plan plan = Plan.busyFor(0);
        plan.agentBack = Timeline.NEVER;
        plan.acceptsWhileOffline = true;
        Termination termination = story.terminate(plan);
        // A stale listing makes two first commands, and a sweep falls between the times at which they grow too old.
        story.cloud.lag = action -> 15 * SECOND;
        story.checkOnlyAt(14, 16);
        story.advanceTo(3600);

        story.finish();

        assertThat(termination.outcomes).containsExactly("unreachable");
        assertThat(termination.fromHistory).isEmpty();
    }

    @Test
    void aSpotWarningThatTheEnvironmentDoesNotDrainOnLeavesTheDeadlineAlone() {
        Story story = Story.withoutEvents(Environments.with(Story.timeout(1800), "document", false, true));
        Plan plan = Plan.busyFor(20 * MINUTE);
        plan.killed = 1;
        plan.spotWarning = 25 * SECOND;
        Termination termination = story.terminate(plan);
        story.checkOnlyAt(1, 130);

        story.finish();

        assertThat(termination.script.commands)
                .hasSize(2)
                .extracting(command -> command.listed.deadline())
                .containsOnly(termination.script.commands.get(0).listed.deadline());
    }
}
