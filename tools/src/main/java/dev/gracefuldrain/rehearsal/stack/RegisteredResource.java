package dev.gracefuldrain.rehearsal.stack;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * One resource as the program registered it.
 *
 * @param type the Pulumi type token, like {@code aws:lambda/function:Function}
 * @param inputs as in pulumi-aws's schema. A file is {@code {"path": ...}}, and an archive of texts is
 *     {@code {"assets": {NAME: {"text": ...}}}}
 * @param outputs the inputs, and what AWS would add: {@code id}, {@code arn}, a generated name
 * @param parent the parent's {@link #key}, or empty
 * @param dependencies the {@link #key}s of what must exist first
 */
public record RegisteredResource(
        String type, String name, JsonNode inputs, JsonNode outputs, String parent, List<String> dependencies) {
    public RegisteredResource {
        dependencies = List.copyOf(dependencies);
    }

    /** Tells this resource from all others in its stack. */
    public String key() {
        return type + "::" + name;
    }
}
