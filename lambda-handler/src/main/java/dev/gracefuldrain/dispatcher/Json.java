package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;
import software.amazon.awssdk.protocols.jsoncore.JsonWriter;

/** JSON through the SDK's own parser and writer, which the function loads anyway. */
final class Json {
    private Json() {}

    static Optional<String> text(JsonNode node, String name) {
        return node.field(name).filter(JsonNode::isString).map(JsonNode::asString);
    }

    /** Returns a JSON object as plain values. Any other JSON gives an empty one. */
    static Map<?, ?> read(String text) {
        JsonNode root = JsonNode.parser().parse(text);
        return root != null && plain(root) instanceof Map<?, ?> object ? object : Map.of();
    }

    private static Object plain(JsonNode node) {
        if (node.isObject()) {
            Map<String, Object> object = new HashMap<>();
            node.asObject().forEach((name, value) -> object.put(name, plain(value)));
            return object;
        }
        if (node.isArray()) {
            return node.asArray().stream().map(Json::plain).toList();
        }
        if (node.isNumber()) {
            return Long.valueOf(node.asNumber());
        }
        return node.isString() ? node.asString() : node.isBoolean() ? node.asBoolean() : node;
    }

    /** Writes maps, lists and whole numbers as such, and anything else as its text, on one line. */
    static String write(Map<String, ?> object) {
        JsonWriter writer = JsonWriter.create();
        write(writer, object);
        return new String(writer.getBytes(), UTF_8);
    }

    private static void write(JsonWriter writer, Object value) {
        if (value instanceof Map<?, ?> map) {
            writer.writeStartObject();
            map.forEach((name, item) -> write(writer.writeFieldName(name.toString()), item));
            writer.writeEndObject();
        } else if (value instanceof List<?> list) {
            writer.writeStartArray();
            list.forEach(item -> write(writer, item));
            writer.writeEndArray();
        } else if (value instanceof Number number) {
            writer.writeValue(number.longValue());
        } else {
            writer.writeValue(value.toString());
        }
    }
}
