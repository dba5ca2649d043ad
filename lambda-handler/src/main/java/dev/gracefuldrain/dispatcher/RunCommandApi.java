package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.awssdk.services.ssm.model.CommandFilter;
import software.amazon.awssdk.services.ssm.model.CommandFilterKey;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;
import software.amazon.awssdk.services.ssm.model.InstanceInformation;
import software.amazon.awssdk.services.ssm.model.InstanceInformationStringFilter;
import software.amazon.awssdk.services.ssm.model.InvalidInstanceIdException;
import software.amazon.awssdk.services.ssm.model.InvocationDoesNotExistException;
import software.amazon.awssdk.services.ssm.model.ListCommandsResponse;
import software.amazon.awssdk.services.ssm.model.PingStatus;
import software.amazon.awssdk.services.ssm.model.SendCommandRequest;

/** {@link RunCommand} on the SDK's client. */
final class RunCommandApi implements RunCommand {

    private final SsmClient client;
    private final Optional<String> outputLogGroup;

    RunCommandApi(Connection connection, int attempts, Optional<String> outputLogGroup) {
        this.client = connection.client(SsmClient.builder(), attempts);
        this.outputLogGroup = outputLogGroup;
    }

    @Override
    public String send(EnrolledInstance enrolled, CommandMode mode, Instant deadline) {
        // SSM runs an instance's commands in no fixed order, so the script waits for its library.
        enrolled.environment().libraryDocument().ifPresent(name -> send(request(name, enrolled)));
        SendCommandRequest.Builder request = request(enrolled.environment().document(), enrolled)
                .parameters(CommandParameters.of(
                        enrolled.group(), enrolled.environment().hook(), mode, Optional.of(deadline)));
        outputLogGroup
                .filter(group -> enrolled.environment().scriptLogs())
                .ifPresent(group -> request.cloudWatchOutputConfig(
                        output -> output.cloudWatchOutputEnabled(true).cloudWatchLogGroupName(group)));
        return send(request);
    }

    private static SendCommandRequest.Builder request(String document, EnrolledInstance enrolled) {
        return SendCommandRequest.builder()
                .documentName(document)
                .instanceIds(enrolled.instance())
                .timeoutSeconds(Math.toIntExact(Limits.START.toSeconds()))
                .comment("graceful-drain");
    }

    private String send(SendCommandRequest.Builder request) {
        return Calls.make("ssm:SendCommand", () -> client.sendCommand(request.build()))
                .command()
                .commandId();
    }

    @Override
    public CommandListing commands(CommandQuery query, Optional<String> token) {
        List<CommandFilter> filters = new ArrayList<>();
        filters.add(filter(CommandFilterKey.INVOKED_AFTER, query.after().truncatedTo(ChronoUnit.SECONDS)));
        query.before()
                .ifPresent(time ->
                        filters.add(filter(CommandFilterKey.INVOKED_BEFORE, time.truncatedTo(ChronoUnit.SECONDS))));
        query.document().ifPresent(name -> filters.add(filter(CommandFilterKey.DOCUMENT_NAME, name)));
        if (query.onlyExecuting()) {
            filters.add(filter(CommandFilterKey.EXECUTION_STAGE, "Executing"));
        }
        return Calls.make("ssm:ListCommands", () -> {
            try {
                return listing(client.listCommands(
                        request -> request.instanceId(query.instance().orElse(null))
                                .filters(filters)
                                .maxResults(PAGE)
                                .nextToken(token.orElse(null))));
            } catch (InvalidInstanceIdException neverRegistered) {
                return new CommandListing(List.of(), List.of(), Optional.empty());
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
                        () -> client.describeInstanceInformationPaginator(request -> request.filters(only)).stream()
                                .limit(MOST_PAGES)
                                .flatMap(page -> page.instanceInformationList().stream())
                                .findFirst())
                .filter(agent -> agent.pingStatus() == PingStatus.CONNECTION_LOST)
                .map(InstanceInformation::lastPingDateTime);
    }

    private static CommandFilter filter(CommandFilterKey key, Object value) {
        return CommandFilter.builder().key(key).value(value.toString()).build();
    }

    private static CommandListing listing(ListCommandsResponse page) {
        List<ListedCommand> drains = new ArrayList<>();
        List<String> others = new ArrayList<>();
        page.commands()
                .forEach(listed -> CommandParameters.read(
                                listed.commandId(), listed.requestedDateTime(), listed.parameters())
                        .ifPresentOrElse(
                                command -> drains.add(new ListedCommand(
                                        command,
                                        String.valueOf(listed.documentName()),
                                        listed.instanceIds(),
                                        String.valueOf(listed.statusAsString()))),
                                () -> others.add(listed.commandId())));
        return new CommandListing(
                drains, others, Optional.ofNullable(page.nextToken()).filter(token -> !token.isEmpty()));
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
