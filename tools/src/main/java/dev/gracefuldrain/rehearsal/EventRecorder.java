package dev.gracefuldrain.rehearsal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.result.Moment;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Watches the local AWS for what concerns one environment: it fills the timeline, and spots the first problem. */
final class EventRecorder {
    /** The dispatcher's record of how a drain ended. */
    record LoggedOutcome(String name, String reason) {}

    private final DeployedNames names;
    private final Timeline timeline;
    private final List<String> problems = new CopyOnWriteArrayList<>();
    private final List<LoggedOutcome> outcomes = new CopyOnWriteArrayList<>();
    private final List<String> scriptLines = new CopyOnWriteArrayList<>();
    private final AtomicInteger scriptHeartbeats = new AtomicInteger();
    private final String logGroup;
    private volatile String instanceId = "no instance yet";
    private volatile boolean instanceMayBeDenied;
    private volatile boolean closed;

    EventRecorder(LocalAws aws, DeployedNames names, Timeline timeline) {
        this.names = names;
        this.timeline = timeline;
        logGroup = aws.lambda()
                .find(names.function())
                .map(found -> found.configuration().logGroup())
                .orElse("");
        aws.account().onNotice(whileOpen(this::notice));
        aws.journal().onCall(whileOpen(this::call));
        aws.logs().onEvent(whileOpen(this::logged));
    }

    void follow(Instance instance) {
        instanceId = instance.id();
    }

    void expectInstanceToBeDenied() {
        instanceMayBeDenied = true;
    }

    /** Forgets the last lifecycle action, for an instance that is used again. */
    void newHold() {
        outcomes.clear();
        scriptLines.clear();
        scriptHeartbeats.set(0);
    }

    void close() {
        closed = true;
    }

    Optional<String> problem() {
        return problems.stream().findFirst();
    }

    /** The dispatcher may record one outcome more than once. */
    List<LoggedOutcome> outcomes() {
        return List.copyOf(outcomes);
    }

    List<String> scriptLines() {
        return List.copyOf(scriptLines);
    }

    int scriptHeartbeats() {
        return scriptHeartbeats.get();
    }

    /** Whether a dispatcher's log line is about this environment, or about none in particular. */
    boolean concerns(JsonNode line) {
        return line.has("event")
                && line.path("instance").asText(instanceId).equals(instanceId)
                && line.path("environment").asText(names.key()).equals(names.key());
    }

    private <T> Consumer<T> whileOpen(Consumer<T> listener) {
        return item -> {
            if (!closed) {
                listener.accept(item);
            }
        };
    }

    private void notice(Notice notice) {
        if (!List.of(instanceId, names.rule(), names.function(), logGroup, "").contains(notice.subject())) {
            return;
        }
        String text = notice.text();
        switch (notice.kind()) {
            case HELD -> timeline.add(notice.at(), Moment.Kind.HELD, "instance " + text);
            case RELEASED -> timeline.add(notice.at(), Moment.Kind.RELEASED, "instance " + text);
            case POWERED_OFF -> timeline.add(notice.at(), Moment.Kind.POWERED_OFF, text);
            case COMMAND_STARTED, COMMAND_ENDED -> timeline.add(notice.at(), Moment.Kind.COMMAND, text);
            case COMMAND_OUTPUT -> {
                String line = text.replaceFirst("^\\d\\d:\\d\\d:\\d\\d ", "");
                scriptLines.add(line);
                timeline.add(notice.at(), Moment.Kind.SCRIPT, line);
            }
            case RETRYING ->
                timeline.add(notice.at(), Moment.Kind.FAULT, text + ". Lambda retries in seconds here, not minutes");
            case PROBLEM -> problem(text);
        }
    }

    private void call(Call call) {
        boolean fromInstance = call.caller().equals(instanceId);
        boolean fromDispatcher = call.caller().equals(names.function());
        if (call.denied() && (fromDispatcher || (fromInstance && !instanceMayBeDenied))) {
            problem("IAM denied the " + (fromInstance ? "instance " : "dispatcher ") + call.service() + ":"
                    + call.action() + ": " + call.message());
            return;
        }
        boolean aboutInstance = call.parameter("InstanceId").equals(instanceId)
                || Json.texts(call.input().path("InstanceIds")).contains(instanceId);
        if (call.caller().isEmpty() && aboutInstance) {
            problem("AWS refused the signature of " + call.action() + ": " + call.message());
        } else if (aboutInstance && (fromInstance || fromDispatcher)) {
            show(call, fromInstance ? "the script" : "the dispatcher");
            if (fromInstance && call.succeeded() && call.action().equals("RecordLifecycleActionHeartbeat")) {
                scriptHeartbeats.incrementAndGet();
            }
        }
    }

    private void show(Call call, String who) {
        if (call.denied() || call.error().startsWith("Throttling")) {
            timeline.add(call.at(), Moment.Kind.FAULT, call.action() + " by " + who + " is refused: " + call.error());
        } else if (call.action().equals("RecordLifecycleActionHeartbeat") && call.succeeded()) {
            timeline.add(call.at(), Moment.Kind.HEARTBEAT, "heartbeat from " + who);
        } else if (call.action().equals("SendCommand")) {
            String what = call.input().path("Parameters").isEmpty() ? "the script's library" : "the drain command";
            timeline.add(
                    call.at(),
                    Moment.Kind.COMMAND,
                    who + " sends " + what + (call.succeeded() ? "" : ", and SSM answers " + call.error()));
        }
    }

    private void logged(Logs.Event event) {
        if (!event.group().equals(logGroup)) {
            return;
        }
        Json.parseObject(event.message()).filter(this::concerns).ifPresent(line -> {
            if (line.path("event").asText().equals("error")) {
                problem("the dispatcher logged an error: "
                        + line.path("message").asText());
            } else if (line.path("event").asText().equals("outcome")) {
                LoggedOutcome outcome = new LoggedOutcome(
                        line.path("outcome").asText(), line.path("reason").asText());
                if (!outcomes.contains(outcome)) {
                    timeline.add(
                            event.at(), Moment.Kind.OUTCOME, "outcome " + outcome.name() + ": " + outcome.reason());
                    outcomes.add(outcome);
                }
            }
        });
    }

    private void problem(String text) {
        if (!problems.contains(text)) {
            timeline.add(Moment.Kind.PROBLEM, text);
            problems.add(text);
        }
    }
}
