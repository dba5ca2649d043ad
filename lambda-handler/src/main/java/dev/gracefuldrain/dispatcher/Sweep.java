package dev.gracefuldrain.dispatcher;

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
    private record Waiting(Target target, Member member, Optional<Activity> activity) {}

    private final Settings settings;
    private final AutoScaling autoScaling;
    private final Inspector inspector;
    private final Operator operator;
    private final Workers workers;
    private final InstantSource clock;
    private final Log log;

    private final Map<String, Group> groups = new ConcurrentHashMap<>();
    private final Map<String, Waiting> waiting = new ConcurrentHashMap<>();
    private final Queue<RuntimeException> listingFailures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger held = new AtomicInteger();

    Sweep(
            Settings settings,
            AutoScaling autoScaling,
            Inspector inspector,
            Operator operator,
            Workers workers,
            InstantSource clock,
            Log log) {
        this.settings = settings;
        this.autoScaling = autoScaling;
        this.inspector = inspector;
        this.operator = operator;
        this.workers = workers;
        this.clock = clock;
        this.log = log;
    }

    /** Throws only after it has served every group that it could list. */
    void run(Duration limit) {
        Instant end = clock.instant().plus(limit);
        // Looking may not use up the time for acting.
        int unlisted = inAnyOrder(listings(), limit.dividedBy(3));
        int unfinished = inAnyOrder(surveys(), limit.dividedBy(3));
        Set<String> dead = waiting.isEmpty() ? Set.of() : inspector.dead(Set.copyOf(waiting.keySet()));

        List<Runnable> tasks = new ArrayList<>(repairs());
        new TreeMap<>(waiting).forEach((id, instance) -> tasks.add(() -> tend(instance, dead.contains(id))));
        unfinished += inAnyOrder(tasks, Duration.between(clock.instant(), end));

        if (!listingFailures.isEmpty()) {
            throw listingFailures.stream()
                    .filter(failure -> !AwsFailure.passing(failure))
                    .findFirst()
                    .orElseGet(listingFailures::element);
        }
        if (unlisted > 0) {
            throw new AwsFailure(AwsFailure.Kind.PASSING, "The sweep could not list every group in time");
        }
        log.line("sweep")
                .with("groups", groups.size())
                .with("held", held.get())
                .with("unfinished", unfinished)
                .count("Sweeps")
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

    private List<Runnable> surveys() {
        return forGroups(
                (environment, group) -> group.warmPoolState().isPresent()
                        || group.members().stream().anyMatch(Member::waiting),
                this::survey);
    }

    private void survey(Environment environment, Group group) {
        List<Member> members = new ArrayList<>(group.members());
        if (group.warmPoolState().isPresent()) {
            guarded(environment, group, () -> members.addAll(autoScaling.warmPool(group.name())));
        }
        members.removeIf(member -> !member.waiting());
        if (members.isEmpty()) {
            return;
        }
        Map<String, Activity> activities = autoScaling.latestActivities(
                group.name(), members.stream().map(Member::instance).collect(Collectors.toSet()));
        for (Member member : members) {
            waiting.put(
                    member.instance(),
                    new Waiting(
                            new Target(environment, group.name(), member.instance()),
                            member,
                            Optional.ofNullable(activities.get(member.instance()))));
        }
    }

    private List<Runnable> repairs() {
        HookRepair repair = new HookRepair(autoScaling, log);
        return forGroups(HookRepair::covers, (environment, group) -> repair.repair(environment, group.name()));
    }

    private void tend(Waiting instance, boolean dead) {
        Survey survey = new Survey(() -> inspector.destination(instance.member()), instance::activity, () -> dead);
        try {
            operator.tend(instance.target(), survey).ifPresent(facts -> {
                held.incrementAndGet();
                if (facts.refusal().isPresent()
                        && facts.drain().isEmpty()
                        && instance.activity().filter(Activity::open).isEmpty()) {
                    log.error(
                                    "SSM refuses the command, and no scaling activity shows since when: run `release` for this instance")
                            .about(instance.target())
                            .write();
                }
            });
        } catch (RuntimeException failure) {
            Log.Line line = AwsFailure.passing(failure) && overdue(instance)
                    ? log.error("The instance is overdue, and still: " + failure.getMessage())
                    : log.failure(failure);
            line.about(instance.target()).write();
        }
    }

    /** A failure that outlasts the longest possible hold is not passing after all. */
    private boolean overdue(Waiting instance) {
        Environment environment = instance.target().environment();
        Duration longest = environment
                .timeout()
                .plus(environment.grace())
                .plus(Limits.HOLD_MARGIN)
                .plus(Limits.LONGEST_DEREGISTRATION);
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
        return tasks.isEmpty() ? 0 : workers.run(tasks, limit);
    }
}
