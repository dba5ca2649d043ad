package dev.gracefuldrain.cli;

import dev.gracefuldrain.config.ConfigException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that a command writes at its end. */
final class OutputFile {
    private OutputFile() {}

    /** This is checked first, so that a mistyped path does not waste a long run. */
    static void checkWritable(String flag, Path given) {
        Path file = given.toAbsolutePath();
        Path target = Files.exists(file) ? file : file.resolveSibling(".");
        if (Files.isDirectory(file) || !Files.isWritable(target)) {
            throw new ConfigException(
                    flag + ": cannot write " + file + ": name a file in a folder that you may write to");
        }
    }
}
