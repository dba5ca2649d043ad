package dev.gracefuldrain.operations.aws;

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

/** Run Command's records, which are the only memory that a drain has. */
public record RunCommands(Aws aws) {
    /**
     * A command that drains. A probe is not one.
     *
     * @param deadline when waiting for work ends; absent if a person sent the command
     */
    public record Drain(
            String id,
            String hook,
            boolean spot,
            List<String> instances,
            Instant requested,
            Optional<Instant> deadline,
            String status) {
        public boolean live() {
            return !hasEnded(status);
        }
    }

    /** A status that AWS adds later counts as running. */
    public static boolean hasEnded(@Nullable String status) {
        return status != null && status.matches("Success|Failed|TimedOut|Cancelled");
    }

    /** An instance's drains since then, oldest first. */
    public Reading<List<Drain>> since(String instance, Instant start) {
        return list(ListCommandsRequest.builder()
                .instanceId(instance)
                .filters(filter(
                        CommandFilterKey.INVOKED_AFTER,
                        start.truncatedTo(ChronoUnit.SECONDS).toString())));
    }

    /** The drains that are running anywhere in the account. */
    public Reading<List<Drain>> executing() {
        return list(ListCommandsRequest.builder().filters(filter(CommandFilterKey.EXECUTION_STAGE, "Executing")));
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

    private Reading<List<Drain>> list(ListCommandsRequest.Builder request) {
        // InvalidInstanceId is the answer for an instance that never registered.
        return Reading.unless(
                        "InvalidInstanceId",
                        "ssm:ListCommands",
                        () -> aws
                                .ssm()
                                .listCommandsPaginator(request.maxResults(50).build())
                                .commands()
                                .stream()
                                .flatMap(command -> drain(command).stream())
                                .sorted(Comparator.comparing(Drain::requested))
                                .toList())
                .map(found -> found.orElse(List.of()));
    }

    private static Optional<Drain> drain(Command command) {
        String mode = parameter(command, "Mode").orElse("drain");
        return parameter(command, "HookName")
                .filter(hook -> mode.matches("drain|spot"))
                .map(hook -> new Drain(
                        command.commandId(),
                        hook,
                        mode.equals("spot"),
                        command.instanceIds(),
                        command.requestedDateTime(),
                        parameter(command, "Deadline")
                                .filter(seconds -> seconds.matches("[1-9][0-9]{0,11}"))
                                .map(seconds -> Instant.ofEpochSecond(Long.parseLong(seconds))),
                        command.statusAsString()));
    }

    private static Optional<String> parameter(Command command, String name) {
        return command.parameters().getOrDefault(name, List.of()).stream().findFirst();
    }

    private static CommandFilter filter(CommandFilterKey key, String value) {
        return CommandFilter.builder().key(key).value(value).build();
    }
}
