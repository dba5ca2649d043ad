package dev.gracefuldrain.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Real programs that a test needs. A missing one skips the test by name on a laptop, and fails it in CI. */
public final class Programs {
    private Programs() {}

    public static Path require(String program) {
        Optional<Path> found = Arrays.stream((System.getenv("PATH") + ":/usr/sbin:/sbin").split(":"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
        return found.orElseGet(() -> missing(program + " is not installed; scripts/test installs it"));
    }

    /** Never returns, so it can stand for any type, as JUnit's own fail does. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public static <T> T missing(String why) {
        return "true".equals(System.getenv("CI")) ? fail(why) : abort(why);
    }
}
