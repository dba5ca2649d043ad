package dev.gracefuldrain.operations.drains;

import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.aws.Pause;
import dev.gracefuldrain.operations.aws.Reading;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A real termination of one instance, followed to its outcome. */
public final class Drill {

    /** How it ended: a drain's outcome, or {@code unknown}. */
    public record Result(String outcome, String reason, long seconds, List<Event> timeline) {
        public boolean drained() {
            return outcome.equals("drained");
        }

        public boolean unverified() {
            return outcome.equals(Outcome.UNVERIFIED.toString());
        }
    }

    private static final String GONE = "Terminated";

    /** How long to wait for the record once the instance is released. SSM can take hours if the instance went first. */
    private static final Duration RECORD_PATIENCE = Duration.ofMinutes(3);

    /** A load balancer's longest delay, and the dispatcher's tries, come on top of the drain. */
    private static final Duration BEYOND_DRAIN =
            Limits.LONGEST_DEREGISTRATION.plus(Limits.HOLD_MARGIN).plus(Limits.DELIVERY);

    /** Log lines arrive late and out of order, and this machine's clock may be ahead. */
    private static final Duration LOOK_BACK = Duration.ofMinutes(10);

    private final Aws aws;
    private final Entry entry;
    private final String instance;
    private final Consumer<Event> live;
    private final DrainLogs logs;
    private final List<Event> timeline = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<String> commands = new LinkedHashSet<>();
    private Optional<LoggedOutcome> recorded = Optional.empty();
    private String state = "InService";
    private Instant logsReadAt = Instant.now();

    public Drill(Fleet fleet, Entry entry, String instance, Consumer<Event> live) {
        aws = fleet.aws();
        this.entry = entry;
        this.instance = instance;
        this.live = live;
        logs = new DrainLogs(aws);
    }

    /** The clock decides when to stop waiting. */
    public Result run(InstantSource clock) {
        String now = readState().require();
        if (!now.equals(state)) {
            throw new OperationException(
                    instance + " is " + now + " by now, so it was left alone: choose another instance");
        }
        // An instance from a warm pool may have drained minutes ago, and those lines are not this drill's.
        dispatcherLines().require().forEach(line -> seen.add(line.id()));
        Instant start = clock.instant();
        terminate();
        return follow(start, clock);
    }

    private void terminate() {
        Reading.of(
                        "autoscaling:TerminateInstanceInAutoScalingGroup",
                        () -> aws.autoScaling()
                                .terminateInstanceInAutoScalingGroup(
                                        request -> request.instanceId(instance).shouldDecrementDesiredCapacity(false)))
                .failure()
                // If the first reply was lost, the SDK's second try is refused for an instance that is on its way out.
                .filter(failure -> readState().known().orElse(state).equals(state))
                .ifPresent(failure -> {
                    throw new OperationException(failure.toString());
                });
        tell(Instant.now(), "drill", "asked Auto Scaling to terminate " + instance + " and keep the group's capacity");
    }

    private Result follow(Instant start, InstantSource clock) {
        Instant limit = start.plus(entry.spec().timing().stepTimeout()).plus(BEYOND_DRAIN);
        Optional<Instant> released = Optional.empty();
        while (true) {
            poll();
            Instant now = clock.instant();
            if (released.isEmpty() && isReleased()) {
                released = Optional.of(now);
            }
            boolean over = released.filter(time -> recorded.isPresent() || now.isAfter(time.plus(RECORD_PATIENCE)))
                    .isPresent();
            if (over || now.isAfter(limit)) {
                return conclude(Duration.between(start, released.orElse(now)).toSeconds());
            }
            // Polling is quick at first, while a person watches, and slows down for a drain that takes hours.
            long millis = Duration.between(start, now).toMillis() / 20;
            Pause.of(Duration.ofMillis(Math.max(500, Math.min(millis, 10_000))));
        }
    }

    /** A read that fails is reported once and tried again, since the drain goes on regardless. */
    private void poll() {
        List<Event> fresh = new ArrayList<>();
        Optional<String> now = readState().orReport(this::unread);
        for (DrainLogs.Line line : dispatcherLines().orReport(this::unread).orElse(List.of())) {
            if (seen.add(line.id())) {
                describe(line)
                        .filter(seen::add)
                        .ifPresent(text -> fresh.add(new Event(line.time(), "dispatcher", text)));
            }
        }
        for (String command : commands) {
            logs.script(entry, command, instance).orReport(this::unread).stream()
                    .flatMap(List::stream)
                    .filter(output -> seen.add(output.id()))
                    .forEach(output ->
                            output.lines().forEach(line -> fresh.add(new Event(output.time(), "script", line))));
        }
        fresh.stream()
                .sorted(Comparator.comparing(Event::time))
                .forEach(event -> tell(event.time(), event.source(), event.text()));
        now.filter(next -> !next.equals(state)).ifPresent(next -> {
            state = next;
            tell(Instant.now(), "group", "the instance is " + next);
        });
    }

    private Optional<String> describe(DrainLogs.Line line) {
        if (line.isOutcome()) {
            LoggedOutcome outcome = line.asOutcome();
            if (outcome.fromHistory()
                    && outcome.commandId().filter(commands::contains).isEmpty()) {
                return Optional.empty(); // A sweep may repeat the record of an earlier hold.
            }
            recorded = recorded.or(() -> Optional.of(outcome));
        }
        line.commandId().ifPresent(commands::add);
        return line.inWords();
    }

    private Result conclude(long seconds) {
        // The agent ships its log in batches, so the last lines may be with SSM alone.
        Set<String> told = timeline.stream().map(Event::text).collect(Collectors.toSet());
        commands.stream()
                .flatMap(command ->
                        logs.output(entry, command, instance).orReport(this::unread).orElse(List.of()).stream())
                .filter(line -> !told.contains(line))
                .forEach(line -> tell(Instant.now(), "script", line));
        List<Event> events = List.copyOf(timeline);
        if (recorded.isPresent()) {
            return new Result(recorded.get().outcome(), recorded.get().reason(), seconds, events);
        }
        Optional<Outcome> said = timeline.stream()
                .filter(event -> event.source().equals("script"))
                .flatMap(event -> OutcomeLine.endOf(event.text()).stream())
                .flatMap(line -> Outcome.named(line.name()).stream())
                .filter(Outcome::releasesItself)
                .findFirst();
        if (isReleased() && said.isPresent()) {
            return new Result(
                    said.get().toString(),
                    "The script said so, though SSM has not reported its end yet.",
                    seconds,
                    events);
        }
        return new Result(
                "unknown",
                (isReleased()
                                ? "The instance was released, but no outcome was recorded."
                                : "The instance is still " + state + ".")
                        + " Look at `status`, and at the log group " + entry.dispatcherLogGroup() + ".",
                seconds,
                events);
    }

    /** Before the hook, an instance is just Terminating while its load balancer lets go. */
    private boolean isReleased() {
        return state.matches(".*(:Proceed|:Retained|Terminated)|Warmed:(Stopped|Running|Hibernated)");
    }

    /** Reads on from the last read that worked, so that nothing is missed while this machine sleeps or is offline. */
    private Reading<List<DrainLogs.Line>> dispatcherLines() {
        Instant now = Instant.now();
        Reading<List<DrainLogs.Line>> lines =
                logs.dispatcher(entry.dispatcherLogGroup(), "instance", instance, logsReadAt.minus(LOOK_BACK));
        if (lines.known().isPresent()) {
            logsReadAt = now;
        }
        return lines;
    }

    private Reading<String> readState() {
        return Reading.of(
                "autoscaling:DescribeAutoScalingInstances",
                () -> aws
                        .autoScaling()
                        .describeAutoScalingInstances(request -> request.instanceIds(instance))
                        .autoScalingInstances()
                        .stream()
                        .map(found -> found.lifecycleState())
                        .findFirst()
                        .orElse(GONE));
    }

    private void unread(Failure failure) {
        if (seen.add(failure.action() + failure.code())) {
            tell(Instant.now(), "drill", failure.problem() + "; still following");
        }
    }

    private void tell(Instant time, String source, String text) {
        Event event = new Event(time, source, text);
        timeline.add(event);
        live.accept(event);
    }
}
