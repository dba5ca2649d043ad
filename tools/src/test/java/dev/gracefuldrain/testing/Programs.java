package dev.gracefuldrain.testing;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Real programs that a test needs. A missing one skips the test by name on a laptop, and fails it in CI. */
public final class Programs {
    private Programs() {}

    /** A program by its name, or any file by its path. The last part of a path may be a glob, for a version. */
    public static Path require(String program) {
        Optional<Path> found = program.startsWith("/") ? firstMatch(Path.of(program)) : onPath(program);
        return found.orElseGet(() -> missing(program + " is not installed; scripts/test installs it"));
    }

    private static Optional<Path> onPath(String program) {
        return Arrays.stream((System.getenv("PATH") + ":/usr/sbin:/sbin").split(":"))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    private static Optional<Path> firstMatch(Path glob) {
        try (DirectoryStream<Path> matches =
                Files.newDirectoryStream(glob.getParent(), glob.getFileName().toString())) {
            return Streams.stream(matches).findFirst();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Never returns, so it can stand for any type, as JUnit's own fail does. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public static <T> T missing(String why) {
        return "true".equals(System.getenv("CI")) ? fail(why) : abort(why);
    }
}
