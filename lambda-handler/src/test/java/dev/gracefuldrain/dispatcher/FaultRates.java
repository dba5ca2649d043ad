package dev.gracefuldrain.dispatcher;

import java.util.Random;

/**
 * How badly AWS behaves. All but the rate are probabilities.
 *
 * @param throttled of one attempt at a call
 * @param serverError of one attempt, half of which take effect all the same
 * @param outage that every attempt of a call fails
 * @param crash that the function dies at a call, before or after it takes effect
 * @param emptyPage that a page of commands is empty, though more follow
 * @param coldStart that an invocation gets a new process, which remembers nothing
 * @param callsPerSecond each service's limit, or 0 for none
 */
record FaultRates(
        double lostEvent,
        double repeatedEvent,
        double lateEvent,
        double throttled,
        double serverError,
        double outage,
        double staleRead,
        double crash,
        double emptyPage,
        double coldStart,
        int callsPerSecond) {
    static final FaultRates NONE = of(0, 0);

    static FaultRates of(double lostEvent, int callsPerSecond) {
        return new FaultRates(lostEvent, 0, 0, 0, 0, 0, 0, 0, 0, 0, callsPerSecond);
    }

    static FaultRates random(Random random) {
        return new FaultRates(
                upTo(random, 0.7),
                upTo(random, 0.6),
                upTo(random, 0.5),
                upTo(random, 0.6),
                upTo(random, 0.2),
                upTo(random, 0.15),
                upTo(random, 0.6),
                upTo(random, 0.08),
                upTo(random, 0.2),
                upTo(random, 0.05),
                0);
    }

    private static double upTo(Random random, double most) {
        return random.nextInt(4) == 0 ? 0 : random.nextDouble(most);
    }
}
