package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Many instances of one group go at once, with the default timeout, while each service answers 10 calls a second. AWS
 * publishes no rate, so that is a guess at a harsh one. Exits with 1 if a target is missed.
 */
public final class MassScaleIn {
    /** This many all get a command within the target, and this many lose no work. A run with more has no target. */
    static final int PROMPTLY = 1000;

    static final int CAPACITY = 3000;
    static final long TARGET = 4 * MINUTE;

    private static final int CALLS_PER_SECOND = 10;

    final Cloud cloud;
    final List<String> broken;

    /** The hold begins just after a sweep, which is the worst time. */
    MassScaleIn(long seed, int instances, boolean eventsLost) {
        cloud = new Cloud(new Random(seed), FaultRates.of(0, CALLS_PER_SECOND));
        cloud.lambda.events = !eventsLost;
        ModelGroup group = cloud.deploy(Environments.byDefault());
        for (int i = 0; i < instances; i++) {
            Plan plan = Plan.busyFor(cloud.random.nextLong(10 * MINUTE));
            plan.mayCallAutoScaling = i % 2 == 0;
            cloud.terminate(cloud.launch(group), plan, 62 * SECOND);
        }
        // A rate limit spares no sweep, so here a release may take more than two.
        broken = cloud.run().stream()
                .filter(promise -> !promise.contains(PromiseChecks.LATE))
                .toList();
    }

    public static void main(String[] arguments) {
        boolean met = true;
        for (int instances : List.of(PROMPTLY, CAPACITY, 4000)) {
            for (boolean eventsLost : new boolean[] {false, true}) {
                System.out.printf(
                        "%d instances at once, %d calls a second, %s%n",
                        instances, CALLS_PER_SECOND, eventsLost ? "every event lost" : "no event lost");
                met &= new MassScaleIn(1, instances, eventsLost).print();
            }
        }
        System.exit(met ? 0 : 1);
    }

    /** Returns the time from the hold to the first command of the instance that waited longest for one. */
    long lastCommand() {
        return cloud.terminations.stream()
                .flatMap(termination -> termination.script.commands.stream()
                        .limit(1)
                        .map(command -> Timeline.time(command.listed.requested()) - termination.holdStart))
                .max(Long::compare)
                .orElse(NEVER);
    }

    long count(Predicate<Termination> test) {
        return cloud.terminations.stream().filter(test).count();
    }

    long drained() {
        return count(termination ->
                termination.script.result == 0 && termination.releaser != Termination.Releaser.HOOK_TIMEOUT);
    }

    private long lostWork() {
        return count(termination -> termination.script.result != 0);
    }

    private double callsForEach(Map<String, Integer> calls) {
        return calls.values().stream().mapToInt(Integer::intValue).sum() / (double) cloud.terminations.size();
    }

    private boolean print() {
        long lastRelease = cloud.terminations.stream()
                .mapToLong(termination -> termination.releasedAt - termination.holdStart)
                .max()
                .orElseThrow();
        System.out.printf("%9d  s to the last first command%n", lastCommand() / SECOND);
        System.out.printf("%9d  s to the last release%n", lastRelease / SECOND);
        System.out.printf("%9d  never had a command%n", count(termination -> termination.script.commands.isEmpty()));
        System.out.printf("%9d  lost work%n", lostWork());
        System.out.printf("%9d  drained, and were released before their hook timed out%n", drained());
        System.out.printf("%9d  have a record%n", count(Termination::recorded));
        System.out.printf(
                "%9d  counted in the metrics%n",
                cloud.terminations.stream()
                        .mapToInt(termination -> termination.outcomes.size())
                        .sum());
        System.out.printf("%9d  dead letters%n", cloud.lambda.deadLetters);
        System.out.printf("%9d  broken promises%n", broken.size());
        System.out.printf(
                "%9.1f  calls for each termination, and %.1f with those that were throttled%n",
                callsForEach(cloud.answered), callsForEach(cloud.calls));
        new TreeMap<>(cloud.answered)
                .forEach((action, calls) ->
                        System.out.printf("%13.2f  %s%n", calls / (double) cloud.terminations.size(), action));
        int instances = cloud.terminations.size();
        boolean prompt = lastCommand() <= TARGET && drained() == instances && broken.isEmpty();
        return cloud.lambda.deadLetters == 0
                && (prompt || instances > PROMPTLY)
                && (lostWork() == 0 || instances > CAPACITY);
    }
}
