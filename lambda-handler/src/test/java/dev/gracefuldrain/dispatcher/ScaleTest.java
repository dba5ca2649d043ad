package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScaleTest {
    /** AWS publishes no rate, so this is a guess at a harsh one. */
    private static final int CALLS_PER_SECOND = 20;

    @ParameterizedTest
    @ValueSource(doubles = {0, 1})
    void fiveHundredInstancesAtOnceAllDrainUnderThrottlingWithOrWithoutEvents(double lostEvents) {
        Cloud cloud = new Cloud(new Random(5), new FaultRates(lostEvents, 0, 0, 0, 0, 0, 0, 0, CALLS_PER_SECOND));
        ModelGroup group = cloud.deploy(Environments.plain("jobs"));
        for (int i = 0; i < 500; i++) {
            Plan plan = Plan.busyFor(cloud.random.nextLong(7 * MINUTE));
            plan.mayCallAutoScaling = i % 2 == 0;
            cloud.terminate(cloud.launch(group), plan, 70 * SECOND);
        }

        // A rate limit spares no sweep, so here a release may take more than two.
        assertThat(cloud.run()).allMatch(broken -> broken.contains(PromiseChecks.LATE));
        assertThat(cloud.terminations).allMatch(termination -> termination.script.result == 0);
        assertThat(cloud.faults.get("throttled attempts")).isGreaterThan(2000);
        assertThat(cloud.lambda.longestInvocation).isLessThan(110 * SECOND);
    }

    @Test
    void anIdleSweepOfOneEnvironmentCostsAtMostTwoCalls() {
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.plain("jobs"))))
                .isEqualTo(1);
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.beanstalk("shop"))))
                .isEqualTo(1);
        assertThat(callsOfAnIdleSweep(cloud -> cloud.deploy(Environments.plain("jobs")).warmPoolState = "Stopped"))
                .isEqualTo(2);
        assertThat(callsOfAnIdleSweep(cloud -> {
                    Environment shop = Environments.beanstalk("shop");
                    cloud.deploy(shop).deleted = true;
                    cloud.addGroup("rebuilt", shop).hooks.put(shop.hook(), shop.heartbeatTimeout());
                }))
                .isEqualTo(2);
    }

    @Test
    void anIdleSweepOfAThousandEnvironmentsPagesAndBatches() {
        assertThat(callsOfAnIdleSweep(cloud ->
                        IntStream.range(0, 1000).forEach(i -> cloud.deploy(Environments.beanstalk("env" + i)))))
                .isEqualTo(10);
        assertThat(callsOfAnIdleSweep(
                        cloud -> IntStream.range(0, 1000).forEach(i -> cloud.deploy(Environments.plain("env" + i)))))
                .isEqualTo(20);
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
