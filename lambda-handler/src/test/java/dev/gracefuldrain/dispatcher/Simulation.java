package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import dev.gracefuldrain.contract.CommandRun;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Random accounts under random faults. With no arguments it runs as many terminations as the property
 * {@code terminations} says, and prints counts; with a seed, it prints that run's log. It exits with 1 if a promise was
 * broken, or if 1 termination in 100 has no record in a run of 10,000 or more.
 */
public final class Simulation {

    private static final int SEEDS_AT_ONCE = 100;
    private static final String NEVER_OURS = "never ours";
    private static final String NO_RECORD = "no record: ";

    private record Tally(int terminations, Map<String, Integer> counts, List<String> broken) {}

    private static final class Totals {
        private final Map<String, Long> counts = new TreeMap<>();
        private final long firstSeed;
        private long seeds;
        private long terminations;
        private long broken;

        Totals(long firstSeed) {
            this.firstSeed = firstSeed;
        }

        synchronized void add(Tally tally) {
            seeds++;
            terminations += tally.terminations();
            broken += tally.broken().size();
            tally.counts().forEach((name, count) -> counts.merge(name, (long) count, Long::sum));
            tally.broken().forEach(System.out::println);
        }

        double unrecordedInAHundred() {
            long unrecorded = counts.entrySet().stream()
                    .filter(count -> count.getKey().startsWith(NO_RECORD))
                    .mapToLong(Map.Entry::getValue)
                    .sum();
            return 100.0 * unrecorded / (terminations - counts.getOrDefault(NEVER_OURS, 0L));
        }

        synchronized void print() {
            System.out.printf(
                    "Dispatcher simulation: %d terminations, seeds %d to %d%n",
                    terminations, firstSeed, firstSeed + seeds - 1);
            counts.forEach((name, count) -> System.out.printf("%9d  %s%n", count, name));
            System.out.printf("%9.2f  in 100 of those that our hook held have no record%n", unrecordedInAHundred());
            System.out.printf("%9d  broken promises%n", broken);
        }
    }

    private Simulation() {}

    public static void main(String[] arguments) {
        boolean kept = arguments.length == 0
                ? runAll(Long.getLong("terminations", 100_000), Long.getLong("firstSeed", 0))
                : replay(Long.parseLong(arguments[0]));
        System.exit(kept ? 0 : 1);
    }

    static Cloud build(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        Cloud cloud = new Cloud(random, FaultRates.random(random));
        List<ModelGroup> groups = IntStream.range(0, random.nextInt(1, 9))
                .mapToObj(index -> group(cloud, index))
                .toList();
        for (ModelGroup group : groups) {
            // An instance in service, for which an old event is replayed.
            String replayed = Events.lifecycle(group.environment.hook(), group.name, cloud.launch(group).id, "EC2");
            cloud.timeline.after(random.nextLong(10 * MINUTE), () -> cloud.lambda.emit(replayed, () -> {}));
        }
        // One account in ten has so many at once that a sweep lists all their commands together.
        int instances = random.nextInt(10) == 0 ? 40 : 8;
        for (int i = 0; i < instances; i++) {
            ModelGroup group = groups.get(random.nextInt(groups.size()));
            long delay = random.nextLong(4 * MINUTE, 10 * MINUTE) + group.deregistrationDelay;
            ModelInstance instance = cloud.launch(group);
            if (random.nextInt(40) == 0) {
                instance.otherCommandsSince = -120 * MINUTE;
            }
            cloud.terminate(instance, plan(random, group, true), delay);
        }
        cloud.listsNewestFirst = random.nextBoolean();
        if (random.nextInt(10) == 0) {
            cloud.timeline.after(random.nextLong(30 * MINUTE), cloud::renameDocuments);
        }
        return cloud;
    }

    /** The broken promises, each with its seed. */
    static List<String> run(long seed, Cloud cloud) {
        return cloud.run().stream()
                .map(broken -> "seed " + seed + ": " + broken)
                .toList();
    }

    private static ModelGroup group(Cloud cloud, int index) {
        Random random = cloud.random;
        boolean beanstalk = random.nextInt(4) > 0;
        boolean observed = random.nextInt(12) == 0;
        Duration timeout = Duration.ofSeconds(List.of(90, 600, 600, 1800).get(random.nextInt(4)));
        Environment environment = new Environment(
                "env" + index,
                "hook" + index,
                "document" + index % 2,
                Optional.empty(),
                "group" + index,
                beanstalk ? Optional.of("beanstalk" + index) : Optional.empty(),
                timeout,
                Duration.ofSeconds(random.nextInt(4) == 0 ? 335 : 35),
                Duration.ofMinutes(5),
                "CONTINUE",
                !observed && random.nextBoolean(),
                beanstalk && !observed,
                random.nextInt(4) > 0);
        ModelGroup group = cloud.deploy(environment);
        if (observed) {
            group.hooks.clear();
        } else if (beanstalk && random.nextInt(3) == 0) {
            group.deleted = true;
            group = cloud.addGroup("rebuilt" + index, environment);
        }
        group.otherHook = observed || random.nextInt(6) == 0 ? 12 * MINUTE : 0;
        group.deregistrationDelay = List.of(0L, 0L, 5 * MINUTE, 20 * MINUTE).get(random.nextInt(4));
        if (!beanstalk && random.nextInt(4) > 0) {
            group.warmPoolState =
                    List.of("Stopped", "Stopped", "Running", "Hibernated").get(random.nextInt(4));
        }
        return group;
    }

    private static Plan plan(Random random, ModelGroup group, boolean mayBeReused) {
        long timeout = group.environment.timeout().toMillis();
        Plan plan = Plan.busyFor(random.nextInt(5) == 0 ? 0 : random.nextLong(timeout * 5 / 4));
        plan.exitCode = random.nextInt(8) == 0 ? List.of(11, 12, 17, 18, 19).get(random.nextInt(5)) : 0;
        plan.mayCallAutoScaling = random.nextInt(3) > 0;
        plan.acceptsWhileOffline = random.nextBoolean();
        plan.reportLost = random.nextInt(10) == 0;
        plan.toWarmPool = group.warmPoolState != null && random.nextInt(4) > 0;
        plan.replacesRootVolume = group.warmPoolState == null && random.nextInt(20) == 0;
        boolean comesBack = plan.toWarmPool || plan.replacesRootVolume;
        if (comesBack && mayBeReused) {
            plan.next = plan(random, group, false);
        }
        switch (random.nextInt(20)) {
            case 0, 1 -> plan.agentBack = random.nextLong(3 * MINUTE);
            case 2 -> {
                plan.agentBack = NEVER;
                plan.inProgressWhileOffline = random.nextBoolean();
            }
            case 3, 4, 5 -> plan.killed = random.nextInt(1, 4);
            case 6 -> plan.killed = 100;
            case 7 -> plan.witnessless = random.nextBoolean() ? 2 : 100;
            case 8 -> plan.hangs = true;
            case 9 -> plan.operatorReleases = random.nextLong(timeout);
            case 10, 11 -> plan.dies = comesBack ? NEVER : random.nextLong(-MINUTE, 3 * MINUTE);
            case 12, 13 -> plan.spotWarning = comesBack ? NEVER : random.nextLong(-200 * SECOND, MINUTE);
            case 14 -> plan.logsUnreachable = true;
            default -> {}
        }
        return plan;
    }

    /** The counts are printed as the JVM ends, so a run that is interrupted shows how far it came. */
    private static boolean runAll(long wanted, long firstSeed) {
        Totals totals = new Totals(firstSeed);
        Runtime.getRuntime().addShutdownHook(new Thread(totals::print));
        for (long seed = firstSeed; totals.terminations < wanted; seed += SEEDS_AT_ONCE) {
            for (Tally tally : LongStream.range(seed, seed + SEEDS_AT_ONCE)
                    .parallel()
                    .mapToObj(Simulation::tally)
                    .toList()) {
                if (totals.terminations < wanted) {
                    totals.add(tally);
                }
            }
        }
        // Missing records come in bunches, so their rate in a short run is mostly chance.
        return totals.broken == 0 && (wanted < 10_000 || totals.unrecordedInAHundred() < 1);
    }

    private static Tally tally(long seed) {
        Cloud cloud = build(seed);
        List<String> broken = run(seed, cloud);
        Map<String, Integer> counts = new HashMap<>();
        cloud.faults.forEach((fault, count) -> counts.put("fault: " + fault, count));
        for (Termination termination : cloud.terminations) {
            counts.merge(describe(termination), 1, Integer::sum);
            counts.merge("outcome lines with metrics", termination.outcomes.size(), Integer::sum);
            counts.merge("outcome lines from history", termination.fromHistory.size(), Integer::sum);
            counts.merge(
                    "recorded from history alone",
                    termination.recorded() && termination.outcomes.isEmpty() ? 1 : 0,
                    Integer::sum);
            termination.script.commands.stream()
                    .map(command -> command.status.get())
                    .filter(run -> run.state() == CommandRun.State.ENDED && run.exitCode() == 137)
                    .forEach(killed -> counts.merge("fault: killed scripts", 1, Integer::sum));
        }
        return new Tally(cloud.terminations.size(), counts, broken);
    }

    private static String describe(Termination termination) {
        if (!termination.everHeld) {
            return NEVER_OURS;
        }
        if (termination.recorded()) {
            return "outcome: "
                    + (termination.outcomes.isEmpty() ? termination.fromHistory : termination.outcomes).get(0);
        }
        if (termination.renamedBeforeItsRecord()) {
            return NO_RECORD + "its document was renamed";
        }
        if (termination.releaser == Termination.Releaser.SCRIPT && termination.plan.reportLost) {
            return NO_RECORD + "its command never reported, and "
                    + (termination.plan.next == null
                            ? "it left too late to tell it from one that was given up"
                            : "it went back into service");
        }
        return NO_RECORD + "another cause, after a release by " + termination.releaser;
    }

    private static boolean replay(long seed) {
        Cloud cloud = build(seed);
        List<String> broken = run(seed, cloud);
        cloud.lambda.log.forEach(System.out::println);
        broken.forEach(System.out::println);
        return broken.isEmpty();
    }
}
