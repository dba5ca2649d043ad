package dev.gracefuldrain.engine;

import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.provider.Main;
import dev.gracefuldrain.provider.TypeScriptSdk;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A copy of the TypeScript example, outside the checkout. It runs on npm's own packages, under the real engine. */
public final class NodeProject {
    public static final String PLUGIN = "pulumi-resource-graceful-drain";

    private static final Path EXAMPLE = Engine.CHECKOUT.resolve("examples/typescript");
    private static final Path MODULES = Engine.CHECKOUT.resolve(".tools/typescript/node_modules");

    private NodeProject() {}

    /** The project has no SDK yet, and the engine does not have our plugin. */
    public static Engine create(Path folder, String name, Cloud cloud) throws IOException {
        Path modules = Files.createDirectories(folder.resolve("node_modules"));
        for (String module : List.of("@pulumi", "typescript")) {
            Files.createSymbolicLink(modules.resolve(module), Programs.require(MODULES + "/" + module));
        }
        for (String file : List.of("index.ts", "package.json", "tsconfig.json")) {
            Files.copy(EXAMPLE.resolve(file), folder.resolve(file));
        }
        Files.writeString(
                folder.resolve("Pulumi.yaml"),
                Files.readString(EXAMPLE.resolve("Pulumi.yaml")).replace("name: shop", "name: " + name));
        Files.createSymbolicLink(
                Files.createDirectories(folder.resolve("bin")).resolve("pulumi-language-nodejs"),
                Path.of("pulumi-language-java"));
        return new Engine(folder, folder, NodeProject::run, cloud);
    }

    /** Where npm would put the SDK. */
    public static Path sdk(Path folder) {
        return folder.resolve("node_modules/graceful-drain");
    }

    /** Installs as our plugin a script that ends in this line. */
    public static Path installPlugin(Path folder, String line) throws IOException {
        Path home = Files.createDirectories(
                folder.resolve("home/plugins/resource-graceful-drain-v" + ScriptProgram.version()));
        Path script = Files.write(home.resolve(PLUGIN), List.of("#!/usr/bin/env bash", line));
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    }

    /** Starts the SDK's own entry point, as Pulumi's Node host does. The linters check the types. */
    private static Run run(Path project, Map<String, String> variables) {
        Map<String, String> all = new HashMap<>(variables);
        all.put("PULUMI_NODEJS_TYPESCRIPT", "true");
        all.put("PULUMI_NODEJS_TRANSPILE_ONLY", "true");
        return Run.in(
                project,
                all,
                List.of(
                        Programs.require("node").toString(),
                        MODULES.resolve("@pulumi/pulumi/cmd/run").toString(),
                        "--monitor=" + variables.get("PULUMI_MONITOR"),
                        "--engine=" + variables.get("PULUMI_ENGINE"),
                        "--organization=" + variables.get("PULUMI_ORGANIZATION"),
                        "--project=" + variables.get("PULUMI_PROJECT"),
                        "--stack=" + variables.get("PULUMI_STACK"),
                        "--dry-run=" + variables.get("PULUMI_DRY_RUN"),
                        "--pwd=" + project,
                        "."));
    }

    /** A project with the plugin and the SDK as they are compiled for the tests. */
    static Engine withPackage(Path folder, String name, Cloud cloud) throws IOException {
        Engine engine = create(folder, name, cloud);
        installPlugin(
                folder,
                "exec '%s' -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp '%s' %s \"$@\""
                        .formatted(Command.JAVA, System.getProperty("java.class.path"), Main.class.getName()));
        TypeScriptSdk.write(sdk(folder));
        return engine;
    }
}
