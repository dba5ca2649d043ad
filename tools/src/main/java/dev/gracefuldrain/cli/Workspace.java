package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.ConfigFiles;
import dev.gracefuldrain.config.ProjectFile;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a command runs, and so which project, stack and files Pulumi would take there.
 *
 * @param checkout the launcher script's project, which serves a stack that is named when the folder is in no project of ours
 */
record Workspace(Path folder, Optional<Path> checkout, Map<String, String> variables) {
    /** The launcher script sets this. The jar has no project, but carries the sample stack. */
    private static final String CHECKOUT = "graceful-drain.project";

    static final Pattern STACK_FILE = Pattern.compile("Pulumi\\.(.+)\\.ya?ml");

    static Workspace current() {
        return new Workspace(
                Path.of(""), Optional.ofNullable(System.getProperty(CHECKOUT)).map(Path::of), System.getenv());
    }

    /** The project that the folder is in, whatever its program. */
    Optional<ProjectFile> localProject() {
        return ProjectFile.nearest(folder);
    }

    /** The stack that {@code pulumi} would work on with no {@code --stack}. */
    Optional<String> selectedStack() {
        return variable("PULUMI_STACK")
                .or(() -> localProject().filter(ProjectFile::isOurs).flatMap(this::selectedIn));
    }

    /** The stacks that have a file in this folder, or in the project of ours that it is in. */
    List<String> ownStacks() {
        return stacksIn(localProject().filter(ProjectFile::isOurs));
    }

    /** The same, with the checkout's if the folder is in no project of ours. */
    List<String> knownStacks() {
        return stacksIn(ourProject());
    }

    private List<String> stacksIn(Optional<ProjectFile> project) {
        return Stream.concat(
                        Stream.of(folder.toAbsolutePath()),
                        project.map(found -> found.stackFile("any").getParent()).stream())
                .flatMap(each -> Stream.ofNullable(each.toFile().list()).flatMap(Stream::of))
                .map(STACK_FILE::matcher)
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns the first place that has the stack's file, or else the place where Pulumi would write it. */
    Path stackFile(String stack) {
        Path here = folder.resolve("Pulumi." + stack + ".yaml");
        return Files.exists(here)
                ? here
                : ourProject().map(project -> project.stackFile(stack)).orElse(here);
    }

    /** Returns the config in a stack's file, over that of the project which the file belongs to. */
    ConfigFiles read(Path file, String stack) {
        Path absolute = file.toAbsolutePath().normalize();
        ConfigFiles project = ProjectFile.nearest(absolute.resolveSibling("."))
                .filter(near -> near.isOurs() || near.stackFile(stack).equals(absolute))
                .or(this::ourProject)
                .map(ProjectFile::config)
                .orElse(ConfigFiles.NONE);
        return StackFile.load(file).over(project);
    }

    /** A stack needs no file of its own if it is selected, and so exists, and its project says what to drain. */
    Optional<ConfigFiles> projectAlone(String stack) {
        return ourProject()
                .map(ProjectFile::config)
                .filter(config -> config.lenient().get(RawConfig.ENVIRONMENTS).isPresent()
                        || config.lenient().get(RawConfig.PROJECT + ":discover").isPresent())
                .filter(config -> selectedStack().map(Workspace::lastPart).equals(Optional.of(stack)));
    }

    /** Returns a stack's own name, without its organization and project. */
    static String lastPart(String stack) {
        return stack.substring(stack.lastIndexOf('/') + 1);
    }

    private Optional<ProjectFile> ourProject() {
        return localProject().filter(ProjectFile::isOurs).or(() -> checkout.flatMap(ProjectFile::nearest));
    }

    /** Pulumi keeps the selection in a file that is named for the project's path, as the shell spells it. */
    private Optional<String> selectedIn(ProjectFile project) {
        Path home = variable("PULUMI_HOME")
                .map(Path::of)
                .orElseGet(() -> Path.of(variable("HOME").orElse(System.getProperty("user.home")), ".pulumi"));
        Stream<Path> asTyped =
                variable("PWD").map(Path::of).filter(Path::isAbsolute).flatMap(ProjectFile::nearest).stream()
                        .map(ProjectFile::file)
                        .filter(file -> sameFile(file, project.file()));
        return Stream.concat(asTyped, Stream.of(project.file()))
                .map(file -> home.resolve("workspaces/" + project.name() + "-" + sha1(file) + "-workspace.json"))
                .filter(Files::isRegularFile)
                .findFirst()
                .flatMap(file -> selection(file, project));
    }

    /** Newer versions of Pulumi keep one selection for each backend. */
    private Optional<String> selection(Path file, ProjectFile project) {
        JsonNode settings;
        try {
            settings = new ObjectMapper().readTree(file.toFile());
        } catch (IOException e) {
            throw new ConfigException(file + " cannot be read, so the selected stack is not known: pass --stack");
        }
        JsonNode byBackend = settings.path("stacks");
        List<String> selected = variable("PULUMI_BACKEND_URL")
                .or(project::backendUrl)
                .map(backend -> Stream.of(byBackend.path(backend)))
                .orElseGet(() -> Streams.stream(byBackend))
                .map(name -> lastPart(name.asText()))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (selected.size() > 1) {
            throw new ConfigException("Pulumi has a different stack selected on each backend ("
                    + String.join(", ", selected) + "): pass --stack");
        }
        return selected.stream()
                .findFirst()
                .or(() -> Optional.of(settings.path("stack").asText()).filter(name -> !name.isEmpty()));
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
    }

    private static boolean sameFile(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException e) {
            return false;
        }
    }

    @SuppressWarnings("deprecation") // Pulumi names the file with SHA-1, and no security rests on it.
    private static String sha1(Path file) {
        return Hashing.sha1().hashString(file.toString(), UTF_8).toString();
    }
}
