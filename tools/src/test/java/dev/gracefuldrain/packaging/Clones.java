package dev.gracefuldrain.packaging;

import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Copies of the checkout to build in, since other tests are using its own {@code target}. */
final class Clones {
    /** A developer's own settings could sign commits, run hooks or rewrite line ends. */
    private static final Map<String, String> PLAIN_GIT = Map.of(
            "GIT_CONFIG_GLOBAL", "/dev/null",
            "GIT_CONFIG_SYSTEM", "/dev/null",
            "GIT_AUTHOR_NAME", "test",
            "GIT_AUTHOR_EMAIL", "test@example.com",
            "GIT_COMMITTER_NAME", "test",
            "GIT_COMMITTER_EMAIL", "test@example.com");

    private Clones() {}

    /** A repository with one commit of what git does not ignore, so that uncommitted work is tested too. */
    static String publish(Path folder) throws IOException {
        Path origin = Files.createDirectories(folder.resolve("origin.git"));
        git(origin, "init", "--bare", "--quiet");
        git(Engine.CHECKOUT, "--git-dir=" + origin, "--work-tree=.", "add", "--all");
        git(Engine.CHECKOUT, "--git-dir=" + origin, "--work-tree=.", "commit", "--quiet", "--message=Snapshot");
        return origin.toUri().toString();
    }

    static Path clone(String url, Path folder) {
        git(folder.getParent(), "clone", "--quiet", url, folder.toString());
        return folder;
    }

    private static void git(Path folder, String... arguments) {
        List<String> command = Stream.concat(Stream.of(Programs.require("git").toString()), Stream.of(arguments))
                .toList();
        Run.in(folder, PLAIN_GIT, command).succeeded();
    }
}
