package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Finding a hold's commands among those of other tools, under an old name, or behind empty pages. */
class CommandSearchTest {
    private static final long HOURS = 3600;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachCheckListsCommandsAtMostTwiceThoughAnotherToolRunsOneEachMinute(boolean newestFirst) {
        Story story = busy(Story.withoutEvents(Story.timeout(4 * HOURS)), newestFirst);
        Plan plan = Plan.busyFor(3 * HOURS * SECOND);
        plan.mayCallAutoScaling = false;
        Termination termination = story.terminate(plan);
        Cloud cloud = story.cloud;
        cloud.lambda.deliver(Story.HOLD + SECOND, termination::event);
        cloud.lambda.deliver(
                Story.HOLD + (3 * HOURS + 10) * SECOND,
                () -> Events.commandEnded("command-0", "i-0", "Success", cloud.timeline.instant()));

        story.finish();

        assertThat(cloud.lambda.mostListingsOfOneInstance).isBetween(1, 2);
        assertThat(termination.script.commands).hasSize(1);
        assertThat(termination.outcomes).containsExactly("drained");
        assertThat(termination.releasedAt - termination.holdStart).isLessThan((3 * HOURS + 15) * SECOND);
    }

    @ParameterizedTest
    @CsvSource({"false,0", "true,0", "false,1", "true,1"})
    void aLongDrainThatBeganUnderTheDocumentsOldNameIsStillSeen(boolean newestFirst, int killed) {
        Story story = busy(Story.withoutEvents(Story.timeout(3 * HOURS)), newestFirst);
        Plan plan = Plan.busyFor(4 * HOURS * SECOND);
        plan.killed = killed;
        Termination termination = story.terminate(plan);
        story.at(10 * 60, story.cloud::renameDocuments);

        story.finish();

        assertThat(termination.script.commands).hasSize(1 + killed);
        assertThat(termination.outcomes).containsExactly("timed-out");
        assertThat(story.cloud.lambda.mostListingsOfOneInstance).isLessThanOrEqualTo(5);
    }

    @Test
    void aCommandBehindEmptyPagesIsFound() {
        Story story = Story.withEvents(Story.timeout(600));
        story.cloud.emptyPages = 3;
        Termination termination = story.terminate(Plan.busyFor(5 * MINUTE));

        story.finish();

        assertThat(termination.script.commands).hasSize(1);
        assertThat(termination.outcomes).containsExactly("drained");
    }

    @Test
    void endlessEmptyPagesCostABoundedNumberOfCallsAndProveNothing() {
        Story story = Story.withEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(9 * MINUTE);
        plan.mayCallAutoScaling = false;
        Termination termination = story.terminate(plan);
        story.at(10, () -> story.cloud.emptyPages = Integer.MAX_VALUE);
        story.at(8 * 60, () -> story.cloud.emptyPages = 0);

        story.finish();

        assertThat(story.cloud.lambda.mostListingsOfOneInstance).isLessThanOrEqualTo(50);
        assertThat(story.cloud.lambda.log).anyMatch(line -> line.contains("deferred") && line.contains("cut short"));
        assertThat(termination.script.commands).hasSize(1);
        assertThat(termination.outcomes).containsExactly("drained");
    }

    @Test
    void otherToolsCommandsCannotMakeTheSweepOfAFleetCostly() {
        Cloud cloud = Cloud.calm();
        for (int i = 0; i < 100; i++) {
            cloud.launch(cloud.deploy(Environments.plain("env" + i))).otherCommandsSince = -HOURS * SECOND;
        }

        cloud.timeline.advance(90 * SECOND);

        assertThat(cloud.calls.get("ssm:ListCommands")).isLessThanOrEqualTo(5);
    }

    private static Story busy(Story story, boolean newestFirst) {
        story.instance.otherCommandsSince = -50 * HOURS * SECOND;
        story.cloud.listsNewestFirst = newestFirst;
        return story;
    }
}
