package dev.gracefuldrain.hooks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An application's source bundle. A path is from its root, with slashes. */
public interface Bundle {
    /** A file that is longer than this is no hook, and only its start is read. */
    int MOST_BYTES = 1 << 20;

    /** The text is empty for a link or a folder. */
    record File(String text, boolean isProgram) {}

    static Bundle inFolder(Path root) {
        return new FolderBundle(root);
    }

    static Bundle inZip(Path zip) {
        return new ZipBundle(zip);
    }

    Optional<File> read(String path) throws IOException;

    /** Returns the paths of the files under a folder, in order. */
    List<String> list(String folder) throws IOException;

    /** Writes these texts as programs, and removes those files. */
    void change(Map<String, String> written, Set<String> removed) throws IOException;
}
