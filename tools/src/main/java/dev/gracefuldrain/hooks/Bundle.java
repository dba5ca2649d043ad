package dev.gracefuldrain.hooks;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An application's source bundle. Paths start at its root, and have forward slashes. */
public interface Bundle {
    /** What stands at a path. A link or a folder has no text. */
    record Entry(String text, boolean isExecutable) {
        static final Entry NO_FILE = new Entry("", false);
    }

    Optional<Entry> read(String path) throws IOException;

    /** Returns the paths of what stands directly in a folder, in the order of their names. */
    List<String> list(String folder) throws IOException;

    /** Writes these programs, by path, and removes those files. */
    void change(Map<String, String> programs, List<String> removed) throws IOException;

    /** Returns how a message names a path. */
    String show(String path);
}
