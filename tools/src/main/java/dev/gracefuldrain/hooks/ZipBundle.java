package dev.gracefuldrain.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** A bundle that is ready to upload. It is replaced in one step, and its other entries are copied as they are. */
record ZipBundle(Path path) implements Bundle {
    /** With a fixed time, the same bundle gives the same bytes. */
    private static final LocalDateTime WRITTEN = LocalDateTime.of(2000, 1, 1, 0, 0);

    private static final int OWNER_MAY_RUN = 0100;

    @Override
    public Optional<File> read(String name) throws IOException {
        try (ZipFile zip = open()) {
            for (ZipArchiveEntry entry : entries(zip)) {
                if (pathOf(entry).equals(name)) {
                    try (InputStream bytes = zip.getInputStream(entry)) {
                        String text = new String(bytes.readNBytes(MOST_BYTES), UTF_8);
                        return Optional.of(new File(text, (entry.getUnixMode() & OWNER_MAY_RUN) != 0));
                    }
                }
            }
            return Optional.empty();
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        try (ZipFile zip = open()) {
            return entries(zip).stream()
                    .filter(entry -> !entry.isDirectory())
                    .map(ZipBundle::pathOf)
                    .filter(name -> name.startsWith(folder + "/"))
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void change(Map<String, String> written, Set<String> removed) throws IOException {
        Path target = path.toRealPath();
        Path next = Files.createTempFile(target.resolveSibling("."), ".graceful-drain", ".zip");
        try {
            try (ZipFile zip = open();
                    ZipArchiveOutputStream out = new ZipArchiveOutputStream(next)) {
                zip.copyRawEntries(
                        out, entry -> !written.containsKey(pathOf(entry)) && !removed.contains(pathOf(entry)));
                for (Map.Entry<String, String> each : written.entrySet()) {
                    ZipArchiveEntry entry = new ZipArchiveEntry(each.getKey());
                    entry.setUnixMode(UnixStat.FILE_FLAG | UnixStat.DEFAULT_DIR_PERM);
                    entry.setTimeLocal(WRITTEN);
                    out.putArchiveEntry(entry);
                    out.write(each.getValue().getBytes(UTF_8));
                    out.closeArchiveEntry();
                }
            }
            Files.setPosixFilePermissions(next, Files.getPosixFilePermissions(target));
            Files.move(next, target, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(next);
        }
    }

    private ZipFile open() throws IOException {
        return ZipFile.builder().setPath(path).get();
    }

    private static List<ZipArchiveEntry> entries(ZipFile zip) {
        return Collections.list(zip.getEntries());
    }

    private static String pathOf(ZipArchiveEntry entry) {
        return entry.getName().replaceFirst("^\\./", "");
    }
}
