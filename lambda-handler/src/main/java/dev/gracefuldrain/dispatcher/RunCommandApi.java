package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.awssdk.services.ssm.model.CommandFilter;
import software.amazon.awssdk.services.ssm.model.CommandFilterKey;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;
import software.amazon.awssdk.services.ssm.model.InstanceInformationStringFilter;
import software.amazon.awssdk.services.ssm.model.InvalidInstanceIdException;
import software.amazon.awssdk.services.ssm.model.InvocationDoesNotExistException;
import software.amazon.awssdk.services.ssm.model.PingStatus;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** {@link RunCommand} on the SDK's client. */
final class RunCommandApi implements RunCommand {
    private static final int PAGE = 50;

    private final SsmClient client;
    private final Optional<String> outputLogGroup;

    RunCommandApi(Connection connection, Optional<String> outputLogGroup) {
        this.client = connection.client(SsmClient.builder());
        this.outputLogGroup = outputLogGroup;
    }

    @Override
    public String send(EnrolledInstance enrolled, CommandMode mode, Instant deadline) {
        SendCommandRequest.Builder request = SendCommandRequest.builder()
                .documentName(enrolled.environment().document())
                .instanceIds(enrolled.instance())
                .parameters(CommandParameters.of(
                        enrolled.group(), enrolled.environment().hook(), mode, Optional.of(deadline)))
                .timeoutSeconds(Math.toIntExact(Limits.START.toSeconds()))
                .comment("graceful-drain");
        outputLogGroup.ifPresent(group -> request.cloudWatchOutputConfig(
                output -> output.cloudWatchOutputEnabled(true).cloudWatchLogGroupName(group)));
        return Calls.make("ssm:SendCommand", () -> client.sendCommand(request.build()))
                .command()
                .commandId();
    }

    @Override
    public List<ListedCommand> commands(String instance, Instant after) {
        CommandFilter recent = CommandFilter.builder()
                .key(CommandFilterKey.INVOKED_AFTER)
                .value(after.truncatedTo(ChronoUnit.SECONDS).toString())
                .build();
        return Calls.make("ssm:ListCommands", () -> {
            try {
                return client
                        .listCommandsPaginator(request ->
                                request.instanceId(instance).filters(recent).maxResults(PAGE))
                        .commands()
                        .stream()
                        .map(command -> new ListedCommand(
                                CommandParameters.read(
                                                command.commandId(), command.requestedDateTime(), command.parameters())
                                        .orElseGet(() -> new DrainCommand(
                                                command.commandId(),
                                                "",
                                                "",
                                                CommandMode.PROBE,
                                                command.requestedDateTime(),
                                                Optional.empty())),
                                command.documentName(),
                                command.instanceIds(),
                                String.valueOf(command.statusAsString())))
                        .toList();
            } catch (InvalidInstanceIdException neverRegistered) {
                return List.of();
            }
        });
    }

    @Override
    public CommandRun run(DrainCommand command, String instance) {
        return Calls.make("ssm:GetCommandInvocation", () -> {
            try {
                return run(
                        command,
                        client.getCommandInvocation(
                                request -> request.commandId(command.id()).instanceId(instance)));
            } catch (InvocationDoesNotExistException notShownYet) {
                return CommandRun.pending(command);
            }
        });
    }

    @Override
    public Optional<Instant> lostSince(String instance) {
        InstanceInformationStringFilter only = InstanceInformationStringFilter.builder()
                .key("InstanceIds")
                .values(instance)
                .build();
        return Calls.make(
                        "ssm:DescribeInstanceInformation",
                        () -> client.describeInstanceInformation(request -> request.filters(only)))
                .instanceInformationList()
                .stream()
                .filter(agent -> agent.pingStatus() == PingStatus.CONNECTION_LOST)
                .flatMap(agent -> Optional.ofNullable(agent.lastPingDateTime()).stream())
                .findFirst();
    }

    private static CommandRun run(DrainCommand command, GetCommandInvocationResponse invocation) {
        return CommandRun.of(
                command,
                String.valueOf(invocation.statusAsString()),
                String.valueOf(invocation.statusDetails()),
                Objects.requireNonNullElse(invocation.responseCode(), -1),
                Objects.requireNonNullElse(invocation.executionStartDateTime(), ""),
                String.valueOf(invocation.standardOutputContent()));
    }
}
