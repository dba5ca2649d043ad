package dev.gracefuldrain.operations.drains;

import com.google.common.collect.Comparators;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Pause;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.aws.RunCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** Sends the documents that quiet and resume, and follows each instance's command. */
public final class QuietOrders {
    /** An order that comes much later than it was given would surprise its operator. */
    private static final Duration DELIVERY = Duration.ofMinutes(2);

    /** An instance that is offline must not keep the others from their order for longer than this. */
    private static final Duration LIBRARY_PATIENCE = Duration.ofSeconds(30);

    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    /** An instance in service, of an entry that allows a quiet. */
    public record Subject(Entry entry, String instance) {}

    /** One instance's command, as it was last seen. */
    public record Order(Subject subject, Optional<String> commandId, QuietAnswer answer, List<String> lines) {
        private Order with(QuietAnswer newer, List<String> printed) {
            return new Order(subject, commandId, newer, printed);
        }
    }

    private record Delivery(String commandId, String instance) {}

    private final RunCommands commands;
    private final Parallel parallel;
    private final DrainLogs logs;

    public QuietOrders(Aws aws, Parallel parallel) {
        commands = aws.commands();
        this.parallel = parallel;
        logs = new DrainLogs(aws);
    }

    /** Each instance gets a command of its own, since SSM refuses or stops a shared one for one instance's fault. */
    public List<Order> send(List<Subject> subjects, Map<String, List<String>> parameters) {
        sendLibrary(subjects);
        return parallel.map("commands sent", subjects, subject -> send(subject, parameters));
    }

    /** Returns when every command has ended, and passes on each change meanwhile. */
    public List<Order> follow(List<Order> sent, Consumer<Order> changed) {
        Parallel silent = new Parallel(line -> {});
        Instant began = Instant.now();
        List<Order> orders = sent;
        for (Duration pause = FIRST_PAUSE;
                !orders.stream().allMatch(order -> order.answer().hasEnded());
                pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            Pause.of(pause);
            List<Order> before = orders;
            orders = silent.map(
                    "commands read", before, order -> order.answer().hasEnded() ? order : read(order, began));
            for (int i = 0; i < orders.size(); i++) {
                if (!orders.get(i).equals(before.get(i))) {
                    changed.accept(orders.get(i));
                }
            }
        }
        return orders;
    }

    /**
     * SSM runs an instance's commands in no fixed order, so this waits for its own to end. No failure stops the order: a
     * stack of an earlier release has no such document and needs none, and a script that lacks its library says so.
     */
    private void sendLibrary(List<Subject> subjects) {
        Parallel silent = new Parallel(line -> {});
        List<Delivery> open = parallel.flatMap("instances prepared", subjects, this::deliver);
        Instant limit = Instant.now().plus(LIBRARY_PATIENCE);
        for (Duration pause = FIRST_PAUSE;
                !open.isEmpty() && Instant.now().isBefore(limit);
                pause = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE)) {
            Pause.of(pause);
            open = silent.flatMap("commands read", open, each -> hasEnded(each) ? List.of() : List.of(each));
        }
    }

    private List<Delivery> deliver(Subject subject) {
        SendCommandRequest.Builder command = SendCommandRequest.builder()
                .documentName(subject.entry().layout().quietLibraryDocument())
                .instanceIds(subject.instance())
                .timeoutSeconds((int) DELIVERY.toSeconds())
                .comment("graceful-drain program for a quiet or resume");
        return commands.send(command, Optional.empty()).known().stream()
                .map(id -> new Delivery(id, subject.instance()))
                .toList();
    }

    private boolean hasEnded(Delivery delivery) {
        return commands.invocation(delivery.commandId(), delivery.instance())
                .known()
                .flatMap(invocation -> invocation)
                .filter(RunCommands::hasEnded)
                .isPresent();
    }

    private Order send(Subject subject, Map<String, List<String>> parameters) {
        Entry entry = subject.entry();
        SendCommandRequest.Builder command = SendCommandRequest.builder()
                .documentName(entry.quietDocument().orElseThrow())
                .instanceIds(subject.instance())
                .parameters(parameters)
                .timeoutSeconds((int) DELIVERY.toSeconds())
                .comment("graceful-drain quiet or resume");
        Reading<String> id = commands.send(command, entry.scriptLogGroup());
        QuietAnswer answer = id.failure()
                .map(failure -> new QuietAnswer(QuietAnswer.UNREACHABLE, whyNotSent(entry, failure)))
                .orElse(new QuietAnswer(QuietAnswer.SENT, ""));
        return new Order(subject, id.known(), answer, List.of());
    }

    private static String whyNotSent(Entry entry, Failure failure) {
        return switch (failure.code()) {
            case "InvalidDocument" ->
                "document " + entry.quietDocument().orElseThrow() + " does not exist: run `pulumi up` with allowQuiet";
            case "InvalidInstanceId" -> "its SSM agent has not registered: run doctor";
            default -> failure.toString();
        };
    }

    private Order read(Order order, Instant began) {
        Entry entry = order.subject().entry();
        String command = order.commandId().orElseThrow();
        String instance = order.subject().instance();
        var reading = commands.invocation(command, instance);
        if (reading.failure().isPresent()) {
            return order.with(
                    new QuietAnswer(
                            QuietAnswer.UNKNOWN,
                            "the command goes on, but " + reading.failure().get()),
                    order.lines());
        }
        var invocation = reading.require();
        if (invocation.filter(RunCommands::hasEnded).isPresent()) {
            return order.with(
                    QuietAnswer.of(invocation.get()),
                    DrainLogs.lines(invocation.get().standardOutputContent()));
        }
        if (Instant.now().isAfter(began.plus(entry.spec().timing().longestHold()))) {
            return order.with(
                    new QuietAnswer(QuietAnswer.UNKNOWN, "the instance has not answered: run doctor"), order.lines());
        }
        if (invocation
                .filter(found -> "InProgress".equals(found.statusAsString()))
                .isEmpty()) {
            return order;
        }
        // SSM has a script's output only at its end. The log has it sooner, for whoever may read that.
        List<String> lines = entry.scriptLogs()
                ? logs.scriptLines(entry, command, instance).known().orElse(List.of())
                : List.of();
        return order.with(
                new QuietAnswer(QuietAnswer.RUNNING, lines.isEmpty() ? "" : lines.get(lines.size() - 1)), lines);
    }
}
