package dev.gracefuldrain.operations.drains;

import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.RunCommands;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import software.amazon.awssdk.services.ssm.model.Command;

/** Finds who is quiet from SSM's record of the orders, since {@code status} sends no command. */
record QuietReader(RunCommands commands, Consumer<Failure> unread) {
    List<Status.Quiet> of(Entry entry) {
        List<Command> orders = entry.quietDocument()
                .flatMap(document -> commands.ofDocument(document, Instant.now().minus(QuietCommand.LONGEST))
                        .orReport(unread))
                .orElse(List.of());
        return entry.inService().stream()
                .sorted()
                .flatMap(instance -> of(entry, instance, orders).stream())
                .toList();
    }

    /** The newest quiet that took effect holds until its time, or until a resume has succeeded. */
    private Optional<Status.Quiet> of(Entry entry, String instance, List<Command> newestFirst) {
        Optional<QuietAnswer> resume = Optional.empty();
        for (Command order : newestFirst) {
            if (!order.instanceIds().contains(instance)) {
                continue;
            }
            QuietAnswer answer = answer(order, instance);
            if (answer.changedNothing()) {
                continue;
            }
            Optional<Instant> until = QuietCommand.until(order.parameters());
            if (until.isPresent()) {
                String state = resume.isPresent() ? "resuming" : answer.hasEnded() ? answer.outcome() : "quieting";
                String detail = answer.succeeded() && resume.isEmpty()
                        ? ""
                        : resume.orElse(answer).detail();
                return until.filter(Instant.now()::isBefore)
                        .map(end -> new Status.Quiet(entry.key(), instance, state, end, detail));
            }
            if (answer.succeeded()) {
                break;
            }
            resume = resume.or(() -> Optional.of(answer));
        }
        return Optional.empty();
    }

    private QuietAnswer answer(Command order, String instance) {
        return commands.invocation(order.commandId(), instance)
                .orReport(unread)
                .map(found -> found.filter(RunCommands::hasEnded)
                        .map(QuietAnswer::of)
                        .orElse(new QuietAnswer(QuietAnswer.RUNNING, "")))
                .orElse(new QuietAnswer(QuietAnswer.UNKNOWN, "its command could not be read"));
    }
}
