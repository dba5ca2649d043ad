package dev.gracefuldrain.operations.aws;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Strings;
import com.google.common.collect.Streams;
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

    /** IAM writes a list of one as the item alone. */
    public static Stream<JsonNode> oneOrMany(JsonNode node) {
        return node.isArray() ? Streams.stream(node) : Stream.of(node).filter(item -> !item.isMissingNode());
    }
}
