package dev.gracefuldrain.operations.drains;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Documents;
import dev.gracefuldrain.operations.aws.Reading;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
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

        LoggedOutcome asOutcome() {
            return new LoggedOutcome(
                    time,
                    text("environment"),
                    text("instance"),
                    text("outcome"),
                    Optional.of(text("began")).filter(began -> !began.isEmpty()).map(Instant::parse),
                    fields.path("seconds").asLong(),
                    text("reason"),
                    Optional.of(text("commandId")).filter(id -> !id.isEmpty()),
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
