package dev.gracefuldrain.cli;

import com.google.common.collect.Sets;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.ConfigFiles;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.NamePattern;
import dev.gracefuldrain.config.ProjectFile;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.config.Suggestion;
import dev.gracefuldrain.operations.deployed.StackNames;
import dev.gracefuldrain.spec.Text;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command takes, and its two streams. */
final class StackOptions {
    private static final String DEFAULT_STACK = "dev";

    /** Tests replace it. */
    Workspace workspace = Workspace.current();

    @Option(
            names = {"-s", "--stack"},
            paramLabel = "NAME",
            description = "The stack, whose file is Pulumi.NAME.yaml in this folder or the project's. Default: the"
                    + " one that is selected in Pulumi, or else this folder's dev or only stack. doctor, status and report take"
                    + " several.")
    private List<String> stacks = new ArrayList<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A stack file anywhere. Its name gives the stack's, unless --stack does.")
    private @Nullable Path config;

    @Option(
            names = "--env",
            paramLabel = "KEY",
            description = "Only this environment, or those that match: * stands for any text. May be repeated.")
    private List<String> keys = new ArrayList<>();

    @Option(names = "--json", description = "Put one JSON value, and nothing else, on stdout.")
    private boolean json;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    /** Whether it stands for one of several stacks, so that {@code --env} may name another's environment. */
    private boolean isOneOfSeveral;

    /** Returns these options once for each stack that {@code --stack} names, or else once. */
    List<StackOptions> forEachStack() {
        List<String> named = stacks.stream().distinct().toList();
        return named.size() < 2 ? List.of(this) : named.stream().map(this::only).toList();
    }

    private StackOptions only(String stack) {
        StackOptions one = new StackOptions();
        one.workspace = workspace;
        one.stacks = List.of(stack);
        one.config = config;
        one.keys = keys;
        one.json = json;
        one.command = command;
        one.isOneOfSeveral = true;
        return one;
    }

    /** The stack's own name, without its organization. AWS's names derive from it. */
    String stackName() {
        return stackName(chosenStack().or(this::ownStack).orElse(null), config);
    }

    static String stackName(@Nullable String stack, @Nullable Path config) {
        if (stack != null) {
            return Workspace.lastPart(stack);
        }
        Matcher named = Workspace.STACK_FILE.matcher(config == null ? "" : String.valueOf(config.getFileName()));
        return named.matches() ? named.group(1) : DEFAULT_STACK;
    }

    /** The stack's config, over its project's. */
    RawConfig read() {
        return readFiles().strict();
    }

    /** The same, with the mistakes in its entries kept apart. */
    ConfigFiles readFiles() {
        if (namesNoStack()) {
            List<String> here = workspace.ownStacks();
            throw new ConfigException(
                    here.isEmpty()
                            ? "there is no stack in this folder: name one with --stack or a file with --config, or write one with `init --project DIR`"
                            : "this folder has several stacks (" + String.join(", ", here)
                                    + "): name one with --stack");
        }
        if (config != null && isOneOfSeveral) {
            throw new ConfigException("--config names one file, so it cannot serve several stacks: leave it out");
        }
        Path file = file();
        if (config == null && Files.exists(file) && !workspace.ownStacks().contains(stackName())) {
            err().println("Stack " + Text.show(stackName()) + " is not in this folder, so it is read from " + file
                    + ".");
        }
        if (config == null && !Files.exists(file)) {
            Optional<ConfigFiles> project = workspace.projectAlone(stackName());
            if (project.isPresent()) {
                return project.get();
            }
        }
        ConfigFiles files = load(file);
        files.lenient().sizeWarning().ifPresent(this::warn);
        return files;
    }

    /** The stack as {@code --stack} gives it. The id that an alert gives is replaced by its stack's name, if a file shows that. */
    Optional<String> givenStack() {
        if (stacks.stream().distinct().count() > 1) {
            throw new ConfigException(
                    "--stack: " + command.name() + " takes one stack, and was given " + String.join(", ", stacks));
        }
        return stacks.stream()
                .findFirst()
                .map(given -> StackNames.idIn(given)
                        .flatMap(id -> workspace.knownStacks().stream()
                                .filter(name -> name.equals(given)
                                        || Layout.stackPrefix(RawConfig.PROJECT, name)
                                                .equals(id))
                                .findFirst())
                        .orElse(given));
    }

    /** Whether {@code --stack} is an id that no file here has, so that only AWS can know the stack. */
    boolean namesStackById() {
        return givenStack()
                .filter(name -> !workspace.knownStacks().contains(name))
                .flatMap(StackNames::idIn)
                .isPresent();
    }

    /** Whether a stack is named or selected, or the folder has one that is not the sample. */
    boolean hasStack() {
        return config != null
                || chosenStack().isPresent()
                || (!namesNoStack() && !StackFile.load(file()).lenient().equals(StackFile.sample()));
    }

    /** The Pulumi projects that the stack is likely to be in. */
    List<String> projects() {
        return Stream.concat(Stream.of(RawConfig.PROJECT), workspace.localProject().map(ProjectFile::name).stream())
                .toList();
    }

    /** The config that says how to reach the account, for a command that needs no stack file. */
    RawConfig readProviderKeys() {
        if (config != null) {
            return load(config).lenient();
        }
        Optional<ProjectFile> project = workspace.localProject();
        if (givenStack().isEmpty()) {
            project.ifPresent(found -> warn("with no --stack, the config of " + found.file() + " and its stacks is"
                    + " not read: the account and region come from the options and your AWS settings"));
            return ConfigFiles.NONE.lenient();
        }
        String name = Workspace.lastPart(givenStack().get());
        return Stream.concat(
                        project.map(found -> found.stackFile(name)).stream(),
                        Stream.of(workspace.folder().resolve("Pulumi." + name + ".yaml")))
                .filter(Files::exists)
                .findFirst()
                .map(this::load)
                .or(() -> project.map(ProjectFile::config))
                .orElse(ConfigFiles.NONE)
                .lenient();
    }

    /** The stack's config, for a command that does not print the stack's name. */
    RawConfig readAndName() {
        if (stacks.isEmpty() && chosenStack().isPresent()) {
            err().println("Stack " + Text.show(stackName()) + ", as selected in Pulumi.");
        }
        return read();
    }

    /** The same, or the sample where the folder has no stack and none is named. */
    RawConfig readOrSample() {
        if (namesNoStack() && workspace.ownStacks().isEmpty()) {
            warn("there is no stack in this folder, so this is the sample stack");
            return StackFile.sample();
        }
        return readAndName();
    }

    /** Whether {@code --env} leaves this key in. */
    boolean takes(String key) {
        return keys.isEmpty()
                || keys.stream().anyMatch(pattern -> NamePattern.of(pattern).test(key));
    }

    /** Whether {@code --env} was given. */
    boolean narrowed() {
        return !keys.isEmpty();
    }

    /** Those that {@code --env} names, or else all. */
    List<Environment> select(List<Environment> all) {
        return select(all, environment -> List.of(environment.key()), Set.of());
    }

    /**
     * The same, for things that answer to several names. The first of them is the one to suggest.
     *
     * @param setAside keys that {@code --env} may name, though they are not among these
     */
    <T> List<T> select(List<T> all, Function<T, List<String>> namesOf, Set<String> setAside) {
        Set<T> chosen = Sets.newIdentityHashSet();
        List<String> unknown = new ArrayList<>();
        for (String key : keys) {
            Predicate<String> pattern = NamePattern.of(key);
            List<T> matched = all.stream()
                    .filter(each -> namesOf.apply(each).stream().anyMatch(pattern))
                    .toList();
            chosen.addAll(matched);
            if (matched.isEmpty() && !isOneOfSeveral && setAside.stream().noneMatch(pattern)) {
                List<String> known =
                        all.stream().map(each -> namesOf.apply(each).get(0)).toList();
                unknown.add("--env: " + Text.show(key) + (key.contains("*") ? " matches nothing" : " is not")
                        + " in this stack: " + Suggestion.forWord(key, known));
            }
        }
        if (!unknown.isEmpty()) {
            throw new ConfigException(unknown);
        }
        return all.stream()
                .filter(each -> keys.isEmpty() || chosen.contains(each))
                .toList();
    }

    boolean json() {
        return json;
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    void warn(String message) {
        err().println("warning: " + message);
    }

    void warnOfEncryptedValues(RawConfig raw) {
        if (raw.secretKeys().stream().anyMatch(key -> key.startsWith(RawConfig.PROJECT))) {
            warn("only pulumi can decrypt secure values, so placeholders stand for them");
        }
    }

    void printJson(Object value) {
        out().println(ReportJson.of(value).toPrettyString());
    }

    /** A file that is named says which stack it is, so the selection plays no part then. */
    private Optional<String> chosenStack() {
        givenStack()
                .filter(stack -> !stack.matches("([^/\\p{Cc}]+/){0,2}[^/\\p{Cc}]+"))
                .ifPresent(stack -> {
                    throw new ConfigException("--stack: " + Text.show(stack)
                            + " is not a stack's name: write it like prod or acme/prod, or pass a file with --config");
                });
        return givenStack().or(() -> config == null ? workspace.selectedStack() : Optional.empty());
    }

    /** The folder's own stack, for when none is named or selected. */
    private Optional<String> ownStack() {
        List<String> here = config == null ? workspace.ownStacks() : List.of();
        return here.stream()
                .filter(name -> here.size() == 1 || name.equals(DEFAULT_STACK))
                .findFirst();
    }

    private boolean namesNoStack() {
        return config == null && chosenStack().or(this::ownStack).isEmpty();
    }

    private Path file() {
        return config != null ? config : workspace.stackFile(stackName());
    }

    private ConfigFiles load(Path file) {
        ConfigFiles files = workspace.read(file, stackName());
        if (!files.escEnvironments().isEmpty()) {
            warn(file + " imports the ESC environment "
                    + files.escEnvironments().stream().map(Text::show).collect(Collectors.joining(", "))
                    + ", which is not read here. Any region, role or defaults in it are missing. For its credentials,"
                    + " run this under `pulumi env run NAME -- ...`; to need no config, pass --from-aws");
        }
        return files;
    }
}
