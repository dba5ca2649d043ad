package dev.gracefuldrain.rehearsal.aws.wire;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A structure in a reply, whatever the protocol. A value is text, a number, a boolean, an {@link Instant}, a list, a
 * map or more fields. An empty {@link Optional} leaves its field out.
 */
public final class Fields {
    private final Map<String, Object> values = new LinkedHashMap<>();

    public static Fields none() {
        return new Fields();
    }

    public static Fields of(String name, Object value) {
        return none().and(name, value);
    }

    public Fields and(String name, Object value) {
        if (value instanceof Optional<?> optional) {
            optional.ifPresent(present -> values.put(name, present));
        } else {
            values.put(name, value);
        }
        return this;
    }

    public Fields andAll(Map<String, ?> more) {
        more.forEach(this::and);
        return this;
    }

    Map<String, Object> values() {
        return values;
    }
}
