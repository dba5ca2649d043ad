package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.Random;

/** One instance in a model account, for tests that set the time of each event themselves. */
final class Story {
    /** When the hook takes hold of the instance. The first sweep after it comes 50 s later. */
    static final long HOLD = 190 * SECOND;

    final Cloud cloud;
    final ModelInstance instance;

    private Story(FaultRates rates, Environment environment) {
        cloud = new Cloud(new Random(1), rates);
        instance = cloud.launch(cloud.deploy(environment));
    }

    static Story withEvents(Environment environment) {
        return new Story(FaultRates.NONE, environment);
    }

    /** Every event is lost, and so is every second sweep. */
    static Story withoutEvents(Environment environment) {
        return new Story(FaultRates.of(1, 0), environment);
    }

    static Environment timeout(long seconds) {
        return Environments.timed(Duration.ofSeconds(seconds), Duration.ofSeconds(35));
    }

    Termination terminate(Plan plan) {
        return cloud.terminate(instance, plan, HOLD);
    }

    void at(long seconds, Runnable action) {
        cloud.timeline.at(HOLD + seconds * SECOND, action);
    }

    void advanceTo(long seconds) {
        cloud.timeline.advance(HOLD + seconds * SECOND - cloud.timeline.now());
    }

    /** Delivers the lifecycle event this many seconds into the hold, and lets no sweep run before the last time. */
    void checkOnlyAt(long... seconds) {
        cloud.lambda.sweeps = false;
        for (long second : seconds) {
            cloud.lambda.deliver(HOLD + second * SECOND, () -> instance.termination.event());
        }
        at(seconds[seconds.length - 1] + 1, () -> cloud.lambda.sweeps = true);
    }

    /** Runs to the end, and checks every general promise but those that are named. */
    void finish(String... excused) {
        assertThat(cloud.run())
                .filteredOn(broken -> Arrays.stream(excused).noneMatch(broken::contains))
                .isEmpty();
    }

    String reason() {
        return Json.text(cloud.lambda.lines("outcome").get(0), "reason").orElseThrow();
    }
}
