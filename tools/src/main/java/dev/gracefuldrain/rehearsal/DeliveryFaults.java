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

    static void lostEvent(Stage stage) {
        stage.launch();
        stage.aws().eventBridge().lose(lifecycleEventOf(stage));
        stage.scaleIn();
        stage.fault("EventBridge loses the lifecycle event");
        stage.linger();
        stage.sweep();
        stage.awaitQuiet();
        Plays.drainsCleanly(stage);
        stage.judge().conclude("the event was lost, and the next sweep drained the instance");
    }

    static void duplicateEvent(Stage stage) {
        stage.launch();
        Predicate<JsonNode> ours = lifecycleEventOf(stage);
        List<JsonNode> events = new CopyOnWriteArrayList<>();
        stage.aws().account().onEvent(event -> Optional.of(event).filter(ours).ifPresent(events::add));
        stage.aws().eventBridge().duplicate(ours);
        stage.agent().setReadLag(Duration.ofHours(1));
        stage.fault("EventBridge will deliver the event twice, while SSM does not list new commands yet");
        stage.scaleIn();
        stage.awaitWhileHeld("two commands to start", () -> stage.commandsStarted() >= 2);
        stage.agent().setReadLag(Duration.ZERO);
        stage.awaitQuiet();
        Plays.drainsCleanly(stage);
        stage.judge().nothingWasSignalledTwice();

        int sent = stage.agent().invocations().size();
        stage.fault("the event comes again, after the instance has gone");
        events.forEach(stage.aws().eventBridge()::put);
        stage.awaitOutcome();
        stage.judge()
                .check(
                        stage.agent().invocations().size() == sent
                                && stage.witness().outcomes().stream()
                                        .allMatch(outcome -> outcome.name().equals("drained")),
                        "the late event changed nothing",
                        "the late event led to another command or outcome");
        stage.judge().conclude(sent + " commands ran on the instance, and made one drain");
    }

    static void throttled(Stage stage) {
        stage.launch();
        String id = stage.instance().id();
        Predicate<Call> aboutInstance = call -> call.input().toString().contains(id);
        List<Faults.Injected> faults = Stream.of(
                        Fault.throttle("SendCommand").when(aboutInstance).times(2),
                        Fault.throttle("RecordLifecycleActionHeartbeat")
                                .from(stage.names().function())
                                .when(aboutInstance)
                                .times(1),
                        Fault.throttle("RecordLifecycleActionHeartbeat")
                                .from(id)
                                .times(2),
                        Fault.throttle("CompleteLifecycleAction")
                                .when(aboutInstance)
                                .times(1))
                .map(stage.aws().faults()::add)
                .toList();
        stage.fault("AWS will throttle the first commands, heartbeats and completion");
        stage.keepSweeping();
        stage.scaleIn();
        stage.awaitQuiet();
        Plays.drainsCleanly(stage);
        int strikes = faults.stream().mapToInt(Faults.Injected::strikes).sum();
        stage.judge().conclude(strikes + " calls were throttled, and the instance still drained");
    }

    static void agentOffline(Stage stage) {
        stage.launch();
        stage.agent().setState(Agent.State.CONNECTION_LOST);
        stage.fault("the SSM agent has lost its connection, so no command arrives");
        stage.scaleIn();
        stage.awaitWhileHeld(
                "a command to be sent", () -> !stage.agent().invocations().isEmpty());
        int minutes = 0;
        while (stage.termination().isHeld() && minutes < MOST_MINUTES_OF_TRYING) {
            stage.skip(MINUTE);
            minutes++;
        }
        if (stage.termination().isHeld()) {
            throw Stop.failed("the unreachable instance is still held after " + minutes + " minutes");
        }
        stage.judge()
                .check(
                        minutes >= LEAST_MINUTES_OF_TRYING,
                        "the instance was held for " + minutes + " minutes, in case its agent came back",
                        "the instance was given up after only " + minutes + " minutes");
        stage.judge().nothingWasTouched();
        Plays.isReleasedAs(stage, "unreachable");
        stage.judge()
                .conclude("the instance could not be drained, so it was released after " + minutes
                        + " minutes, with an alarm");
    }

    private static Predicate<JsonNode> lifecycleEventOf(Stage stage) {
        String id = stage.instance().id();
        return event -> event.at("/detail/EC2InstanceId").asText().equals(id);
    }
}
