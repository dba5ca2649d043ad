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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** One pass over every group, which makes up for whatever events were lost. */
final class Sweep {
    /** No check begins later than this into a sweep, because two sweeps at once would spend their calls on the same work. */
    private static final Duration TURN = Duration.ofSeconds(55);

    /** The instances get this long, however slow the listings were. */
    private static final Duration SHORTEST_TURN = Duration.ofSeconds(20);

    private final Settings settings;
    private final AutoScaling autoScaling;
    private final FactReader reader;
    private final ActionRunner actions;
    private final HistoryRecorder history;
    private final TaskRunner taskRunner;
    private final InstantSource clock;
    private final Log log;

    private final Map<String, Group> groups = new ConcurrentHashMap<>();
    private final Map<String, WaitingInstance> waiting = new ConcurrentHashMap<>();
    private final Queue<RuntimeException> listingFailures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger held = new AtomicInteger();

    Sweep(
            Settings settings,
            AutoScaling autoScaling,
            FactReader reader,
            ActionRunner actions,
            HistoryRecorder history,
            TaskRunner taskRunner,
            InstantSource clock,
            Log log) {
        this.settings = settings;
        this.autoScaling = autoScaling;
        this.reader = reader;
        this.actions = actions;
        this.history = history;
        this.taskRunner = taskRunner;
        this.clock = clock;
        this.log = log;
    }

    /** Throws only after it has served every group that it could list. */
    void run(Duration limit) {
        Instant start = clock.instant();
        // Each listing gets a third of the time, so that some is always left for the instances.
        int unlisted = runAll(listings(), limit.dividedBy(3));
        int unfinished = runAll(searches(), limit.dividedBy(3));
        Set<String> dead = waiting.isEmpty() ? Set.of() : reader.dead(Set.copyOf(waiting.keySet()));
        SweepOrder order = new SweepOrder(waiting.values(), dead, reader.commands(), clock, log);
        held.addAndGet(order.justStarted());

        Instant stop = Collections.max(List.of(start.plus(TURN), clock.instant().plus(SHORTEST_TURN)));
        List<Runnable> tasks = new ArrayList<>();
        // These calls are insisted on, because an instance with no command goes on taking work until the next sweep.
        order.withoutCommand()
                .forEach(instance -> tasks.add(() -> checkHold(instance, false, order.listed(instance), true)));
        tasks.addAll(repairs());
        if (unlisted == 0 && listingFailures.isEmpty()) {
            tasks.add(() -> recordHistory(stop));
        }
        order.others()
                .forEach(instance -> tasks.add(
                        () -> checkHold(instance, dead.contains(instance.id()), order.listed(instance), false)));
        unfinished += runUntil(tasks, stop, Duration.between(clock.instant(), start.plus(limit)));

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
            Calls.insist(call).stream()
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
        Map<String, ScalingActivity> activities = reader.activities()
                .ofInstances(
                        group.name(), members.stream().map(Member::instance).collect(Collectors.toSet()));
        for (Member member : members) {
            waiting.put(
                    member.instance(),
                    new WaitingInstance(
                            new EnrolledInstance(environment, group.name(), member.instance()),
                            member,
                            Optional.ofNullable(activities.get(member.instance()))));
        }
    }

    private List<Runnable> repairs() {
        HookRepair repair = new HookRepair(autoScaling, log);
        return forGroups(HookRepair::covers, (environment, group) -> repair.repair(environment, group.name()));
    }

    private void recordHistory(Instant stop) {
        Map<String, Member> members = new HashMap<>();
        groups.values().forEach(group -> group.members().forEach(member -> members.put(member.instance(), member)));
        waiting.forEach((id, instance) -> members.put(id, instance.member()));
        try {
            history.run(members, stop);
        } catch (RuntimeException failure) {
            log.failure(failure).write();
        }
    }

    private void checkHold(
            WaitingInstance instance, boolean dead, Optional<CommandSearch.Found> listed, boolean insist) {
        LazyFacts lazyFacts = new LazyFacts(
                () -> reader.destination(instance.member()),
                instance::activity,
                () -> dead,
                listed,
                () -> reader.commands().ofHold(instance.enrolled(), instance.activity()),
                Optional.empty(),
                commands -> instance.member().replacingRootVolume()
                        ? RootVolumeHolds.sinceLastSuccess(commands, clock.instant())
                        : commands);
        try {
            Supplier<Optional<Facts.Held>> check = () -> actions.checkHold(instance.enrolled(), lazyFacts);
            (insist ? Calls.insist(check) : check.get()).ifPresent(facts -> {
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
    private boolean overdue(WaitingInstance instance) {
        Environment environment = instance.enrolled().environment();
        Duration longest = environment.holdRules().longestHold().plus(Limits.LONGEST_DEREGISTRATION);
        Instant cutoff = clock.instant().minus(longest);
        return instance.activity()
                .filter(activity -> activity.open() && activity.start().isBefore(cutoff))
                .isPresent();
    }

    private List<Runnable> forGroups(BiPredicate<Environment, Group> wanted, BiConsumer<Environment, Group> work) {
        List<Runnable> tasks = new ArrayList<>();
        for (Group group : Rotation.of(groups.values(), Group::name, clock.instant())) {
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

    /** Returns how many tasks did not begin before the stop, or did not end within the limit. */
    private int runUntil(List<Runnable> tasks, Instant stop, Duration limit) {
        AtomicInteger left = new AtomicInteger();
        List<Runnable> timed = tasks.stream()
                .<Runnable>map(task -> () -> {
                    if (clock.instant().isBefore(stop)) {
                        task.run();
                    } else {
                        left.incrementAndGet();
                    }
                })
                .toList();
        return runAll(timed, limit) + left.get();
    }

    private int runAll(List<Runnable> tasks, Duration limit) {
        return tasks.isEmpty() ? 0 : taskRunner.run(tasks, limit);
    }
}
