package dev.gracefuldrain.rehearsal.instance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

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
        try {
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A resource from the owner's package. */
    public static String resource(Class<?> owner, String name) {
        try {
            return Resources.toString(Resources.getResource(owner, name), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies a resource into a folder, where other programs can read it. */
    public static Path unpack(Class<?> owner, String name, Path folder) {
        return write(folder.resolve(name), resource(owner, name));
    }
}
