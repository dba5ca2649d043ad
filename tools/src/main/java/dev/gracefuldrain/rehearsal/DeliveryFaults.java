package dev.gracefuldrain.rehearsal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Faults on the way from the scale-in to the instance. */
final class DeliveryFaults {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final int LEAST_MINUTES_OF_TRYING = 5;
    private static final int MOST_MINUTES_OF_TRYING = 10;

    private DeliveryFaults() {}

    static void lostEvent(ScenarioRunner runner) {
        runner.launch();
        runner.aws().eventBridge().lose(lifecycleEventOf(runner));
        runner.scaleIn();
        runner.fault("EventBridge loses the lifecycle event");
        runner.linger();
        runner.sweep();
        runner.awaitQuiet();
        Scenarios.drainsCleanly(runner);
        runner.checks().conclude("the event was lost, and the next sweep drained the instance");
    }

    static void duplicateEvent(ScenarioRunner runner) {
        runner.launch();
        Predicate<JsonNode> ours = lifecycleEventOf(runner);
        List<JsonNode> events = new CopyOnWriteArrayList<>();
        runner.aws().account().onEvent(event -> Optional.of(event).filter(ours).ifPresent(events::add));
        runner.aws().eventBridge().duplicate(ours);
        runner.agent().setReadLag(Duration.ofHours(1));
        runner.fault("EventBridge will deliver the event twice, while SSM does not list new commands yet");
        runner.scaleIn();
        runner.waiter().whileHeld("two commands to start", () -> runner.commandsStarted() >= 2);
        runner.agent().setReadLag(Duration.ZERO);
        runner.awaitQuiet();
        Scenarios.drainsCleanly(runner);
        runner.checks().nothingWasSignalledTwice();

        int sent = runner.agent().invocations().size();
        runner.fault("the event comes again, after the instance has gone");
        events.forEach(runner.aws().eventBridge()::put);
        runner.awaitOutcome();
        runner.checks()
                .check(
                        runner.agent().invocations().size() == sent
                                && runner.recorder().outcomes().stream()
                                        .allMatch(outcome -> outcome.name().equals("drained")),
                        "the late event changed nothing",
                        "the late event led to another command or outcome");
        runner.checks().conclude(sent + " commands ran on the instance, and made one drain");
    }

    static void throttled(ScenarioRunner runner) {
        runner.launch();
        String id = runner.instance().id();
        Predicate<Call> aboutInstance = call -> call.input().toString().contains(id);
        List<Faults.Injected> faults = Stream.of(
                        Fault.throttle("SendCommand").when(aboutInstance).times(2),
                        Fault.throttle("RecordLifecycleActionHeartbeat")
                                .from(runner.names().function())
                                .when(aboutInstance)
                                .times(1),
                        Fault.throttle("RecordLifecycleActionHeartbeat")
                                .from(id)
                                .times(2),
                        Fault.throttle("CompleteLifecycleAction")
                                .when(aboutInstance)
                                .times(1))
                .map(runner.aws().faults()::add)
                .toList();
        runner.fault("AWS will throttle the first commands, heartbeats and completion");
        runner.keepSweeping();
        runner.scaleIn();
        runner.awaitQuiet();
        Scenarios.drainsCleanly(runner);
        int strikes = faults.stream().mapToInt(Faults.Injected::strikes).sum();
        runner.checks().conclude(strikes + " calls were throttled, and the instance still drained");
    }

    static void agentOffline(ScenarioRunner runner) {
        runner.launch();
        runner.agent().setState(Agent.State.CONNECTION_LOST);
        runner.fault("the SSM agent has lost its connection, so no command arrives");
        runner.scaleIn();
        runner.waiter()
                .whileHeld(
                        "a command to be sent",
                        () -> !runner.agent().invocations().isEmpty());
        int minutes = 0;
        while (runner.termination().isHeld() && minutes < MOST_MINUTES_OF_TRYING) {
            runner.skip(MINUTE);
            minutes++;
        }
        if (runner.termination().isHeld()) {
            throw ScenarioStopped.failed("the unreachable instance is still held after " + minutes + " minutes");
        }
        runner.checks()
                .check(
                        minutes >= LEAST_MINUTES_OF_TRYING,
                        "the instance was held for " + minutes + " minutes, in case its agent came back",
                        "the instance was given up after only " + minutes + " minutes");
        runner.checks().nothingWasTouched();
        Scenarios.isReleasedAs(runner, "unreachable");
        runner.checks()
                .conclude("the instance could not be drained, so it was released after " + minutes
                        + " minutes, with an alarm");
    }

    private static Predicate<JsonNode> lifecycleEventOf(ScenarioRunner runner) {
        String id = runner.instance().id();
        return event -> event.at("/detail/EC2InstanceId").asText().equals(id);
    }
}
