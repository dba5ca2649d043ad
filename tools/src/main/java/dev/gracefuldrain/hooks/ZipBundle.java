package dev.gracefuldrain.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.zip.UnixStat;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;

/** A bundle that is a zip. A change makes a new zip beside it, which takes its place only when it is whole. */
public final class ZipBundle implements Bundle, AutoCloseable {
    /** With a fixed time, equal bundles stay equal. */
    private static final LocalDateTime WRITTEN_AT = LocalDateTime.of(2000, 1, 1, 0, 0);

    private static final String ROOT_FILES = "(Procfile|appspec\\.yml|\\.platform/.*|\\.ebextensions/.*)";

    private final Path file;
    private final ZipFile zip;
    private final NavigableMap<String, ZipArchiveEntry> entries = new TreeMap<>();

    public ZipBundle(Path file) throws IOException {
        this.file = file;
        zip = ZipFile.builder().setPath(file).get();
        Collections.list(zip.getEntries()).forEach(entry -> entries.put(pathOf(entry), entry));
        entries.remove("");
    }

    @Override
    public Optional<Entry> read(String path) throws IOException {
        ZipArchiveEntry entry = entries.get(path);
        if (entry == null) {
            return Optional.empty();
        }
        if (entry.isDirectory() || entry.isUnixSymlink()) {
            return Optional.of(Entry.NO_FILE);
        }
        try (InputStream content = zip.getInputStream(entry)) {
            return Optional.of(new Entry(new String(content.readAllBytes(), UTF_8), (entry.getUnixMode() & 0100) != 0));
        }
    }

    @Override
    public List<String> list(String folder) {
        return entries.keySet().stream()
                .filter(path -> path.startsWith(folder + "/") && path.lastIndexOf('/') == folder.length())
                .toList();
    }

    @Override
    public void change(Map<String, String> programs, List<String> removed) throws IOException {
        requireNoTopFolder();
        for (String path : programs.keySet()) {
            requireFoldersAbove(path);
        }
        Path target = file.toRealPath();
        Path draft = Files.createTempFile(target.resolveSibling("."), ".graceful-drain", ".zip");
        try {
            try (ZipArchiveOutputStream out = new ZipArchiveOutputStream(draft)) {
                copyHeadAndComment(out);
                for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
                    if (!programs.containsKey(pathOf(entry)) && !removed.contains(pathOf(entry))) {
                        copy(entry, out);
                    }
                }
                for (Map.Entry<String, String> program : programs.entrySet()) {
                    add(program.getKey(), program.getValue(), out);
                }
            }
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            Files.move(draft, target, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    @Override
    public String show(String path) {
        return path + " in " + file;
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    /** Files beside such a folder would not be with the application. */
    private void requireNoTopFolder() throws IOException {
        String top = entries.isEmpty() ? "" : entries.firstKey().replaceFirst("/.*", "");
        if (entries.keySet().stream().allMatch(path -> (path + "/").startsWith(top + "/"))
                && entries.keySet().stream().anyMatch(path -> path.matches("[^/]+/" + ROOT_FILES))) {
            throw new IOException("the application is inside " + top + "/, and not at the root");
        }
    }

    private void requireFoldersAbove(String path) throws IOException {
        for (Map.Entry<String, ZipArchiveEntry> other : entries.entrySet()) {
            if (path.startsWith(other.getKey() + "/") && !other.getValue().isDirectory()) {
                throw new IOException(other.getKey() + " is a link or a file, where a folder is needed");
            }
        }
    }

    /** A jar may begin with a launch script, and git archive puts its commit in the comment. */
    private void copyHeadAndComment(ZipArchiveOutputStream out) throws IOException {
        try (InputStream head = zip.getContentBeforeFirstLocalFileHeader();
                var plain = new java.util.zip.ZipFile(file.toFile())) {
            if (head != null) {
                out.writePreamble(head.readAllBytes());
            }
            out.setComment(requireNonNullElse(plain.getComment(), ""));
        }
    }

    private void copy(ZipArchiveEntry entry, ZipArchiveOutputStream out) throws IOException {
        try (InputStream packed = zip.getRawInputStream(entry)) {
            out.addRawArchiveEntry(entry, packed);
        }
    }

    private static void add(String path, String text, ZipArchiveOutputStream out) throws IOException {
        ZipArchiveEntry entry = new ZipArchiveEntry(path);
        entry.setUnixMode(UnixStat.FILE_FLAG | 0755);
        entry.setTime(WRITTEN_AT.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli());
        out.putArchiveEntry(entry);
        out.write(text.getBytes(UTF_8));
        out.closeArchiveEntry();
    }

    private static String pathOf(ZipArchiveEntry entry) {
        return entry.getName().replaceAll("^\\./|/$", "");
    }
}
