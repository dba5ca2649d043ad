package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.Struct;
import dev.gracefuldrain.rehearsal.stack.Wire;

/**
 * Something that exists in the account.
 *
 * @param urn of the resource that made it; empty if Pulumi did not
 */
public record Thing(Kind kind, String urn, Struct state) {
    public JsonNode json() {
        return Wire.json(state);
    }

    public String text(String field) {
        return json().path(field).asText();
    }

    /** What AWS knows it by. */
    public String name() {
        return kind.nameOf(json());
    }

    /** Its name in Pulumi, like {@code jobs/hook}. */
    public String resource() {
        return urn.isEmpty() ? "" : urn.substring(urn.lastIndexOf("::") + 2);
    }

    boolean isManaged() {
        return !urn.isEmpty();
    }

    @Override
    public String toString() {
        return kind + " " + (isManaged() ? resource() : name());
    }
}
