package dev.gracefuldrain.config;

import com.google.common.collect.Maps;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.spec.StepOption;
import dev.gracefuldrain.spec.StepType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads one step: its type alone, or a map of its type and options. */
final class StepReader {
    /** Stands for a shell line that the CLI cannot decrypt. */
    static final String SECRET_LINE = ": a secret line, not shown";

    private static final Map<String, StepType> TYPES = Maps.uniqueIndex(StepType.all(), StepType::name);
    private static final Map<String, Signal> SIGNALS = Maps.uniqueIndex(List.of(Signal.values()), Signal::toString);

    private StepReader() {}

    static Optional<DrainStep> read(Value step) {
        boolean hasOptions = step.json().isObject() && !step.isEncrypted();
        Value name = hasOptions ? step.get("type") : step;
        return name.required("{type: nginx}")
                .text()
                .flatMap(word -> name.choose(word, TYPES))
                .flatMap(type -> {
                    if (hasOptions) {
                        step.allow(Keys.step(type));
                    }
                    return read(step, type);
                });
    }

    private static Optional<DrainStep> read(Value step, StepType type) {
        Map<String, Object> values = new HashMap<>();
        for (StepOption option : type.options()) {
            Value given = step.get(option.key());
            read(option.required() ? given.required(type.description().example()) : given, option.kind())
                    .ifPresent(value -> values.put(option.key(), value));
        }
        return type.options().stream().anyMatch(option -> option.required() && !values.containsKey(option.key()))
                ? Optional.empty()
                : step.check(() -> type.create(values), key -> key.equals("type") ? step : step.get(key));
    }

    private static Optional<?> read(Value value, StepOption.Kind kind) {
        return switch (kind) {
            case TEXT -> value.text();
            case SHELL_LINE -> value.textOr(SECRET_LINE);
            case NUMBER -> value.integer();
            case SIGNAL -> value.text().flatMap(name -> value.choose(name.replaceFirst("(?i)^SIG", ""), SIGNALS));
            case FLAG -> value.flag();
        };
    }
}
