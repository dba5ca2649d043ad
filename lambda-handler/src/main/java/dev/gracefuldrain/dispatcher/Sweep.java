package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.Metrics;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One pass over every group, which makes up for whatever events were lost. */
final class Sweep {
    private record Waiting(EnrolledInstance enrolled, Member member, Optional<ScalingActivity> activity) {}

    private final Settings settings;
    private final AutoScaling autoScaling;
    private final FactReader reader;
    private final ActionRunner actions;
    private final TaskRunner taskRunner;
    private final InstantSource clock;
    private final Log log;

    private final Map<String, Group> groups = new ConcurrentHashMap<>();
    private final Map<String, Waiting> waiting = new ConcurrentHashMap<>();
    private final Queue<RuntimeException> listingFailures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger held = new AtomicInteger();

    Sweep(
            Settings settings,
            AutoScaling autoScaling,
            FactReader reader,
            ActionRunner actions,
            TaskRunner taskRunner,
            InstantSource clock,
            Log log) {
        this.settings = settings;
        this.autoScaling = autoScaling;
        this.reader = reader;
        this.actions = actions;
        this.taskRunner = taskRunner;
        this.clock = clock;
        this.log = log;
    }

    /** Throws only after it has served every group that it could list. */
    void run(Duration limit) {
        Instant end = clock.instant().plus(limit);
        // Each listing gets a third of the time, so that some is always left for the instances.
        int unlisted = inAnyOrder(listings(), limit.dividedBy(3));
        int unfinished = inAnyOrder(searches(), limit.dividedBy(3));
        Set<String> dead = waiting.isEmpty() ? Set.of() : reader.dead(Set.copyOf(waiting.keySet()));

        List<Runnable> tasks = new ArrayList<>(repairs());
        new TreeMap<>(waiting).forEach((id, instance) -> tasks.add(() -> checkHold(instance, dead.contains(id))));
        unfinished += inAnyOrder(tasks, Duration.between(clock.instant(), end));

        if (!listingFailures.isEmpty()) {
            throw listingFailures.stream()
                    .filter(failure -> !AwsFailure.temporary(failure))
                    .findFirst()
                    .orElseGet(listingFailures::element);
        }
        if (unlisted > 0) {
            throw new AwsFailure(AwsFailure.Kind.TEMPORARY, "The sweep could not list every group in time");
        }
        log.line("sweep")
                .with("groups", groups.size())
                .with("held", held.get())
                .with("unfinished", unfinished)
                .count(Metrics.SWEEPS)
                .write();
    }

    private List<Runnable> listings() {
        List<String> plain = settings.environments().stream()
                .filter(environment -> environment.beanstalkEnvironment().isEmpty())
                .map(Environment::group)
                .toList();
        List<String> beanstalk = settings.environments().stream()
                .flatMap(environment -> environment.beanstalkEnvironment().stream())
                .toList();
        List<Runnable> listings = new ArrayList<>();
        for (List<String> names : Batches.of(plain, AutoScaling.MOST_NAMES)) {
            listings.add(() -> list(() -> autoScaling.groupsNamed(names)));
        }
        if (beanstalk.size() > AutoScaling.MOST_FILTER_VALUES) {
            // A page holds 100 groups and a filter 5 names, so a fleet reads them all and picks its own.
            listings.add(() -> list(autoScaling::allBeanstalkGroups));
        } else if (!beanstalk.isEmpty()) {
            listings.add(() -> list(() -> autoScaling.groupsOfBeanstalk(beanstalk)));
        }
        return listings;
    }

    private void list(Supplier<List<Group>> call) {
        try {
            call.get().stream()
                    .filter(group -> settings.owning(group).isPresent())
                    .forEach(group -> groups.put(group.name(), group));
        } catch (RuntimeException failure) {
            listingFailures.add(failure);
        }
    }

    private List<Runnable> searches() {
        return forGroups(
                (environment, group) -> group.warmPoolState().isPresent()
                        || group.members().stream().anyMatch(Member::waiting),
                this::findWaiting);
    }

    private void findWaiting(Environment environment, Group group) {
        List<Member> members = new ArrayList<>(group.members());
        if (group.warmPoolState().isPresent()) {
            guarded(environment, group, () -> members.addAll(autoScaling.warmPool(group.name())));
        }
        members.removeIf(member -> !member.waiting());
        if (members.isEmpty()) {
            return;
        }
        Map<String, ScalingActivity> activities = autoScaling.latestActivities(
                group.name(), members.stream().map(Member::instance).collect(Collectors.toSet()));
        for (Member member : members) {
            waiting.put(
                    member.instance(),
                    new Waiting(
                            new EnrolledInstance(environment, group.name(), member.instance()),
                            member,
                            Optional.ofNullable(activities.get(member.instance()))));
        }
    }

    private List<Runnable> repairs() {
        HookRepair repair = new HookRepair(autoScaling, log);
        return forGroups(HookRepair::covers, (environment, group) -> repair.repair(environment, group.name()));
    }

    private void checkHold(Waiting instance, boolean dead) {
        LazyFacts lazyFacts =
                new LazyFacts(() -> reader.destination(instance.member()), instance::activity, () -> dead);
        try {
            actions.checkHold(instance.enrolled(), lazyFacts).ifPresent(facts -> {
                held.incrementAndGet();
                if (facts.refusal().isPresent()
                        && facts.drain().isEmpty()
                        && instance.activity().filter(ScalingActivity::open).isEmpty()) {
                    log.error(
                                    "SSM refuses the command, and no scaling activity shows since when: run `release` for this instance")
                            .about(instance.enrolled())
                            .write();
                }
            });
        } catch (RuntimeException failure) {
            Log.Line line = AwsFailure.temporary(failure) && overdue(instance)
                    ? log.error("The instance is overdue, and still: " + failure.getMessage())
                    : log.failure(failure);
            line.about(instance.enrolled()).write();
        }
    }

    /** A failure that outlasts the longest possible hold is not temporary after all. */
    private boolean overdue(Waiting instance) {
        Environment environment = instance.enrolled().environment();
        Duration longest = environment.holdRules().longestHold().plus(Limits.LONGEST_DEREGISTRATION);
        Instant cutoff = clock.instant().minus(longest);
        return instance.activity()
                .filter(activity -> activity.open() && activity.start().isBefore(cutoff))
                .isPresent();
    }

    private List<Runnable> forGroups(BiPredicate<Environment, Group> wanted, BiConsumer<Environment, Group> work) {
        List<Runnable> tasks = new ArrayList<>();
        for (Group group : new TreeMap<>(groups).values()) {
            settings.owning(group)
                    .filter(environment -> wanted.test(environment, group))
                    .ifPresent(environment ->
                            tasks.add(() -> guarded(environment, group, () -> work.accept(environment, group))));
        }
        return tasks;
    }

    private void guarded(Environment environment, Group group, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException failure) {
            log.failure(failure)
                    .with("environment", environment.key())
                    .with("group", group.name())
                    .write();
        }
    }

    /** Shuffled, so that sweeps which run out of time do not all leave out the same instances. */
    private int inAnyOrder(List<Runnable> tasks, Duration limit) {
        Collections.shuffle(tasks, new Random(clock.millis()));
        return tasks.isEmpty() ? 0 : taskRunner.run(tasks, limit);
    }
}
