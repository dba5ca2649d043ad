package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An agent that cannot reach CloudWatch Logs starts each script 364 s late. */
class LogStallTest {
    @ParameterizedTest
    @CsvSource({"180,0,drained", "180,900,timed-out", "600,400,drained"})
    void aScriptThatStartsAfterItsDeadlineStillGetsItsLastCall(int timeout, int work, String outcome) {
        Story story = Story.withEvents(Story.timeout(timeout));
        Termination termination = story.terminate(stalled(work * SECOND));

        story.finish();

        assertThat(termination.script.result)
                .as("the script reached its own end")
                .isNotNegative();
        assertThat(termination.outcomes).containsOnly(outcome);
    }

    @Test
    void withoutScriptLogsNothingStalls() {
        Story story = Story.withEvents(Environments.with(Story.timeout(180), "document", true, false));
        Termination termination = story.terminate(stalled(0));

        story.finish();

        assertThat(termination.releasedAt - termination.holdStart).isLessThan(10 * SECOND);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSilentScriptIsGivenTheStallsTimeAndBlamedOnItOnlyWithScriptLogs(boolean scriptLogs) {
        Story story = Story.withEvents(Environments.with(Story.timeout(90), "document", true, scriptLogs));
        Plan plan = Plan.busyFor(0);
        plan.hangs = true;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.releasedAt - termination.holdStart > 6 * MINUTE).isEqualTo(scriptLogs);
        assertThat(story.reason().contains("scriptLogs: false")).isEqualTo(scriptLogs);
    }

    @Test
    void aSpotDrainThatNeverStartsIsRecordedWithBothCures() {
        Story story = Story.withEvents(Story.timeout(600));
        Plan plan = stalled(MINUTE);
        plan.spotWarning = -MINUTE;
        Termination termination = story.terminate(plan);

        story.finish();

        assertThat(termination.outcomes).contains("unconfirmed");
        assertThat(story.reason()).contains("CloudWatch Logs", "endpoint", "scriptLogs: false");
    }

    private static Plan stalled(long work) {
        Plan plan = Plan.busyFor(work);
        plan.logsUnreachable = true;
        return plan;
    }
}
