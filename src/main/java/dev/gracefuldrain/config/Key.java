package dev.gracefuldrain.config;

/**
 * One config key.
 *
 * @param meaning sentences for the Pulumi package's reference, which editors show
 */
public record Key(String name, Shape shape, boolean required, String meaning) {
    static Key optional(String name, Shape shape, String meaning) {
        return new Key(name, shape, false, meaning);
    }

    static Key required(String name, Shape shape, String meaning) {
        return new Key(name, shape, true, meaning);
    }
}
