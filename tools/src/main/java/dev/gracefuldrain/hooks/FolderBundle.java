package dev.gracefuldrain.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A bundle that is still a folder, such as the application's checkout. */
public record FolderBundle(Path root) implements Bundle {
    @Override
    public Optional<Entry> read(String path) throws IOException {
        Path file = root.resolve(path);
        if (Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return Optional.of(new Entry(new String(Files.readAllBytes(file), UTF_8), Files.isExecutable(file)));
        }
        return Files.exists(file, NOFOLLOW_LINKS) ? Optional.of(Entry.NO_FILE) : Optional.empty();
    }

    @Override
    public List<String> list(String folder) throws IOException {
        if (!Files.isDirectory(root.resolve(folder))) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(root.resolve(folder))) {
            return files.map(file -> folder + "/" + file.getFileName()).sorted().toList();
        }
    }

    @Override
    public void change(Map<String, String> programs, List<String> removed) throws IOException {
        for (String path : programs.keySet()) {
            requireWritable(root.resolve(path).toAbsolutePath(), false);
        }
        for (String path : removed) {
            requireWritable(folderOf(path), true);
        }
        for (Map.Entry<String, String> program : programs.entrySet()) {
            if (!Files.isDirectory(folderOf(program.getKey()))) {
                Files.createDirectories(folderOf(program.getKey()));
            }
            Path file = Files.writeString(root.resolve(program.getKey()), program.getValue());
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        for (String path : removed) {
            // One folder of hooks may be a link to the other.
            Files.deleteIfExists(root.resolve(path));
        }
    }

    @Override
    public String show(String path) {
        return root.resolve(path).toString();
    }

    private Path folderOf(String path) {
        return requireNonNull(root.resolve(path).toAbsolutePath().getParent());
    }

    private static void requireWritable(Path path, boolean isFolder) throws AccessDeniedException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            requireWritable(requireNonNull(path.getParent()), true);
        } else if (!Files.isWritable(path) || Files.isDirectory(path) != isFolder) {
            throw new AccessDeniedException(path.toString());
        }
    }
}
