package dev.gracefuldrain.rehearsal.instance;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A program with its arguments. It gets this environment and a PATH, and nothing of the JVM's own. */
public record Command(List<String> arguments, Map<String, String> environment) {
    /** The program that runs this JVM. */
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    public Command {
        arguments = List.copyOf(arguments);
        environment = ImmutableMap.copyOf(environment);
    }

    public static Command of(String... arguments) {
        return new Command(List.of(arguments), Map.of());
    }

    /** Bash source, which finds the arguments in {@code $1} and on. */
    public static Command shell(String source, String... arguments) {
        return of("bash", "-c", source, "bash").withArguments(List.of(arguments));
    }

    /** A small, quick JVM that runs a class from this one's classpath. */
    public static Command java(Class<?> main, String... arguments) {
        String classpath = Splitter.on(File.pathSeparator)
                .omitEmptyStrings()
                .splitToStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator));
        return of(JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx64m", main.getName())
                .withArguments(List.of(arguments))
                .with("CLASSPATH", classpath);
    }

    public Command with(String variable, String value) {
        return with(Map.of(variable, value));
    }

    public Command with(Map<String, String> variables) {
        return new Command(
                arguments,
                ImmutableMap.<String, String>builder()
                        .putAll(environment)
                        .putAll(variables)
                        .buildKeepingLast());
    }

    /** This command with more arguments at its end. */
    public Command withArguments(List<String> more) {
        return new Command(
                ImmutableList.<String>builder().addAll(arguments).addAll(more).build(), environment);
    }

    /** This command as the last arguments of another, such as a supervisor. */
    public Command under(Command wrapper) {
        return wrapper.withArguments(arguments).with(environment);
    }

    /** Runs it on the host. */
    ProcessBuilder processBuilder() {
        ProcessBuilder builder = new ProcessBuilder(arguments);
        builder.environment().clear();
        builder.environment().put("PATH", Program.SEARCH_PATH);
        builder.environment().putAll(environment);
        return builder;
    }

    /**
     * A line of bash that becomes this command. Signals are reset because a JVM's children start with QUIT blocked,
     * and a shell's background jobs with INT and QUIT ignored.
     */
    public String asExecLine() {
        Stream<String> variables = Stream.concat(
                Stream.of("PATH=" + Program.SEARCH_PATH),
                environment.entrySet().stream().map(variable -> variable.getKey() + "=" + variable.getValue()));
        return Stream.concat(variables, arguments.stream())
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" ", "exec env --default-signal --ignore-environment ", "\n"));
    }
}
