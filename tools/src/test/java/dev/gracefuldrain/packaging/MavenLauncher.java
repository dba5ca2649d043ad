package dev.gracefuldrain.packaging;

import com.google.common.collect.Streams;
import dev.gracefuldrain.engine.Launcher;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The two Maven commands of Pulumi's Java language host, word for word. */
final class MavenLauncher implements Launcher {
    /** The local repository of the build that runs the tests. */
    static final Path REPOSITORY = Path.of(System.getProperty("local.repository"));

    private static final List<String> RUN = List.of("--no-transfer-progress", "compile", "exec:java");
    private static final List<String> PLUGINS = List.of(
            "-Dorg.slf4j.simpleLogger.logFile=System.err",
            "--no-transfer-progress",
            "compile",
            "exec:java",
            "-DmainClass=com.pulumi.bootstrap.internal.Main",
            "-DmainArgs=packages");

    private final Path repository;
    private final List<Map<String, String>> discovered = new ArrayList<>();

    MavenLauncher(Path repository) {
        this.repository = repository;
    }

    /** Links to all else in the developer's own repository, into which nothing of ours is ever installed. */
    static Path repositoryWithoutUs(Path folder) throws IOException {
        Files.createDirectories(folder);
        try (Stream<Path> groups = Files.list(REPOSITORY)) {
            for (Path group : groups.filter(each -> !each.endsWith("dev")).toList()) {
                Files.createSymbolicLink(folder.resolve(group.getFileName()), group);
            }
        }
        return folder;
    }

    /** In place of the developer's own options, which could hide that {@code .mvn/jvm.config} lacks one. */
    static Map<String, String> using(Path repository) {
        return Map.of("MAVEN_OPTS", "-Dmaven.repo.local=" + repository + " -XX:TieredStopAtLevel=1");
    }

    /** The real host passes over an answer that it cannot read, and the provider's version is then not pinned. */
    @Override
    public Map<String, String> plugins(Path project) {
        Map<String, String> versions = Streams.stream(
                        maven(project, Map.of(), PLUGINS).succeeded().json())
                .filter(plugin -> plugin.path("resource").asBoolean())
                .collect(Collectors.toMap(
                        plugin -> plugin.path("name").asText(),
                        plugin -> plugin.path("version").asText()));
        discovered.add(versions);
        return versions;
    }

    @Override
    public Run run(Path project, Map<String, String> variables) {
        return maven(project, variables, RUN);
    }

    /** Each answer that {@link #plugins} has given. */
    List<Map<String, String>> discovered() {
        return List.copyOf(discovered);
    }

    /** Under a umask and a time zone that hardly any other build has, which must not show in what it makes. */
    Run maven(Path project, Map<String, String> variables, List<String> arguments) {
        Map<String, String> all = new HashMap<>(variables);
        all.putAll(using(repository));
        all.put("TZ", "Pacific/Chatham");
        List<String> command = new ArrayList<>(List.of(
                "sh",
                "-c",
                "umask 067 && exec \"$@\"",
                "sh",
                Programs.require("mvn").toString()));
        command.addAll(arguments);
        return Run.in(project, all, command);
    }
}
