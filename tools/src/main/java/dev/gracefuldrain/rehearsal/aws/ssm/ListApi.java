package dev.gracefuldrain.rehearsal.aws.ssm;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Run Command's reads. */
record ListApi(Ssm ssm) {
    private record Seen(Invocation invocation, Progress progress) {}

    void addTo(Api api) {
        api.add(Service.SSM, "ListCommands", this::commands);
        api.add(Service.SSM, "GetCommandInvocation", this::get);
    }

    private Fields commands(Request request) {
        Map<String, List<Seen>> byCommand = select(request).stream()
                .collect(Collectors.groupingBy(
                        seen -> seen.invocation().commandId(), LinkedHashMap::new, Collectors.toList()));
        int size = request.number("MaxResults", 1, 50).orElse(50);
        return request.page("Commands", List.copyOf(byCommand.values()), size, all -> {
            Seen slowest = all.stream()
                    .filter(seen -> !seen.progress().isFinal())
                    .findFirst()
                    .orElse(all.get(0));
            return command(all.stream().map(Seen::invocation).toList(), slowest.progress());
        });
    }

    private Fields get(Request request) {
        request.text("CommandId", ".{36}");
        request.text("InstanceId");
        Seen seen = select(request).stream().findFirst().orElseThrow(() -> new AwsError("InvocationDoesNotExist", ""));
        Progress progress = seen.progress();
        Optional<Instant> ended = Optional.of(progress.at()).filter(time -> progress.isFinal());
        return common(seen.invocation(), progress)
                .and("InstanceId", seen.invocation().instance().id())
                .and("PluginName", seen.invocation().order().document().stepName())
                .and("ResponseCode", progress.code())
                .and("ExecutionStartDateTime", text(progress.started()))
                .and("ExecutionEndDateTime", text(ended))
                .and("StandardOutputContent", progress.stdout())
                .and("StandardErrorContent", progress.stderr());
    }

    private List<Seen> select(Request request) {
        Optional<String> commandId = request.optional("CommandId", ".{36}");
        Optional<String> instanceId = request.optional("InstanceId", "i-(\\w{8}|\\w{17})");
        Predicate<Seen> wanted = seen -> commandId
                        .map(seen.invocation().commandId()::equals)
                        .orElse(true)
                && instanceId.map(seen.invocation().instance().id()::equals).orElse(true);
        List<JsonNode> filters = request.items("Filters");
        if (request.input().has("Filters") && (filters.isEmpty() || filters.size() > 5)) {
            throw request.invalid("Filters must have 1 to 5 members");
        }
        for (JsonNode filter : filters) {
            String key = filter.path("key").asText();
            String value = filter.path("value").asText();
            if (instanceId.isPresent() && key.equals("Status") && value.equals("Pending")) {
                throw request.invalid("InstanceId cannot be combined with the Status Pending");
            }
            wanted = wanted.and(filter(request, key, value));
        }
        return ssm.invocations().stream()
                .flatMap(each ->
                        ssm.agent(each.instance()).visible(each).map(progress -> new Seen(each, progress)).stream())
                .filter(wanted)
                .toList();
    }

    private static Predicate<Seen> filter(Request request, String key, String value) {
        if (key.equals("ExecutionStage") && value.matches("Executing|Complete")) {
            return seen -> seen.progress().isFinal() == value.equals("Complete");
        }
        return switch (key) {
            case "InvokedAfter", "InvokedBefore" -> {
                Instant time = time(request, value);
                yield seen -> seen.invocation().requested().isBefore(time) == key.equals("InvokedBefore");
            }
            case "Status" ->
                seen -> seen.progress().status().equals(value)
                        || seen.progress().details().equals(value);
            case "DocumentName" -> seen -> seen.invocation().documentName().equals(value);
            default -> throw new AwsError("InvalidFilterKey", "The filter " + key + "=" + value + " isn't valid.");
        };
    }

    private static Instant time(Request request, String value) {
        try {
            return Instant.parse(value);
        } catch (DateTimeParseException e) {
            throw request.invalid(value + " is not a timestamp like 2026-07-07T00:00:00Z");
        }
    }

    static Fields command(List<Invocation> invocations, Progress progress) {
        Invocation first = invocations.get(0);
        return common(first, progress)
                .and("Parameters", first.parameters())
                .and(
                        "InstanceIds",
                        invocations.stream().map(each -> each.instance().id()).toList())
                .and("RequestedDateTime", first.requested())
                .and("ExpiresAfter", first.expires())
                .and("TimeoutSeconds", first.order().deliveryTimeout().toSeconds())
                .and("TargetCount", invocations.size());
    }

    private static Fields common(Invocation invocation, Progress progress) {
        Order order = invocation.order();
        return Fields.of("CommandId", order.id())
                .and("DocumentName", invocation.documentName())
                .and("DocumentVersion", "$DEFAULT")
                .and("Comment", order.comment())
                .and("Status", progress.status())
                .and("StatusDetails", progress.details())
                .and(
                        "CloudWatchOutputConfig",
                        Fields.of("CloudWatchLogGroupName", order.logGroup().orElse(""))
                                .and("CloudWatchOutputEnabled", order.logGroup().isPresent()));
    }

    private static String text(Optional<Instant> time) {
        return time.map(at -> at.truncatedTo(ChronoUnit.MILLIS).toString()).orElse("");
    }
}
