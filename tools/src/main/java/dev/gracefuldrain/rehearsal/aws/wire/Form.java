package dev.gracefuldrain.rehearsal.aws.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the query protocols' flat parameters as the tree that they stand for. */
final class Form {
    private Form() {}

    static Map<String, String> decode(String encoded) {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String pair : Splitter.on('&').omitEmptyStrings().split(encoded)) {
            List<String> parts = Splitter.on('=').limit(2).splitToList(pair);
            try {
                parameters.put(
                        URLDecoder.decode(parts.get(0), UTF_8),
                        parts.size() == 2 ? URLDecoder.decode(parts.get(1), UTF_8) : "");
            } catch (IllegalArgumentException e) {
                throw new AwsError("MalformedQueryString", "The query string contains a syntax error.");
            }
        }
        return parameters;
    }

    /** {@code A.member.1.B=x}, and EC2's {@code A.1.B=x}, become {@code {"A": [{"B": "x"}]}}. */
    static JsonNode tree(String encoded) {
        ObjectNode root = Json.object();
        decode(encoded).forEach((name, value) -> {
            List<String> path = Splitter.on('.').splitToList(name.replaceAll("\\.(member|entry)\\.", "."));
            ObjectNode parent = root;
            for (String step : path.subList(0, path.size() - 1)) {
                parent = parent.get(step) instanceof ObjectNode child ? child : parent.putObject(step);
            }
            parent.put(path.get(path.size() - 1), value);
        });
        return withLists(root);
    }

    private static JsonNode withLists(JsonNode node) {
        if (!(node instanceof ObjectNode object)) {
            return node;
        }
        if (object.has("1")) {
            ArrayNode list = object.arrayNode();
            for (int i = 1; object.has(String.valueOf(i)); i++) {
                list.add(withLists(object.get(String.valueOf(i))));
            }
            return list;
        }
        object.properties().forEach(field -> field.setValue(withLists(field.getValue())));
        return object;
    }
}
