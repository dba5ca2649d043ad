package dev.gracefuldrain.operations.aws;

import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.ssm.model.Command;
import software.amazon.awssdk.services.ssm.model.CommandFilter;
import software.amazon.awssdk.services.ssm.model.CommandFilterKey;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;
import software.amazon.awssdk.services.ssm.model.ListCommandsRequest;

/** Reads Run Command's records of drains. */
public record RunCommands(Aws aws) {

    public static boolean hasEnded(@Nullable String status) {
        return status != null && CommandRun.State.of(status).over();
    }

    /** Returns an instance's drain commands since then. A probe is not one. */
    public Reading<List<ListedCommand>> since(String instance, Instant start) {
        return list(ListCommandsRequest.builder()
                .instanceId(instance)
                .filters(filter(
                        CommandFilterKey.INVOKED_AFTER,
                        start.truncatedTo(ChronoUnit.SECONDS).toString())));
    }

    /** The drains that are running anywhere in the account. */
    public Reading<List<ListedCommand>> executing() {
        return list(ListCommandsRequest.builder().filters(filter(CommandFilterKey.EXECUTION_STAGE, "Executing")));
    }

    /** Returns the commands that were sent with a document since then, newest first. */
    public Reading<List<Command>> ofDocument(String name, Instant start) {
        ListCommandsRequest request = ListCommandsRequest.builder()
                .filters(
                        filter(CommandFilterKey.DOCUMENT_NAME, name),
                        filter(
                                CommandFilterKey.INVOKED_AFTER,
                                start.truncatedTo(ChronoUnit.SECONDS).toString()))
                .maxResults(50)
                .build();
        return Reading.of(
                "ssm:ListCommands",
                () -> aws.ssm().listCommandsPaginator(request).commands().stream()
                        .sorted(Comparator.comparing(Command::requestedDateTime).reversed())
                        .toList());
    }

    /** Empty while Run Command, which is eventually consistent, does not show it yet. */
    public Reading<Optional<GetCommandInvocationResponse>> invocation(String command, String instance) {
        return Reading.unless(
                "InvocationDoesNotExist",
                "ssm:GetCommandInvocation",
                () -> aws.ssm()
                        .getCommandInvocation(
                                request -> request.commandId(command).instanceId(instance)));
    }

    private Reading<List<ListedCommand>> list(ListCommandsRequest.Builder request) {
        // InvalidInstanceId is the answer for an instance that never registered.
        return Reading.unless(
                        "InvalidInstanceId",
                        "ssm:ListCommands",
                        () -> aws
                                .ssm()
                                .listCommandsPaginator(request.maxResults(50).build())
                                .commands()
                                .stream()
                                .flatMap(listed -> CommandParameters.read(
                                        listed.commandId(), listed.requestedDateTime(), listed.parameters())
                                        .map(command -> new ListedCommand(
                                                command,
                                                listed.documentName(),
                                                listed.instanceIds(),
                                                String.valueOf(listed.statusAsString())))
                                        .stream())
                                .toList())
                .map(found -> found.orElse(List.of()));
    }

    private static CommandFilter filter(CommandFilterKey key, String value) {
        return CommandFilter.builder().key(key).value(value).build();
    }
}
