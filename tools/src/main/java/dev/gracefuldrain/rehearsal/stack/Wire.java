package dev.gracefuldrain.rehearsal.stack;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ListValue;
import com.google.protobuf.NullValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.util.Map;

/** Pulumi's property values on the wire, to and from plain JSON. */
public final class Wire {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** The key that marks a map as a secret, an asset or an archive, and its value for a secret. */
    private static final String MARK = "4dabf18193072939515e22adb298388d";

    private static final String SECRET = "1b47061264138c4ac30d75fd1eb44270";

    private Wire() {}

    /** Secrets are unwrapped, and assets lose the key that marks them. */
    public static JsonNode json(Struct struct) {
        Map<String, Value> fields = struct.getFieldsMap();
        if (fields.containsKey(MARK)
                && struct.getFieldsOrThrow(MARK).getStringValue().equals(SECRET)) {
            return json(struct.getFieldsOrThrow("value"));
        }
        ObjectNode map = NODES.objectNode();
        fields.keySet().stream()
                .filter(key -> !key.equals(MARK))
                .sorted()
                .forEach(key -> map.set(key, json(struct.getFieldsOrThrow(key))));
        return map;
    }

    public static Struct struct(JsonNode map) {
        Struct.Builder struct = Struct.newBuilder();
        map.properties().forEach(field -> struct.putFields(field.getKey(), value(field.getValue())));
        return struct.build();
    }

    /** A resource's state: its inputs just as they came, and what the outputs add to them. */
    public static Struct state(Struct inputs, JsonNode outputs) {
        return struct(outputs).toBuilder()
                .removeFields("id")
                .putAllFields(inputs.getFieldsMap())
                .build();
    }

    private static JsonNode json(Value value) {
        return switch (value.getKindCase()) {
            case STRING_VALUE -> NODES.textNode(value.getStringValue());
            case BOOL_VALUE -> NODES.booleanNode(value.getBoolValue());
            case NUMBER_VALUE -> {
                double number = value.getNumberValue();
                yield number == (int) number ? NODES.numberNode((int) number) : NODES.numberNode(number);
            }
            case STRUCT_VALUE -> json(value.getStructValue());
            case LIST_VALUE -> {
                ArrayNode list = NODES.arrayNode();
                value.getListValue().getValuesList().forEach(item -> list.add(json(item)));
                yield list;
            }
            case NULL_VALUE, KIND_NOT_SET -> NODES.nullNode();
        };
    }

    private static Value value(JsonNode json) {
        Value.Builder value = Value.newBuilder();
        if (json.isObject()) {
            return value.setStructValue(struct(json)).build();
        }
        if (json.isArray()) {
            ListValue.Builder list = ListValue.newBuilder();
            json.forEach(item -> list.addValues(value(item)));
            return value.setListValue(list).build();
        }
        if (json.isNumber()) {
            return value.setNumberValue(json.asDouble()).build();
        }
        if (json.isBoolean()) {
            return value.setBoolValue(json.asBoolean()).build();
        }
        return (json.isNull() ? value.setNullValue(NullValue.NULL_VALUE) : value.setStringValue(json.asText())).build();
    }
}
