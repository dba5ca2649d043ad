package dev.gracefuldrain.rehearsal.instance;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A program of the host's, which instances see too. */
public record Program(String name, String debianPackage) {
    public static final Program SYSTEMD = new Program("systemctl", "systemd");

    /** Servers live in sbin, which an ordinary user's PATH leaves out. */
    static final String SEARCH_PATH =
            System.getenv().getOrDefault("PATH", "/usr/local/bin") + ":/usr/sbin:/usr/bin:/sbin:/bin";

    public Optional<Path> find() {
        return Splitter.on(':')
                .omitEmptyStrings()
                .splitToStream(SEARCH_PATH)
                .map(folder -> Path.of(folder, name).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Its path, or a {@link MissingProgramException}. */
    public String require() {
        return find().orElseThrow(() -> new MissingProgramException(this)).toString();
    }
}
