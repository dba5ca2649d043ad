package dev.gracefuldrain.operations.aws;

import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.services.ssm.model.Command;
import software.amazon.awssdk.services.ssm.model.CommandFilter;
import software.amazon.awssdk.services.ssm.model.CommandFilterKey;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;
import software.amazon.awssdk.services.ssm.model.ListCommandsRequest;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** Sends commands through Run Command, and reads its records of them. */
public record RunCommands(Aws aws) {
    public static boolean hasEnded(GetCommandInvocationResponse invocation) {
        String status = invocation.statusAsString();
        return status != null && CommandRun.State.of(status).over();
    }

    /** Returns the command's id. The agent ships the output to the log group, if there is one. */
    public Reading<String> send(SendCommandRequest.Builder command, Optional<String> logGroup) {
        logGroup.ifPresent(group -> command.cloudWatchOutputConfig(
                output -> output.cloudWatchOutputEnabled(true).cloudWatchLogGroupName(group)));
        return Reading.of(
                "ssm:SendCommand",
                () -> Reading.required(
                                "Command",
                                aws.ssm().sendCommand(command.build()).command())
                        .commandId());
    }

    /** Returns an instance's drain commands since then. A probe is not one. */
    public Reading<List<ListedCommand>> since(String instance, Instant start) {
        return list(ListCommandsRequest.builder().instanceId(instance).filters(invokedAfter(start)));
    }

    /** The drains that are running anywhere in the account. */
    public Reading<List<ListedCommand>> executing() {
        return list(ListCommandsRequest.builder().filters(filter(CommandFilterKey.EXECUTION_STAGE, "Executing")));
    }

    /** Returns the commands that were sent with a document since then, newest first. */
    public Reading<List<Command>> ofDocument(String name, Instant start) {
        ListCommandsRequest request = ListCommandsRequest.builder()
                .filters(filter(CommandFilterKey.DOCUMENT_NAME, name), invokedAfter(start))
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
        return Reading.listUnless(
                "InvalidInstanceId",
                "ssm:ListCommands",
                () -> aws.ssm().listCommandsPaginator(request.maxResults(50).build()).commands().stream()
                        .flatMap(listed -> CommandParameters.read(
                                listed.commandId(), listed.requestedDateTime(), listed.parameters())
                                .map(command -> new ListedCommand(
                                        command,
                                        listed.documentName(),
                                        listed.instanceIds(),
                                        String.valueOf(listed.statusAsString())))
                                .stream())
                        .toList());
    }

    private static CommandFilter invokedAfter(Instant start) {
        return filter(
                CommandFilterKey.INVOKED_AFTER,
                start.truncatedTo(ChronoUnit.SECONDS).toString());
    }

    private static CommandFilter filter(CommandFilterKey key, String value) {
        return CommandFilter.builder().key(key).value(value).build();
    }
}
