package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    private static final Pattern LAST_LINE = Pattern.compile("(?m)^outcome: [a-z-]+: (.{1,500}).*\\s*\\z");

    private final SsmClient client;
    private final Optional<String> outputLogGroup;

    RunCommandApi(Connection connection, Optional<String> outputLogGroup) {
        this.client = connection.client(SsmClient.builder());
        this.outputLogGroup = outputLogGroup;
    }

    @Override
    public String send(Target target, Mode mode, Instant deadline) {
        SendCommandRequest.Builder request = SendCommandRequest.builder()
                .documentName(target.environment().document())
                .instanceIds(target.instance())
                .parameters(Parameters.of(target, mode, deadline))
                .timeoutSeconds(Math.toIntExact(Limits.START.toSeconds()))
                .comment("graceful-drain");
        outputLogGroup.ifPresent(group -> request.cloudWatchOutputConfig(
                output -> output.cloudWatchOutputEnabled(true).cloudWatchLogGroupName(group)));
        return Calls.make("ssm:SendCommand", () -> client.sendCommand(request.build()))
                .command()
                .commandId();
    }

    @Override
    public List<Command> commands(String instance, Instant after) {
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
                        .map(command ->
                                Parameters.read(command.commandId(), command.requestedDateTime(), command.parameters()))
                        .toList();
            } catch (InvalidInstanceIdException neverRegistered) {
                return List.of();
            }
        });
    }

    @Override
    public Run run(Command command, String instance) {
        return Calls.make("ssm:GetCommandInvocation", () -> {
            try {
                return run(
                        command,
                        client.getCommandInvocation(
                                request -> request.commandId(command.id()).instanceId(instance)));
            } catch (InvocationDoesNotExistException notShownYet) {
                return Run.pending(command);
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

    private static Run run(Command command, GetCommandInvocationResponse invocation) {
        String status = String.valueOf(invocation.statusAsString());
        // A status that we do not know counts as running, which can only make us wait.
        Run.State state =
                switch (status) {
                    case "Pending", "Delayed" -> Run.State.PENDING;
                    case "Cancelling", "Cancelled" -> Run.State.CANCELLED;
                    case "Success", "Failed", "TimedOut" -> Run.State.ENDED;
                    default -> "Delayed".equals(invocation.statusDetails()) ? Run.State.PENDING : Run.State.RUNNING;
                };
        // Only Success means 0, whatever code a command that never ran may show.
        int reported = Objects.requireNonNullElse(invocation.responseCode(), -1);
        int exitCode = status.equals("Success") ? 0 : reported > 0 ? reported : -1;
        boolean started = state == Run.State.RUNNING
                || exitCode >= 0
                || (state != Run.State.PENDING
                        && !Objects.requireNonNullElse(invocation.executionStartDateTime(), "")
                                .isEmpty());
        Matcher lastLine = LAST_LINE.matcher(Objects.requireNonNullElse(invocation.standardOutputContent(), ""));
        return new Run(command, state, started, exitCode, lastLine.find() ? lastLine.group(1) : "");
    }
}
