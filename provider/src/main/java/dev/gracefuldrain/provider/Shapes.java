package dev.gracefuldrain.provider;

import dev.gracefuldrain.config.Key;
import dev.gracefuldrain.config.Keys;
import dev.gracefuldrain.config.Shape;
import dev.gracefuldrain.config.Shape.Block;
import dev.gracefuldrain.spec.StepType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the package needs to know of the config's shapes. */
final class Shapes {
    /** The options of all steps in one block, for the languages that have no unions of records. */
    static final Block ANY_STEP = anyStep();

    private Shapes() {}

    /** Whether a preview can do without the value: text that has a placeholder, or a list or a map of such text. */
    static boolean mayBeUnknown(Shape shape) {
        Shape leaf = shape instanceof Shape.ListOf list
                ? list.item()
                : shape instanceof Shape.MapOf map ? map.value() : shape;
        return leaf instanceof Shape.Text text && text.placeholder().isPresent();
    }

    static List<String> stepTypes() {
        return StepType.all().stream().map(StepType::name).toList();
    }

    private static Block anyStep() {
        Map<String, Key> keys = new LinkedHashMap<>();
        Map<String, List<String>> owners = new LinkedHashMap<>();
        for (StepType type : StepType.all()) {
            for (Key key : Keys.step(type).keys()) {
                keys.putIfAbsent(key.name(), key);
                owners.computeIfAbsent(key.name(), name -> new ArrayList<>()).add(type.name());
            }
        }
        return new Block(
                "Step",
                keys.values().stream()
                        .map(key -> key.name().equals("type")
                                ? new Key("type", new Shape.Choice(stepTypes()), true, "The kind of step.")
                                : new Key(
                                        key.name(),
                                        key.shape(),
                                        false,
                                        "An option of " + String.join(", ", owners.getOrDefault(key.name(), List.of()))
                                                + ". See docs/workloads.md."))
                        .toList());
    }
}
