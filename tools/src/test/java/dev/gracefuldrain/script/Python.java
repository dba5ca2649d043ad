package dev.gracefuldrain.script;

import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Python that a test's script runs on. The script takes none from PATH, so its text is given another path. */
public final class Python {
    private static final String SEARCH = "(?m)^for python in /usr/.*; do$";

    private Python() {}

    /** Returns Amazon Linux 2023's version, or the one that {@code -Ddrain.python} names. */
    public static String usual() {
        return version(System.getProperty("drain.python", "3.9"));
    }

    public static String version(String version) {
        Path python = Path.of(".tools/python" + version + "/bin/python3").toAbsolutePath();
        return Files.isExecutable(python)
                ? python.toString()
                : Programs.missing("Python " + version + " is not installed; scripts/test installs it");
    }

    public static String runs(String script, String python) {
        return script.replaceFirst(SEARCH, "for python in " + python + "; do");
    }
}
