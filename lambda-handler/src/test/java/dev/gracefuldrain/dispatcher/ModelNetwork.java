package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import java.util.function.Supplier;

/** One invocation's way to AWS: latency, faults and the SDK's retries. */
final class ModelNetwork {

    /** An error, because no code of the function may catch its own death. */
    static final class Stopped extends Error {
        private static final long serialVersionUID = 1;

        Stopped() {
            super(null, null, false, false);
        }
    }

    private final Cloud cloud;
    private final Timeline timeline;
    private final boolean spared;
    private final int attempts;
    private long killedAt;
    private String lastAction = "";
    private long abortAt = Timeline.NEVER;

    ModelNetwork(Cloud cloud, boolean spared, int attempts, long timeoutAt) {
        this.cloud = cloud;
        this.timeline = cloud.timeline;
        this.spared = spared;
        this.attempts = attempts;
        this.killedAt = timeoutAt;
    }

    <T> T call(String action, Supplier<T> effect) {
        FaultRates rates = cloud.rates;
        boolean outage = !spared && cloud.chance(rates.outage(), "calls that failed every retry");
        boolean throttled = false;
        for (int attempt = 1; attempt <= attempts; attempt++) {
            pause(cloud.random.nextLong(10, 60));
            maybeCrash();
            cloud.calls.merge(action, 1, Integer::sum);
            boolean mayFail = !spared || attempt < 3;
            lastAction = action;
            throttled = outage
                    || !cloud.admits(action)
                    || (mayFail && cloud.chance(rates.throttled(), "throttled attempts"));
            if (throttled) {
                pause(cloud.random.nextLong(Math.min(4 * SECOND, 250L << (attempt - 1))));
            } else if (mayFail && cloud.chance(rates.serverError(), "5xx replies")) {
                if (cloud.random.nextBoolean()) {
                    T unused = effect.get();
                }
            } else {
                cloud.answered.merge(action, 1, Integer::sum);
                T result = effect.get();
                pause(cloud.random.nextLong(10, 60));
                maybeCrash();
                return result;
            }
        }
        throw throttled
                ? new AwsFailure(AwsFailure.Kind.THROTTLED, action + ": Rate exceeded")
                : new AwsFailure(AwsFailure.Kind.TEMPORARY, action + ": InternalError");
    }

    /** The moment that a read shows. */
    long readTime() {
        boolean stale = !spared && cloud.chance(cloud.rates.staleRead(), "stale reads");
        return timeline.now() - cloud.lag.applyAsLong(lastAction) - (stale ? cloud.random.nextLong(20 * SECOND) : 0);
    }

    boolean emptyPage() {
        return !spared && cloud.chance(cloud.rates.emptyPage(), "empty pages");
    }

    void abortAt(long time) {
        abortAt = time;
    }

    void stopIfDue() {
        if (timeline.now() >= Math.min(killedAt, abortAt)) {
            throw new Stopped();
        }
    }

    private void pause(long delay) {
        stopIfDue();
        timeline.sleep(Math.min(delay, Math.min(killedAt, abortAt) - timeline.now()));
        stopIfDue();
    }

    private void maybeCrash() {
        if (!spared && cloud.chance(cloud.rates.crash() / 2, "crashed invocations")) {
            killedAt = timeline.now();
            stopIfDue();
        }
    }
}
