package dev.gracefuldrain.rehearsal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.commons.io.function.Uncheck;

/** The small files through which the host and an instance talk. */
public final class TextFiles {
    private TextFiles() {}

    /** What has been written so far: nothing, if the file is not there yet. */
    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (NoSuchFileException e) {
            return "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a file, with the folders above it. */
    public static Path write(Path file, String text) {
        createFolder(requireNonNull(file.getParent()));
        return Uncheck.get(() -> Files.writeString(file, text));
    }

    public static Path createFolder(Path path) {
        return Uncheck.get(() -> Files.createDirectories(path));
    }

    /** A resource from the owner's package. */
    public static String resource(Class<?> owner, String name) {
        return Uncheck.get(() -> Resources.toString(Resources.getResource(owner, name), UTF_8));
    }

    /** Copies a resource into a folder, where other programs can read it. */
    public static Path unpack(Class<?> owner, String name, Path folder) {
        return write(folder.resolve(name), resource(owner, name));
    }
}
