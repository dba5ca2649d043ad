package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sweeps record, from SSM's history, the drains that no event told of. */
class HistoryTest {
    @ParameterizedTest
    @CsvSource({"60,false,drained", "60,true,unconfirmed", "500,true,unconfirmed"})
    void aDrainThatReleasedItselfIsRecordedOnceThoughItsEventIsLost(int work, boolean reportLost, String outcome) {
        Story story = Story.withoutEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(work * SECOND);
        plan.reportLost = reportLost;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.outcomes).isEmpty();
        assertThat(termination.fromHistory).containsExactly(outcome);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSpotDrainThatJoinsALongDrainIsNoTerminationOfItsOwn(boolean alwaysCold) {
        Story story = Story.withoutEvents(Story.timeout(600));
        Cloud cloud = story.cloud;
        cloud.lambda.alwaysCold = alwaysCold;
        Plan plan = Plan.busyFor(6 * MINUTE);
        plan.spotWarning = 330 * SECOND;
        Termination termination = story.terminate(plan);
        cloud.lambda.deliver(Story.HOLD + 331 * SECOND, () -> Events.spotWarning("i-0", cloud.timeline.instant()));

        story.finish();

        assertThat(termination.script.commands).hasSize(2);
        assertThat(termination.fromHistory).containsOnly("drained");
        assertThat(cloud.lambda.lines("outcome"))
                .extracting(line -> Json.text(line, "began").orElseThrow())
                .containsOnly(
                        termination.script.commands.get(0).listed.requested().toString());
    }

    @Test
    void anOperatorsReleaseIsRecordedThoughItsEventIsLost() {
        Story story = Story.withoutEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(9 * MINUTE);
        plan.operatorReleases = 4 * MINUTE;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.fromHistory).containsExactly("skipped");
    }

    @Test
    void anOperatorsReleaseIsRecordedThoughAnotherToolHoldsTheInstanceForHours() {
        Story story = Story.withoutEvents(Story.timeout(600));
        story.instance.group.otherHook = 120 * MINUTE;
        Plan plan = Plan.busyFor(9 * MINUTE);
        plan.operatorReleases = 4 * MINUTE;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.fromHistory).containsExactly("skipped");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 17, 19})
    void aProcessThatRemembersNothingRepeatsTheRecordButNeitherCountsNorAlarmsAgain(int exitCode) {
        Story story = Story.withEvents(Story.timeout(600));
        story.cloud.lambda.alwaysCold = true;
        Plan plan = Plan.busyFor(MINUTE);
        plan.exitCode = exitCode;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.fromHistory).hasSizeGreaterThan(1);
        assertThat(story.cloud.lambda.lines("outcome"))
                .filteredOn(line -> line.field("_aws").isPresent())
                .hasSize(1);
        assertThat(story.cloud.published).hasSize(exitCode == 17 ? 1 : 0);
    }

    @Test
    void aProcessDoesNotRepeatWhatItHasRecorded() {
        Story story = Story.withEvents(Story.timeout(600));
        story.terminate(Plan.busyFor(MINUTE));

        story.finish();

        assertThat(story.cloud.lambda.lines("outcome")).hasSize(1);
    }

    @Test
    void anInstanceThatWasGivenUpIsNotRecordedAgainAsUnconfirmed() {
        Story story = Story.withEvents(Story.timeout(600));
        story.cloud.lambda.alwaysCold = true;
        Plan plan = Plan.busyFor(0);
        plan.agentBack = NEVER;
        plan.acceptsWhileOffline = true;
        Termination termination = story.terminate(plan);
        story.advanceTo(3600);

        story.finish();

        assertThat(termination.outcomes).containsExactly("unreachable");
        assertThat(termination.fromHistory).isEmpty();
    }
}
