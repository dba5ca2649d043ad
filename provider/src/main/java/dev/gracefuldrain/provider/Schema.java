package dev.gracefuldrain.provider;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Key;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.Shape;
import dev.gracefuldrain.config.Shape.Block;

/** The package's schema, from which Pulumi makes each language's SDK. */
final class Schema {
    static final String VERSION = ScriptProgram.version();
    static final String DESCRIPTION =
            "Lets EC2 Auto Scaling and Elastic Beanstalk instances finish their work before they go.";

    private final ObjectNode types = JsonNodeFactory.instance.objectNode();

    private Schema() {}

    static ObjectNode json() {
        ObjectNode root = JsonNodeFactory.instance
                .objectNode()
                .put("name", RawConfig.PROJECT)
                .put("version", VERSION)
                .put("description", DESCRIPTION)
                .put("license", "Apache-2.0");
        ObjectNode language = root.putObject("language");
        language.putObject("nodejs").put("packageName", RawConfig.PROJECT).put("respectSchemaVersion", true);
        // Without a name here, `pulumi package add` would name the module for the repository's owner.
        language.putObject("python")
                .put("packageName", "pulumi_graceful_drain")
                .put("inputTypes", "classes-and-dicts")
                .put("respectSchemaVersion", true);
        language.putObject("go").put("respectSchemaVersion", true);
        language.putObject("csharp").put("respectSchemaVersion", true);
        Schema schema = new Schema();
        ObjectNode resources = root.putObject("resources");
        for (ComponentType type : ComponentType.values()) {
            ObjectNode resource =
                    resources.putObject(type.token()).put("isComponent", true).put("description", type.meaning);
            schema.addKeys(
                    type.inputs(), true, resource.putObject("inputProperties"), resource.putArray("requiredInputs"));
            schema.addKeys(type.outputs(), false, resource.putObject("properties"), resource.putArray("required"));
        }
        return root.set("types", schema.types);
    }

    private void addKeys(Block block, boolean input, ObjectNode properties, ArrayNode required) {
        for (Key key : block.keys()) {
            // Choices are not enums, which would make Python refuse the words that the stack file uses.
            String choices = key.shape() instanceof Shape.Choice choice
                    ? " One of " + String.join(", ", choice.words()) + "."
                    : "";
            properties.set(key.name(), type(key.shape(), input).put("description", key.meaning() + choices));
            if (key.required()) {
                required.add(key.name());
            }
        }
    }

    private ObjectNode type(Shape shape, boolean input) {
        ObjectNode type = JsonNodeFactory.instance.objectNode();
        if (shape instanceof Shape.ListOf list) {
            type.put("type", "array").set("items", type(list.item(), input));
        } else if (shape instanceof Shape.MapOf map) {
            type.put("type", "object").set("additionalProperties", type(map.value(), input));
        } else if (shape instanceof Block block) {
            String token = ComponentType.token(block.name());
            ObjectNode definition = types.putObject(token).put("type", "object");
            addKeys(block, input, definition.putObject("properties"), definition.putArray("required"));
            type.put("$ref", "#/types/" + token);
        } else if (shape instanceof Shape.Step) {
            type.putArray("oneOf").add(type(Shape.TEXT, input)).add(type(Shapes.ANY_STEP, input));
        } else if (shape instanceof Shape.Scalar scalar) {
            type.put(
                    "type",
                    switch (scalar.kind()) {
                        case WHOLE_NUMBER -> "integer";
                        case NUMBER -> "number";
                        case FLAG -> "boolean";
                    });
        } else {
            type.put("type", "string");
        }
        return input && !Shapes.mayBeUnknown(shape) ? type.put("plain", true) : type;
    }
}
