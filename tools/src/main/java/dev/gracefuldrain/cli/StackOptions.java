package dev.gracefuldrain.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Sets;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.NamePattern;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.config.Suggestion;
import dev.gracefuldrain.spec.Text;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command takes, and its two streams. */
final class StackOptions {
    /** Set by the launcher script to the checkout. The jar has no project, but carries the sample stack. */
    private static final String PROJECT_FOLDER = "graceful-drain.project";

    private static final String DEFAULT_STACK = "dev";
    private static final Pattern STACK_FILE = Pattern.compile("Pulumi\\.(.+)\\.ya?ml");

    @Option(
            names = "--stack",
            paramLabel = "NAME",
            description = "The stack, whose file is Pulumi.NAME.yaml in this folder or the project's. Default: dev.")
    private @Nullable String stack;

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

    /** The stack's own name, without its organization. AWS's names derive from it. */
    String stackName() {
        return stackName(stack, config);
    }

    static String stackName(@Nullable String stack, @Nullable Path config) {
        if (stack != null) {
            return stack.substring(stack.lastIndexOf('/') + 1);
        }
        Matcher named = STACK_FILE.matcher(config == null ? "" : String.valueOf(config.getFileName()));
        return named.matches() ? named.group(1) : DEFAULT_STACK;
    }

    /** The stack file. */
    RawConfig read() {
        RawConfig raw = StackFile.read(file());
        raw.sizeWarning().ifPresent(this::warn);
        return raw;
    }

    /** The stack as {@code --stack} gives it. */
    Optional<String> givenStack() {
        return Optional.ofNullable(stack);
    }

    /** The Pulumi projects that the stack is likely to be in. */
    List<String> projects() {
        return List.of(RawConfig.PROJECT);
    }

    /** The config that says how to reach the account, for a command that needs no stack file. */
    RawConfig readProviderKeys() {
        return config == null ? new RawConfig(Map.of(), Set.of()) : StackFile.read(config);
    }

    /** The stack file, or the sample for a command that touches no account and was given none. */
    RawConfig readOrSample() {
        if (stack == null && config == null && !Files.exists(file())) {
            warn("there is no Pulumi.dev.yaml here, so this is the sample stack");
            return StackFile.sample();
        }
        return read();
    }

    /** Whether {@code --env} was given. */
    boolean narrowed() {
        return !keys.isEmpty();
    }

    /** Those that {@code --env} names, or else all. */
    List<Environment> select(List<Environment> all) {
        return select(all, environment -> List.of(environment.key()));
    }

    /** The same, for things that answer to several names. The first of them is the one to suggest. */
    <T> List<T> select(List<T> all, Function<T, List<String>> namesOf) {
        Set<T> chosen = Sets.newIdentityHashSet();
        List<String> unknown = new ArrayList<>();
        for (String key : keys) {
            Predicate<String> pattern = NamePattern.of(key);
            List<T> matched = all.stream()
                    .filter(each -> namesOf.apply(each).stream().anyMatch(pattern))
                    .toList();
            chosen.addAll(matched);
            if (matched.isEmpty()) {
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

    void printJson(Object value) {
        try {
            out().println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(value));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path file() {
        if (config != null) {
            return config;
        }
        Path here = Path.of("Pulumi." + stackName() + ".yaml");
        return Files.exists(here)
                ? here
                : Path.of(System.getProperty(PROJECT_FOLDER, "")).resolve(here);
    }
}
