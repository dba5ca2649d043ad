package dev.gracefuldrain.operations.drains;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Reading;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.cloudwatchlogs.model.FilterLogEventsRequest;
import software.amazon.awssdk.services.cloudwatchlogs.model.FilteredLogEvent;

/** What the dispatcher and the scripts wrote. */
record DrainLogs(Aws aws) {

    /** One of the dispatcher's lines. */
    record Line(String id, Instant time, JsonNode fields) {
        String text(String name) {
            return fields.path(name).asText();
        }

        boolean isOutcome() {
            return text("event").equals("outcome");
        }

        boolean isRelease() {
            return text("event").equals("released");
        }

        Optional<String> commandId() {
            return Optional.of(text("commandId")).filter(id -> !id.isEmpty());
        }

        /** Returns nothing for a line that says that nothing was done. */
        Optional<String> inWords() {
            return switch (text("event")) {
                case "sent" ->
                    Optional.of("sent command " + text("commandId") + "; work may go on until "
                            + text("deadline").replaceFirst("\\.\\d+", ""));
                case "outcome" -> Optional.of("recorded " + text("outcome"));
                case "released" -> Optional.of("released the instance with " + text("result"));
                case "ignored" -> Optional.empty();
                default -> Optional.of(text("event") + ": " + text("reason") + text("message"));
            };
        }

        LoggedOutcome asOutcome() {
            return new LoggedOutcome(
                    time,
                    text("environment"),
                    text("instance"),
                    text("outcome"),
                    Optional.of(text("began")).filter(began -> !began.isEmpty()).map(Instant::parse),
                    fields.path("seconds").asLong(),
                    text("reason"),
                    commandId(),
                    text(LoggedOutcome.SOURCE).equals(LoggedOutcome.HISTORY));
        }
    }

    /** The agent puts several lines in one event. */
    record Output(String id, Instant time, List<String> lines) {}

    /** The lines in which a field has this value, oldest first. Both are our own words or AWS's ids. */
    Reading<List<Line>> dispatcher(String logGroup, String field, String value, Instant since) {
        // CloudWatch also matches JSON that follows other text, which is not a line of ours.
        return filter(FilterLogEventsRequest.builder()
                        .logGroupName(logGroup)
                        .filterPattern("{ $." + field + " = \"" + value + "\" }")
                        .startTime(since.toEpochMilli()))
                .map(events -> events.stream()
                        .map(event -> new Line(
                                event.eventId(),
                                Instant.ofEpochMilli(event.timestamp()),
                                Documents.parse(event.message())))
                        .filter(line -> line.text(field).equals(value))
                        .toList());
    }

    /** The last line of each script that has shipped it to this log group since then, by command. */
    Reading<Map<String, OutcomeLine>> lastLines(String logGroup, Instant since) {
        return filter(FilterLogEventsRequest.builder()
                        .logGroupName(logGroup)
                        .filterPattern('"' + OutcomeLine.START + '"')
                        .startTime(since.toEpochMilli()))
                .map(events -> {
                    Map<String, OutcomeLine> found = new HashMap<>();
                    events.forEach(event -> OutcomeLine.endOf(event.message())
                            .ifPresent(line -> found.put(event.logStreamName().replaceFirst("/.*", ""), line)));
                    return found;
                });
    }

    /** A command's output as far as it has been shipped, oldest first. */
    Reading<List<Output>> script(Entry entry, String command, String instance) {
        return filter(FilterLogEventsRequest.builder()
                        .logGroupName(entry.layout().scriptLogGroup())
                        .logStreamNamePrefix(command + "/" + instance + "/"))
                .map(events -> events.stream()
                        .map(event -> new Output(
                                event.eventId(), Instant.ofEpochMilli(event.timestamp()), lines(event.message())))
                        .toList());
    }

    Reading<List<String>> scriptLines(Entry entry, String command, String instance) {
        return script(entry, command, instance)
                .map(all ->
                        all.stream().flatMap(output -> output.lines().stream()).toList());
    }

    /** SSM shows output only once a command has reported, and an instance that went first has only its log. */
    Reading<List<String>> output(Entry entry, String command, String instance) {
        return aws.commands().invocation(command, instance).then(invocation -> {
            List<String> kept = invocation.stream()
                    .flatMap(found -> Stream.concat(
                            lines(found.standardErrorContent()).stream(),
                            lines(found.standardOutputContent()).stream()))
                    .toList();
            return kept.isEmpty() ? scriptLines(entry, command, instance) : new Reading.Known<>(kept);
        });
    }

    private Reading<List<FilteredLogEvent>> filter(FilterLogEventsRequest.Builder request) {
        return Reading.listUnless(
                "ResourceNotFoundException",
                "logs:FilterLogEvents",
                () -> aws.logs().filterLogEventsPaginator(request.build()).events().stream()
                        .sorted(Comparator.comparing(FilteredLogEvent::timestamp))
                        .toList());
    }

    static List<String> lines(@Nullable String text) {
        return Strings.nullToEmpty(text).lines().filter(line -> !line.isBlank()).toList();
    }
}
