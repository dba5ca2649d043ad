package dev.gracefuldrain.spec;

import java.lang.reflect.RecordComponent;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One option of a {@link StepType}. The Java type of its record component says what it takes. */
public final class StepOption {
    /** What an option takes: a {@code String} for the first two, or an {@code Integer}, a {@link Signal} or a {@code Boolean}. */
    public enum Kind {
        TEXT,
        SHELL_LINE,
        NUMBER,
        SIGNAL,
        FLAG
    }

    private final RecordComponent component;
    private final Kind kind;

    StepOption(RecordComponent component) {
        this.component = component;
        kind = switch (component.getGenericType().getTypeName().replaceAll("\\w+\\.", "")) {
            case "String", "Optional<String>" ->
                component.isAnnotationPresent(StepDescription.ShellLine.class) ? Kind.SHELL_LINE : Kind.TEXT;
            case "int", "OptionalInt" -> Kind.NUMBER;
            case "Signal", "Optional<Signal>" -> Kind.SIGNAL;
            case "boolean" -> Kind.FLAG;
            default -> throw new IllegalArgumentException("an option cannot have the type of " + component);
        };
    }

    public String key() {
        return component.getName();
    }

    public Kind kind() {
        return kind;
    }

    public boolean required() {
        return component.getType() == String.class || component.getType() == int.class;
    }

    /** Returns the option's value in this step as text, or nothing if it is absent or false. */
    public Optional<String> textIn(DrainStep step) {
        Object value;
        try {
            value = component.getAccessor().invoke(step);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        if (value instanceof Boolean flag) {
            return flag ? Optional.of("yes") : Optional.empty();
        }
        if (value instanceof OptionalInt number) {
            return number.stream().mapToObj(Integer::toString).findFirst();
        }
        return (value instanceof Optional<?> optional ? optional : Optional.of(value)).map(Object::toString);
    }

    /** Returns what the record's constructor takes for this value. Without one, a signal is TERM and a flag is false. */
    Object argument(@Nullable Object value) {
        Class<?> type = component.getType();
        if (type == Optional.class) {
            return Optional.ofNullable(value);
        }
        if (type == OptionalInt.class) {
            return value == null ? OptionalInt.empty() : OptionalInt.of((Integer) value);
        }
        if (value != null) {
            return value;
        }
        return type == Signal.class ? Signal.TERM : false;
    }
}
