package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThousandInstancesAtOnceAllDrainUnderThrottlingWithNoDeadLetter(boolean eventsLost) {
        MassScaleIn run = new MassScaleIn(5, MassScaleIn.PROMPTLY, eventsLost);

        assertThat(run.drained()).isEqualTo(MassScaleIn.PROMPTLY);
        assertThat(run.count(Termination::recorded)).isEqualTo(MassScaleIn.PROMPTLY);
        assertThat(run.lastCommand()).isLessThanOrEqualTo(MassScaleIn.TARGET);
        assertThat(run.cloud.lambda.deadLetters).isZero();
        assertThat(run.broken).isEmpty();
        assertThat(run.cloud.faults.get("throttled attempts")).isGreaterThan(2000);
        assertThat(run.cloud.lambda.longestInvocation).isLessThan(110 * SECOND);
    }

    @Test
    void aSpotWarningThatIsThrottledIsTriedAgainAtOnceAndNeverBecomesADeadLetter() {
        Story story = Story.withEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(0);
        plan.spotWarning = -100 * SECOND;
        Termination termination = story.terminate(plan);
        story.cloud.throttledUntil = Story.HOLD - 80 * SECOND;

        story.finish();

        assertThat(termination.script.quietAt - story.cloud.throttledUntil).isLessThan(10 * SECOND);
        assertThat(story.cloud.lambda.retries).isZero();
    }

    @Test
    void anIdleSweepOfOneEnvironmentCostsAtMostThreeCalls() {
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.plain("jobs"))))
                .isEqualTo(2);
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.beanstalk("shop"))))
                .isEqualTo(2);
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.plain("jobs")).warmPoolState = "Stopped"))
                .isEqualTo(3);
        assertThat(callsOfAnIdleSweep(cloud -> {
                    Environment shop = Environments.beanstalk("shop");
                    cloud.deploy(shop).deleted = true;
                    cloud.addGroup("rebuilt", shop).hooks.put(shop.hook(), shop.heartbeatTimeout());
                }))
                .isEqualTo(3);
    }

    @Test
    void anIdleSweepOfAThousandEnvironmentsPagesAndBatches() {
        assertThat(callsOfAnIdleSweep(cloud ->
                        IntStream.range(0, 1000).forEach(i -> cloud.deploy(Environments.beanstalk("env" + i)))))
                .isEqualTo(11);
        assertThat(callsOfAnIdleSweep(
                        cloud -> IntStream.range(0, 1000).forEach(i -> cloud.deploy(Environments.plain("env" + i)))))
                .isEqualTo(21);
    }

    private static int callsOfAnIdleSweep(Consumer<Cloud> setUp) {
        Cloud cloud = Cloud.calm();
        setUp.accept(cloud);
        cloud.groups.values().forEach(cloud::launch);
        cloud.timeline.advance(90 * SECOND);
        assertThat(cloud.lambda.lines("sweep")).hasSize(1);
        return cloud.calls.values().stream().mapToInt(Integer::intValue).sum();
    }
}
