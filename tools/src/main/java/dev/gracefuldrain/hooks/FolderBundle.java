package dev.gracefuldrain.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A bundle that is the user's project. */
record FolderBundle(Path root) implements Bundle {
    @Override
    public Optional<File> read(String path) throws IOException {
        Path file = root.resolve(path);
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return Optional.of(new File("", false)).filter(other -> Files.exists(file, NOFOLLOW_LINKS));
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            return Optional.of(new File(new String(bytes.readNBytes(MOST_BYTES), UTF_8), Files.isExecutable(file)));
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        if (!Files.isDirectory(root.resolve(folder))) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(root.resolve(folder))) {
            return files.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void change(Map<String, String> written, Set<String> removed) throws IOException {
        for (Map.Entry<String, String> each : written.entrySet()) {
            Path file = root.resolve(each.getKey());
            Files.createDirectories(file.toAbsolutePath().resolveSibling(".").normalize());
            Files.writeString(file, each.getValue());
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
        for (String path : removed) {
            Files.delete(root.resolve(path));
        }
    }
}
