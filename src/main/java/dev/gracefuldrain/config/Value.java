package dev.gracefuldrain.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import dev.gracefuldrain.spec.Durations;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One place in the config. Each reader returns nothing for a value that is blank or wrong, and notes what is wrong in
 * {@code problems}, so that reading can go on and find the rest.
 *
 * @param secret whether a message must leave the value out
 */
record Value(String path, JsonNode json, boolean secret, Set<String> problems) {
    boolean isBlank() {
        return json.isMissingNode()
                || json.isNull()
                || (json.isTextual() && json.asText().isEmpty());
    }

    /** Only the CLI sees encrypted values, since Pulumi decrypts them before the program starts. */
    boolean isEncrypted() {
        return json.size() == 1 && json.has(YamlTree.SECURE);
    }

    Value get(String key) {
        return new Value(path + "." + Text.show(key), json.path(key), secret, problems);
    }

    /** This value, or the other where this is blank. */
    Value or(Value other) {
        return isBlank() && !other.isBlank() ? other : this;
    }

    Map<String, Value> entries() {
        Map<String, Value> entries = new TreeMap<>();
        if (json.isObject() && !isEncrypted()) {
            json.fieldNames().forEachRemaining(key -> entries.put(key, get(key)));
        } else if (!isBlank()) {
            wrongKind("a map: write `key: value` lines");
        }
        return entries;
    }

    /** Refuses keys other than the block's. */
    void allow(Shape.Block block) {
        List<String> keys = block.names();
        entries().forEach((key, value) -> {
            if (!keys.contains(key)) {
                value.report("is not a key here: " + Suggestion.forWord(key, keys));
            }
        });
    }

    /** A lone value is a list of one. */
    List<Value> items() {
        if (!json.isArray()) {
            return isBlank() ? List.of() : List.of(this);
        }
        return IntStream.range(0, json.size())
                .mapToObj(i -> new Value(path + "[" + i + "]", json.get(i), secret, problems))
                .toList();
    }

    Optional<String> text() {
        if (json.isContainerNode()) {
            wrongKind("text: if it holds `: ` or starts with a bracket, put it in quotes");
        }
        return isBlank() || json.isContainerNode() ? Optional.empty() : Optional.of(json.asText());
    }

    /** The items of a list, none of which may be blank. */
    List<String> texts(String example) {
        return items().stream()
                .flatMap(item -> item.required(example).text().stream())
                .toList();
    }

    /** The values of a map, none of which may be blank. */
    Map<String, String> textsByKey(String example) {
        Map<String, String> texts = new TreeMap<>();
        entries().forEach((key, value) -> value.required(example).text().ifPresent(text -> texts.put(key, text)));
        return texts;
    }

    /** Text that the CLI can do without, so that a stand-in may take the place of an encrypted value. */
    Optional<String> textOr(String standIn) {
        return isEncrypted() ? Optional.of(standIn) : text();
    }

    <T> Optional<T> as(Function<String, T> parser) {
        return text().flatMap(text -> check(() -> parser.apply(text)));
    }

    /** The same, with a stand-in for an encrypted value. */
    <T> Optional<T> as(Function<String, T> parser, String standIn) {
        return textOr(standIn).flatMap(text -> check(() -> parser.apply(text)));
    }

    Optional<Duration> duration() {
        return as(text -> Durations.parse(path, text));
    }

    Optional<Integer> integer() {
        return parsed(Ints::tryParse, "is not a whole number: write digits alone");
    }

    Optional<Double> number() {
        return parsed(
                text -> Optional.ofNullable(Doubles.tryParse(text))
                        .filter(Double::isFinite)
                        .orElse(null),
                "is not a number: write it like 10 or 0.5");
    }

    Optional<Boolean> flag() {
        Map<String, Boolean> words =
                Map.of("true", true, "yes", true, "on", true, "false", false, "no", false, "off", false);
        return parsed(text -> words.get(Suggestion.fold(text)), "is neither true nor false: use one of them");
    }

    /** One of an enum's constants, as {@code spelling} writes them, in any letter case. */
    <E extends Enum<E>> Optional<E> choice(Class<E> type, Function<E, String> spelling) {
        Map<String, E> choices = Maps.uniqueIndex(List.of(type.getEnumConstants()), spelling::apply);
        return text().flatMap(word -> choose(word, choices));
    }

    <T> Optional<T> choose(String word, Map<String, T> choices) {
        Optional<T> chosen = choices.entrySet().stream()
                .filter(choice -> Suggestion.fold(choice.getKey()).equals(Suggestion.fold(word)))
                .map(Map.Entry::getValue)
                .findFirst();
        if (chosen.isEmpty()) {
            reject(json.asText(), "is not known: " + Suggestion.forWord(word, choices.keySet()));
        }
        return chosen;
    }

    /** Reports a refusal at this place. */
    <T> Optional<T> check(Supplier<T> maker) {
        return check(maker, key -> this);
    }

    /** Reports a refusal at the place of the key that it names. */
    <T> Optional<T> check(Supplier<T> maker, Function<String, Value> placeOf) {
        try {
            return Optional.of(maker.get());
        } catch (InvalidValueException e) {
            placeOf.apply(e.key()).reject(e.value(), e.complaint());
            return Optional.empty();
        }
    }

    /** This value, with a problem noted if it is blank. */
    Value required(String example) {
        if (isBlank()) {
            report("is missing: add it, like " + example);
        }
        return this;
    }

    void reject(String value, String complaint) {
        report((secret ? "[secret]" : Text.show(value)) + " " + complaint);
    }

    void report(String message) {
        problems.add(path + ": " + message);
    }

    private <T> Optional<T> parsed(Function<String, @Nullable T> parser, String complaint) {
        return text().flatMap(text -> {
            Optional<T> value = Optional.ofNullable(parser.apply(text));
            if (value.isEmpty()) {
                reject(text, complaint);
            }
            return value;
        });
    }

    private void wrongKind(String wanted) {
        if (isEncrypted()) {
            report(
                    "is encrypted, and only pulumi can decrypt it. AWS shows this value in the clear, so store it as plain text");
        } else {
            reject(json.isValueNode() ? json.asText() : json.toString(), "should be " + wanted);
        }
    }
}
