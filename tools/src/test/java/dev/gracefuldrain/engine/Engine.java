package dev.gracefuldrain.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.gracefuldrain.testing.Programs;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * The real Pulumi CLI, with one stack on a file backend. Its two plugins are scripts that point it to stand-ins in this
 * JVM. It writes only to the scratch folder, where the stack's file is too.
 */
public final class Engine implements AutoCloseable {
    /** The project that is being tested. */
    public static final Path CHECKOUT = Path.of("").toAbsolutePath();

    public static final String STACK = "engine-test";

    /** The engine greets a plugin with a call that has no name, and this server logs each with two stack traces. */
    private static final Logger SERVER_LOG = Logger.getLogger("io.grpc.netty.shaded.io.grpc.netty.NettyServerHandler");

    static {
        SERVER_LOG.setLevel(Level.SEVERE);
    }

    private final Path cli = Programs.require("pulumi");
    private final Path scratch;
    private final Path project;
    private final Server plugins;
    private final String salt;

    public Engine(Path scratch, Path project, Launcher launcher, Cloud cloud) throws IOException {
        this.scratch = scratch;
        this.project = project;
        plugins = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(new LanguageHost(launcher, scratch.resolve("engine-address")))
                .addService(new AwsProvider(cloud))
                .build()
                .start();
        installPlugin("bin/pulumi-language-java", "printf %s \"${*: -1}\" >\"$(dirname \"$0\")/../engine-address\"");
        installPlugin("home/plugins/resource-aws-v" + AwsProvider.VERSION + "/pulumi-resource-aws", "");
        Files.createDirectories(scratch.resolve("state"));
        // This command cannot be told where to put the stack's file, so it gets a copy of the project.
        if (!project.equals(scratch)) {
            Files.copy(project.resolve("Pulumi.yaml"), scratch.resolve("Pulumi.yaml"));
        }
        pulumi(scratch, List.of("stack", "init", STACK)).succeeded();
        salt = Files.readString(stackFile());
    }

    /** Makes this the stack's file, keeping what its secrets are encrypted with. */
    public void configure(String yaml) {
        try {
            Files.writeString(stackFile(), yaml + salt);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Run preview() {
        return onStack("preview", "--diff");
    }

    /** Previews first, as for a user, unless a flag says not to. */
    @CanIgnoreReturnValue
    public Run up(String... flags) {
        return onStack(concat(List.of("up", "--yes", "--diff"), flags)).succeeded();
    }

    @CanIgnoreReturnValue
    public Run destroy() {
        return onStack("destroy", "--yes").succeeded();
    }

    public JsonNode outputs() {
        return state("output", "--json", "--show-secrets").json();
    }

    @Override
    public void close() {
        plugins.shutdownNow();
    }

    Path stackFile() {
        return scratch.resolve("Pulumi." + STACK + ".yaml");
    }

    /** Any command that reads the stack's file. */
    Run onStack(String... arguments) {
        return pulumi(
                project,
                List.of(concat(
                        List.of(arguments),
                        "--stack",
                        STACK,
                        "--config-file",
                        stackFile().toString())));
    }

    /** A {@code pulumi stack} command. */
    public Run state(String... arguments) {
        return pulumi(scratch, List.of(concat(List.of("stack", "--stack", STACK), arguments)))
                .succeeded();
    }

    private Run pulumi(Path folder, List<String> arguments) {
        return Run.in(
                folder,
                Map.of(
                        "PATH", scratch.resolve("bin") + File.pathSeparator + System.getenv("PATH"),
                        "PULUMI_HOME", scratch.resolve("home").toString(),
                        "PULUMI_BACKEND_URL", "file://" + scratch.resolve("state"),
                        "PULUMI_CONFIG_PASSPHRASE", "engine-test",
                        "PULUMI_SKIP_UPDATE_CHECK", "true",
                        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true",
                        // Otherwise the whole state is written again after every resource.
                        "PULUMI_EXPERIMENTAL", "true",
                        "PULUMI_SKIP_CHECKPOINTS", "true"),
                Stream.concat(Stream.of(cli.toString(), "--non-interactive", "--color=never"), arguments.stream())
                        .toList());
    }

    /** A plugin prints its port, and lasts until the engine closes its input. */
    private void installPlugin(String place, String firstLine) throws IOException {
        Path script = scratch.resolve(place);
        Files.createDirectories(script.getParent());
        Files.write(
                script, List.of("#!/usr/bin/env bash", firstLine, "echo " + plugins.getPort(), "exec cat >/dev/null"));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    static String[] concat(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toArray(String[]::new);
    }
}
