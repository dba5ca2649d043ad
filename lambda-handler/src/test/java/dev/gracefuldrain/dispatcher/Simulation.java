package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import dev.gracefuldrain.contract.CommandRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Random accounts in random faults. With no arguments it runs 10,000 terminations and prints counts; with a seed, it
 * prints that run's log. It exits with 1 if a promise was broken.
 */
public final class Simulation {
    private static final int TERMINATIONS = 10_000;
    private static final int INSTANCES = 10;

    private Simulation() {}

    public static void main(String[] arguments) {
        boolean kept = arguments.length == 0 ? runAll() : replay(Long.parseLong(arguments[0]));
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
        for (int i = 0; i < INSTANCES; i++) {
            ModelGroup group = groups.get(random.nextInt(groups.size()));
            long delay = random.nextLong(4 * MINUTE, 10 * MINUTE) + group.deregistrationDelay;
            cloud.terminate(cloud.launch(group), plan(random, group, true), delay);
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
                "document",
                "group" + index,
                beanstalk ? Optional.of("beanstalk" + index) : Optional.empty(),
                timeout,
                Duration.ofSeconds(random.nextInt(4) == 0 ? 335 : 35),
                Duration.ofMinutes(5),
                "CONTINUE",
                !observed && random.nextBoolean(),
                beanstalk && !observed);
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
        plan.exitCode = random.nextInt(8) == 0 ? List.of(11, 12, 17, 18).get(random.nextInt(4)) : 0;
        plan.mayCallAutoScaling = random.nextInt(3) > 0;
        plan.acceptsWhileOffline = random.nextBoolean();
        plan.reportLost = random.nextInt(10) == 0;
        plan.toWarmPool = group.warmPoolState != null && random.nextInt(4) > 0;
        if (plan.toWarmPool && mayBeReused) {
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
            case 10, 11 -> plan.dies = plan.toWarmPool ? NEVER : random.nextLong(-MINUTE, 3 * MINUTE);
            case 12, 13 -> plan.spotWarning = plan.toWarmPool ? NEVER : random.nextLong(-200 * SECOND, MINUTE);
            default -> {}
        }
        return plan;
    }

    private static boolean runAll() {
        Map<String, Integer> counts = new TreeMap<>();
        List<String> broken = new ArrayList<>();
        int terminations = 0;
        long seed = 0;
        for (; terminations < TERMINATIONS; seed++) {
            Cloud cloud = build(seed);
            broken.addAll(run(seed, cloud));
            terminations += cloud.terminations.size();
            cloud.faults.forEach((fault, count) -> counts.merge("fault: " + fault, count, Integer::sum));
            for (Termination termination : cloud.terminations) {
                String unseen = termination.everHeld
                        ? "none (released by the script or an operator, and not reported)"
                        : "none (never ours)";
                counts.merge(
                        "outcome: " + termination.outcomes.stream().findFirst().orElse(unseen), 1, Integer::sum);
                int kills = (int) termination.script.commands.stream()
                        .map(command -> command.status.get())
                        .filter(run -> run.state() == CommandRun.State.ENDED && run.exitCode() == 137)
                        .count();
                counts.merge("fault: killed scripts", kills, Integer::sum);
            }
        }
        System.out.printf("Dispatcher simulation: %d terminations, seeds 0 to %d%n", terminations, seed - 1);
        counts.forEach((name, count) -> System.out.printf("%9d  %s%n", count, name));
        System.out.printf("%9d  broken promises%n", broken.size());
        broken.forEach(System.out::println);
        return broken.isEmpty();
    }

    private static boolean replay(long seed) {
        Cloud cloud = build(seed);
        List<String> broken = run(seed, cloud);
        cloud.lambda.lines.forEach(System.out::println);
        broken.forEach(System.out::println);
        return broken.isEmpty();
    }
}
