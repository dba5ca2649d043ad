package dev.gracefuldrain.engine;

import dev.gracefuldrain.program.Main;
import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Starts the program that is built already, with Maven's JVM options and none of the tests' libraries. */
final class JavaLauncher implements Launcher {
    private final Path overrides;

    /** A file in that folder takes the place of the program's own. */
    JavaLauncher(Path overrides) {
        this.overrides = overrides;
    }

    @Override
    public Run run(Path project, Map<String, String> variables) {
        try {
            String classpath = String.join(
                    File.pathSeparator,
                    overrides.toString(),
                    Engine.CHECKOUT.resolve("target/classes").toString(),
                    Files.readString(Engine.CHECKOUT.resolve("target/classpath.txt")));
            String options = "@" + Engine.CHECKOUT.resolve(".mvn/jvm.config");
            return Run.in(project, variables, List.of(Command.JAVA, options, "-cp", classpath, Main.class.getName()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
