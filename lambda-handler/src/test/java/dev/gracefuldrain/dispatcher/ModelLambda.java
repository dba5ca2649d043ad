package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** EventBridge and Lambda. Every invocation gets a new dispatcher, and at most the list of recorded commands of an earlier one. */
final class ModelLambda {
    private static final long TIMEOUT = 120 * SECOND;
    private static final int RETRIES = 2;
    private static final String SCHEDULE = Events.schedule();

    boolean sweeps = true;
    boolean events = true;
    boolean alwaysCold;
    UnaryOperator<Aws> tamperWithAws = UnaryOperator.identity();
    Function<Facts, Action> table = DecisionTable::decide;

    int sweepsBegun;
    int inFlight;
    int deadLetters;
    int retries;
    long longestInvocation;

    /** The most ListCommands calls that one invocation has made about one instance. */
    int mostListingsOfOneInstance;
    /** Most lines are never read, so they stay text. */
    final List<String> log = new ArrayList<>();

    private final Deque<RecordedCommands> idleProcesses = new ArrayDeque<>();
    private final Cloud cloud;
    private final Timeline timeline;

    ModelLambda(Cloud cloud) {
        this.cloud = cloud;
        this.timeline = cloud.timeline;
        timeline.after(MINUTE, this::tick);
    }

    /** @param handled runs if an invocation returns, and has left nothing to a later check */
    void emit(String event, Runnable handled) {
        FaultRates rates = cloud.rates;
        int copies = !events || cloud.chance(rates.lostEvent(), "lost events")
                ? 0
                : cloud.chance(rates.repeatedEvent(), "repeated events") ? 2 : 1;
        for (int copy = 0; copy < copies; copy++) {
            long delay =
                    cloud.random.nextLong(50, cloud.chance(rates.lateEvent(), "late events") ? 8 * MINUTE : SECOND);
            invokeLater(delay, event, 0, handled);
        }
    }

    /** Delivers an event at this time, whatever the rate of lost events. */
    void deliver(long time, Supplier<String> event) {
        timeline.at(time, () -> invokeLater(0, event.get(), 0, () -> {}));
    }

    List<JsonNode> lines() {
        return log.stream().map(text -> JsonNode.parser().parse(text)).toList();
    }

    List<JsonNode> lines(String event) {
        return lines().stream()
                .filter(line -> Json.text(line, "event").orElseThrow().equals(event))
                .toList();
    }

    /** Every second sweep is spared the faults that outlast retries. No bound on a hold could survive endless ones. */
    private void tick() {
        timeline.after(MINUTE, this::tick);
        sweepsBegun++;
        cloud.promises.tick();
        boolean spared = sweepsBegun % 2 == 0;
        if (sweeps && cloud.open() && (spared || !cloud.chance(cloud.rates.lostEvent(), "lost events"))) {
            inFlight++;
            timeline.fork(() -> invoke(SCHEDULE, spared, RETRIES, () -> {}));
        }
    }

    private void invokeLater(long delay, String event, int attempt, Runnable handled) {
        inFlight++;
        timeline.after(delay, () -> timeline.fork(() -> invoke(event, false, attempt, handled)));
    }

    private void invoke(String event, boolean spared, int attempt, Runnable handled) {
        long start = timeline.now();
        Trigger trigger = event.equals(SCHEDULE) ? new Trigger.Schedule() : Trigger.parse(Events.stream(event));
        ModelNetwork network = new ModelNetwork(cloud, spared, trigger.attempts(), start + TIMEOUT);
        ModelAws model = new ModelAws(cloud, network);
        Aws aws = tamperWithAws.apply(new Aws(model, model, model, model, model));
        if (alwaysCold || cloud.chance(cloud.rates.coldStart(), "cold starts")) {
            idleProcesses.clear();
        }
        RecordedCommands process = idleProcesses.isEmpty() ? new RecordedCommands() : idleProcesses.pop();
        int linesBefore = log.size();
        try {
            new TriggerRouter(
                            cloud.settings(),
                            aws,
                            table,
                            (tasks, limit) -> sideBySide(network, tasks, limit),
                            process,
                            timeline,
                            this::log)
                    .handle(trigger, Duration.ofMillis(TIMEOUT));
            idleProcesses.push(process);
            if (log.subList(linesBefore, log.size()).stream()
                    .noneMatch(line -> line.contains("\"deferred\"") || line.contains("\"waiting\""))) {
                handled.run();
            }
        } catch (AwsFailure | ModelNetwork.Stopped failure) {
            if (attempt < RETRIES) {
                retries++;
                invokeLater((attempt + 1) * MINUTE, event, attempt + 1, handled);
            } else {
                deadLetters++;
                cloud.promises.check(
                        failure instanceof ModelNetwork.Stopped,
                        PromiseChecks.DEAD_LETTER + ": " + failure.getMessage());
            }
        } finally {
            inFlight--;
            longestInvocation = Math.max(longestInvocation, timeline.now() - start);
        }
    }

    private int sideBySide(ModelNetwork network, List<Runnable> tasks, Duration limit) {
        Queue<Runnable> queue = new ArrayDeque<>(tasks);
        AtomicInteger unfinished = new AtomicInteger(tasks.size());
        network.abortAt(timeline.now() + limit.toMillis());
        timeline.forkAndJoin(Collections.nCopies(Math.min(ThreadTaskRunner.THREADS, tasks.size()), () -> {
            try {
                while (!queue.isEmpty()) {
                    queue.remove().run();
                    unfinished.decrementAndGet();
                }
            } catch (ModelNetwork.Stopped stopped) {
                queue.clear();
            }
        }));
        network.abortAt(Timeline.NEVER);
        network.stopIfDue();
        return unfinished.get();
    }

    private void log(String text) {
        log.add(text);
        if (text.contains("\"outcome\"") || text.contains("\"error\"")) {
            cloud.promises.logged(JsonNode.parser().parse(text));
        }
    }
}
