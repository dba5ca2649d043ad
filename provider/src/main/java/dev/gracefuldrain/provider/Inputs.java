package dev.gracefuldrain.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import com.google.protobuf.Value;
import com.pulumi.core.Output;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Key;
import dev.gracefuldrain.config.Shape;
import dev.gracefuldrain.config.Shape.Block;
import dev.gracefuldrain.program.OutputSource;
import dev.gracefuldrain.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import pulumirpc.Provider.ConstructRequest;
import pulumirpc.Provider.ConstructRequest.PropertyDependencies;

/**
 * A component's inputs as plain JSON, for the stack file's reader. A value that the preview does not know gets a
 * placeholder there, and {@link #find} gives back what JSON cannot hold.
 */
final class Inputs implements OutputSource {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    final ObjectNode json = NODES.objectNode();
    final Set<String> secretKeys = new HashSet<>();
    final Set<String> dependencies = new TreeSet<>();

    private final Map<Use, Origin> origins = new HashMap<>();
    private final Map<Use, String> unclaimedPlaceholders = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();
    private int placeholders;

    private record Use(String key, String text) {}

    /** The key is the nearest one that the config's description names, and the input is the one at the top. */
    private record Place(String input, String key, String path) {
        Place field(String name, boolean described) {
            return new Place(input, described ? name : key, path + "." + Text.show(name));
        }

        Place item(int index) {
            return new Place(input, key, path + "[" + index + "]");
        }
    }

    /** Throws a {@link ConfigException} if the preview lacks a value that it cannot do without. */
    Inputs(ConstructRequest request, Block block) {
        new TreeMap<>(request.getInputs().getFieldsMap()).forEach((key, value) -> {
            // Some SDKs say only what the input as a whole depends on, and then each text in it must depend on that.
            List<String> stated = request.getInputDependenciesOrDefault(key, PropertyDependencies.getDefaultInstance())
                    .getUrnsList();
            Origin whole =
                    new Origin(true, false, Sets.difference(Set.copyOf(stated), WireValue.dependenciesIn(value)));
            json.set(key, read(value, shapeOf(block, key), new Place(key, key, key), whole));
        });
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
    }

    @Override
    public Optional<Output<String>> find(String key, String text) {
        Use use = new Use(key, text);
        unclaimedPlaceholders.remove(use);
        return Optional.ofNullable(origins.get(use)).map(origin -> origin.output(text));
    }

    /** Names the placeholders that went into resources as text, since the API takes no output for them. */
    List<String> warnings() {
        return unclaimedPlaceholders.values().stream()
                .map(path -> path + ": is not known until the update, so this preview uses a placeholder for it")
                .toList();
    }

    private JsonNode read(Value wrapped, Shape shape, Place place, Origin outer) {
        WireValue wire = WireValue.open(wrapped);
        Origin origin = outer.and(wire.origin());
        dependencies.addAll(origin.dependencies());
        if (origin.secret()) {
            secretKeys.add(place.input());
        }
        if (!origin.known()) {
            return placeholder(shape, place, origin);
        }
        Value value = wire.value();
        return switch (value.getKindCase()) {
            case STRING_VALUE -> remember(NODES.textNode(value.getStringValue()), place, origin);
            case NUMBER_VALUE -> remember(number(value.getNumberValue()), place, origin);
            case BOOL_VALUE -> NODES.booleanNode(value.getBoolValue());
            case LIST_VALUE -> list(value.getListValue().getValuesList(), itemOf(shape), place, origin);
            case STRUCT_VALUE -> map(value.getStructValue().getFieldsMap(), itemOf(shape), place, origin);
            case NULL_VALUE, KIND_NOT_SET -> NODES.nullNode();
        };
    }

    private JsonNode list(List<Value> items, Shape shape, Place place, Origin origin) {
        ArrayNode list = NODES.arrayNode();
        items.forEach(item -> list.add(read(item, shape, place.item(list.size()), origin)));
        return list;
    }

    private JsonNode map(Map<String, Value> fields, Shape given, Place place, Origin origin) {
        Shape shape = given instanceof Shape.Step ? Shapes.ANY_STEP : given;
        ObjectNode map = NODES.objectNode();
        new TreeMap<>(fields)
                .forEach((name, value) -> map.set(
                        name, read(value, shapeOf(shape, name), place.field(name, shape instanceof Block), origin)));
        return map;
    }

    private JsonNode placeholder(Shape shape, Place place, Origin origin) {
        if (!Shapes.mayBeUnknown(shape)) {
            problems.add(place.path() + ": is not known until the update, but a preview needs it to plan the resources:"
                    + " give a plain value. Names, ARNs, tags and shell lines may come from other resources");
            return NODES.nullNode();
        }
        if (itemOf(shape) instanceof Shape.Text described) {
            String text = described.placeholder().orElseThrow().replace("#", Integer.toString(++placeholders));
            unclaimedPlaceholders.put(new Use(place.key(), text), place.path());
            return remember(NODES.textNode(text), place, origin);
        }
        unclaimedPlaceholders.put(new Use(place.key(), place.path()), place.path());
        return NODES.objectNode();
    }

    private JsonNode remember(JsonNode text, Place place, Origin origin) {
        if (!origin.known() || !origin.dependencies().isEmpty()) {
            origins.merge(new Use(place.key(), text.asText()), origin, Origin::and);
        }
        return text;
    }

    private static JsonNode number(double number) {
        return number == (long) number ? NODES.numberNode((long) number) : NODES.numberNode(number);
    }

    /** A lone value is a list of one. */
    private static Shape itemOf(Shape shape) {
        return shape instanceof Shape.ListOf list ? list.item() : shape;
    }

    /** A key that is not described may hold anything here, so that the reader gets to name it. */
    private static Shape shapeOf(Shape parent, String key) {
        if (parent instanceof Shape.MapOf map) {
            return map.value();
        }
        return parent instanceof Block block ? block.key(key).map(Key::shape).orElse(Shape.OUTPUT) : Shape.OUTPUT;
    }
}
