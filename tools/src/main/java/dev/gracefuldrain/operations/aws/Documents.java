package dev.gracefuldrain.operations.aws;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON documents that AWS hands back as text. */
public final class Documents {
    private static final ObjectMapper JSON = new ObjectMapper();

    private Documents() {}

    /** Text that is not valid JSON has no field, and compares as different from every document of ours. */
    public static JsonNode parse(@Nullable String text) {
        try {
            return JSON.readTree(Strings.nullToEmpty(text));
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }

    /** Returns a JSON object as plain values. Any other text gives an empty one. */
    public static Map<?, ?> parseObject(String text) {
        JsonNode node = parse(text);
        return node.isObject() ? JSON.convertValue(node, Map.class) : Map.of();
    }

    /** IAM writes a list of one as the item alone. */
    public static Stream<JsonNode> oneOrMany(JsonNode node) {
        return node.isArray() ? Streams.stream(node) : Stream.of(node).filter(item -> !item.isMissingNode());
    }
}
