package dev.gracefuldrain.engine;

import dev.gracefuldrain.program.Main;
import dev.gracefuldrain.rehearsal.instance.Command;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Starts the program that is built already, with Maven's JVM options. */
final class JavaLauncher implements Launcher {
    private final Path overrides;

    /** A file in that folder takes the place of the program's own. */
    JavaLauncher(Path overrides) {
        this.overrides = overrides;
    }

    @Override
    public Run run(Path project, Map<String, String> variables) {
        String classpath = overrides + File.pathSeparator + System.getProperty("java.class.path");
        String options = "@" + Engine.CHECKOUT.resolve(".mvn/jvm.config");
        return Run.in(project, variables, List.of(Command.JAVA, options, "-cp", classpath, Main.class.getName()));
    }
}
