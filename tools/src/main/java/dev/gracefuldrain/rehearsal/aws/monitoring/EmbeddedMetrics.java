package dev.gracefuldrain.rehearsal.aws.monitoring;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads CloudWatch's embedded metric format. */
final class EmbeddedMetrics {
    private static final int MOST_METRICS = 100;
    private static final int MOST_DIMENSIONS = 30;

    private EmbeddedMetrics() {}

    /** Nothing for an ordinary log event. Throws {@link IllegalArgumentException} for one that CloudWatch rejects. */
    static List<Datum> parse(String message) {
        return Json.parseObject(message)
                .filter(event -> event.has("_aws"))
                .map(EmbeddedMetrics::data)
                .orElse(List.of());
    }

    private static List<Datum> data(JsonNode event) {
        JsonNode timestamp = event.at("/_aws/Timestamp");
        Duration age = Duration.between(Instant.ofEpochMilli(timestamp.asLong()), Instant.now());
        require(timestamp.isIntegralNumber() && age.toDays() < 14 && age.toHours() > -2, "a recent Timestamp in ms");
        require(event.at("/_aws/CloudWatchMetrics").isArray(), "a list of CloudWatchMetrics");
        List<Datum> data = new ArrayList<>();
        for (JsonNode directive : event.at("/_aws/CloudWatchMetrics")) {
            String namespace = directive.path("Namespace").asText();
            require(!namespace.isEmpty(), "a Namespace");
            require(!directive.path("Dimensions").isEmpty(), "at least one set of Dimensions");
            require(directive.path("Metrics").size() <= MOST_METRICS, "at most " + MOST_METRICS + " Metrics");
            for (JsonNode keys : directive.path("Dimensions")) {
                Map<String, String> dimensions = dimensions(event, keys);
                for (JsonNode metric : directive.path("Metrics")) {
                    String name = metric.path("Name").asText();
                    List<JsonNode> values = Json.items(event.path(name));
                    require(!values.isEmpty() && values.stream().allMatch(JsonNode::isNumber), "a number for " + name);
                    values.forEach(value ->
                            data.add(new Datum(new Metric(namespace, name, dimensions), value.asDouble(), event)));
                }
            }
        }
        return data;
    }

    private static Map<String, String> dimensions(JsonNode event, JsonNode keys) {
        require(
                keys.isArray() && keys.size() <= MOST_DIMENSIONS,
                "lists of at most " + MOST_DIMENSIONS + " Dimensions");
        Map<String, String> dimensions = new HashMap<>();
        for (String key : Json.texts(keys)) {
            require(event.path(key).isTextual() && event.path(key).asText().length() <= 1024, "a string for " + key);
            dimensions.put(key, event.path(key).asText());
        }
        return dimensions;
    }

    private static void require(boolean valid, String what) {
        if (!valid) {
            throw new IllegalArgumentException("embedded metrics need " + what);
        }
    }
}
