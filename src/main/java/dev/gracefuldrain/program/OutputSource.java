package dev.gracefuldrain.program;

import com.pulumi.core.Output;
import java.util.Optional;

/** Knows which texts of a config came from other resources. Their outputs carry the dependencies that text cannot. */
@FunctionalInterface
public interface OutputSource {
    /** For a stack file, where none did. */
    OutputSource NONE = (key, text) -> Optional.empty();

    /** Returns the output that gave this text to a key of this name. */
    Optional<Output<String>> find(String key, String text);

    default Output<String> findOrPlain(String key, String text) {
        return find(key, text).orElseGet(() -> Output.of(text));
    }
}
