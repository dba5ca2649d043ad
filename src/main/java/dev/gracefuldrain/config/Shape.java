package dev.gracefuldrain.config;

import java.util.List;
import java.util.Optional;

/** What a config key takes. */
public sealed interface Shape {
    Shape TEXT = new Text(Optional.empty());
    Shape WHOLE_NUMBER = new Scalar(Scalar.Kind.WHOLE_NUMBER);
    Shape NUMBER = new Scalar(Scalar.Kind.NUMBER);
    Shape FLAG = new Scalar(Scalar.Kind.FLAG);

    /** A name, a tag's value or a shell line that another resource of the program may supply. */
    Shape OUTPUT = output("not-known-yet-#");

    /** Text that another resource of the program may supply, and that has a format. */
    static Shape output(String placeholder) {
        return new Text(Optional.of(placeholder));
    }

    /**
     * Any text.
     *
     * @param placeholder a valid value for a preview that does not know the real one, with {@code #} where a number
     *     makes it unique. Without one, the text decides which resources exist, so a preview must know it
     */
    record Text(Optional<String> placeholder) implements Shape {}

    /** A number, or true or false. */
    record Scalar(Kind kind) implements Shape {
        public enum Kind {
            WHOLE_NUMBER,
            NUMBER,
            FLAG
        }
    }

    /** One of these words. */
    record Choice(List<String> words) implements Shape {}

    /** A list. The reader takes a lone value as a list of one. */
    record ListOf(Shape item) implements Shape {}

    /** A map whose keys the user chooses. */
    record MapOf(Shape value) implements Shape {}

    /** A map with these keys. The name is its type's in the Pulumi package. */
    record Block(String name, List<Key> keys) implements Shape {
        public List<String> names() {
            return keys.stream().map(Key::name).toList();
        }

        public Optional<Key> key(String wanted) {
            return keys.stream().filter(key -> key.name().equals(wanted)).findFirst();
        }
    }

    /** A step: its type alone, or a map of its type and its options. {@link Keys#step} has those of each type. */
    record Step() implements Shape {}
}
