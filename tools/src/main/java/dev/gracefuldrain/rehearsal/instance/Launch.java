package dev.gracefuldrain.rehearsal.instance;

import java.nio.file.Path;
import java.util.Optional;

/** The files of one command. Its arguments are written to a script, so that no locale can change them. */
record Launch(Path stem) {
    static Launch write(Path stem, Command command) {
        Launch launch = new Launch(stem);
        TextFiles.write(
                launch.script(),
                "read -r stat </proc/$$/stat; echo \"$stat\" >\"${0%.sh}.stat\"\n" + command.asExecLine());
        return launch;
    }

    Path script() {
        return file(".sh");
    }

    Path stdout() {
        return file(".out");
    }

    Path stderr() {
        return file(".err");
    }

    Optional<Long> pid() {
        String stat = TextFiles.read(file(".stat"));
        return stat.endsWith("\n")
                ? Optional.of(Long.parseLong(stat.substring(0, stat.indexOf(' '))))
                : Optional.empty();
    }

    private Path file(String suffix) {
        return stem.resolveSibling(stem.getFileName() + suffix);
    }
}
