package dev.gracefuldrain.engine;

import java.nio.file.Path;
import java.util.Map;

/** How the language host starts the program. */
@FunctionalInterface
public interface Launcher {
    Run run(Path project, Map<String, String> variables);

    /** The versions of the provider plugins that the program needs, by name. The engine finds any other by itself. */
    default Map<String, String> plugins(Path project) {
        return Map.of();
    }
}
