package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An instance refresh that replaces root volumes runs the hook too. Whether an activity then names the instance is not documented. */
class RootVolumeTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSweepDrainsAndReleasesAnInstanceWhoseRootVolumeIsReplaced(boolean noActivity) {
        Story story = Story.withoutEvents(Story.timeout(1800));
        Plan plan = replacement(20 * MINUTE, noActivity);
        plan.mayCallAutoScaling = false;
        Termination termination = story.terminate(plan);

        // With no activity and no event, the sweep cannot trust the first success, and sends a command to ask again.
        story.finish(
                noActivity
                        ? new String[] {PromiseChecks.MOVED, PromiseChecks.LATE, PromiseChecks.MISCOUNTED}
                        : new String[0]);

        assertThat(termination.outcomes).containsExactly("drained");
    }

    @ParameterizedTest
    @CsvSource({"false,true,false", "true,true,false", "true,false,false", "true,true,true"})
    void aRollbackDrainsTheInstanceAgain(boolean noActivity, boolean events, boolean firstReportLost) {
        Story story = events ? Story.withEvents(Story.timeout(1800)) : Story.withoutEvents(Story.timeout(1800));
        Plan first = replacement(2 * MINUTE, noActivity);
        first.reportLost = firstReportLost;
        first.next = replacement(29 * MINUTE, noActivity);
        story.terminate(first);

        story.finish();

        assertThat(story.cloud.terminations).hasSize(2).allMatch(termination -> termination.script.result == 0);
    }

    private static Plan replacement(long work, boolean noActivity) {
        Plan plan = Plan.busyFor(work);
        plan.replacesRootVolume = true;
        plan.noActivity = noActivity;
        return plan;
    }
}
