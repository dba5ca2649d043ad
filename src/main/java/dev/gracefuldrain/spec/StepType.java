package dev.gracefuldrain.spec;

import com.google.common.base.Throwables;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A type of step, as its record describes it. The config reader, the script's plan and the manual follow from this. */
public final class StepType {
    private static final List<StepType> ALL = Arrays.stream(DrainStep.class.getPermittedSubclasses())
            .map(StepType::new)
            .toList();

    private final Class<?> record;
    private final StepDescription description;
    private final List<StepOption> options;

    private StepType(Class<?> record) {
        this.record = record;
        description = Objects.requireNonNull(
                record.getAnnotation(StepDescription.class), record + " needs a @StepDescription");
        options =
                Arrays.stream(record.getRecordComponents()).map(StepOption::new).toList();
    }

    public static List<StepType> all() {
        return ALL;
    }

    public static StepType of(DrainStep step) {
        return ALL.stream()
                .filter(type -> type.record.isInstance(step))
                .findFirst()
                .orElseThrow();
    }

    public String name() {
        return description.type();
    }

    public StepDescription description() {
        return description;
    }

    /** Every option, {@code optional} included, in the order of the record's components. */
    public List<StepOption> options() {
        return options;
    }

    /**
     * Makes a step from the values of its options, by key. Every required option must have one.
     *
     * @throws InvalidValueException if the step refuses a value
     */
    public DrainStep create(Map<String, ?> values) {
        Class<?>[] types = Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        Object[] arguments = options.stream()
                .map(option -> option.argument(values.get(option.key())))
                .toArray();
        try {
            return (DrainStep) record.getConstructor(types).newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
            throw new IllegalStateException(e);
        }
    }
}
