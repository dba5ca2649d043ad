package dev.gracefuldrain.contract;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads the fields of a JSON object that is given as a plain map. A field of another type counts as absent. */
record JsonFields(Map<?, ?> json) {

    <T> Optional<T> optional(String name, Class<T> type) {
        return Optional.ofNullable(json.get(name)).filter(type::isInstance).map(type::cast);
    }

    String text(String name) {
        return optional(name, String.class).orElseThrow(() -> wrong(name, "a string"));
    }

    long number(String name) {
        return optional(name, Number.class)
                .orElseThrow(() -> wrong(name, "a whole number"))
                .longValue();
    }

    boolean flag(String name) {
        return optional(name, Boolean.class).orElseThrow(() -> wrong(name, "true or false"));
    }

    <T> List<T> list(String name, Class<T> type) {
        if (json.get(name) instanceof List<?> items && items.stream().allMatch(type::isInstance)) {
            return items.stream().map(type::cast).toList();
        }
        throw wrong(name, "a list");
    }

    /** Returns an empty map for a field that is absent. */
    Map<String, String> texts(String name) {
        Map<String, String> texts = new TreeMap<>();
        if (json.get(name) instanceof Map<?, ?> values) {
            values.forEach((key, value) -> texts.put(String.valueOf(key), String.valueOf(value)));
        }
        return texts;
    }

    private static IllegalArgumentException wrong(String name, String kind) {
        return new IllegalArgumentException(name + " must be " + kind);
    }
}
