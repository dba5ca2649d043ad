package dev.gracefuldrain.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;

/** The latest release, compiled from the history, since no repository has its jar. */
public final class Released {
    public static final String COMMIT = "0eff286";

    private static final Path FOLDER = Engine.CHECKOUT.resolve("tools/target/released-" + COMMIT);
    private static final Supplier<Path> CLASSES = Suppliers.memoize(Released::compile);
    private static final Map<List<String>, String> SCRIPTS = new ConcurrentHashMap<>();

    private static final String UNPACK = """
            set -e -o pipefail
            mkdir -p "$2/classes/dev/gracefuldrain"
            git archive "$1" src/main/java contract/src/main/java scripts/drain | tar -x -C "$2"
            cp -r "$2/scripts/drain" "$2/classes/dev/gracefuldrain"
            find "$2" -name '*.java' >"$2/sources"
            """;

    private static final String PRINTER = """
            import dev.gracefuldrain.codegen.*;
            import dev.gracefuldrain.config.*;
            import java.time.Duration;

            public class PrintReleased {
                public static void main(String[] arguments) {
                    var spec = StackConfig.parse(StackFile.parse("stack", arguments[1].getBytes()))
                            .environments().get(0).spec();
                    System.out.print(switch (arguments[0]) {
                        case "drain" -> DrainScript.of(spec);
                        case "quiet" -> QuietScript.of(spec);
                        case "quiet-document" -> QuietDocument.of(spec);
                        case "predeploy" -> QuietScript.beforeDeploy(spec, Duration.ofHours(1), Duration.ofHours(1));
                        default -> QuietScript.afterDeploy();
                    });
                }
            }
            """;

    private Released() {}

    public static Path classes() {
        return CLASSES.get();
    }

    /** Returns its drain, quiet, predeploy or postdeploy script for a list of steps. */
    public static String script(String kind, String steps) {
        return SCRIPTS.computeIfAbsent(
                List.of(kind, steps),
                key -> Run.in(
                                Engine.CHECKOUT,
                                Command.JAVA,
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                classes() + File.pathSeparator + System.getProperty("java.class.path"),
                                "PrintReleased",
                                kind,
                                "config: {graceful-drain:environments: {test: {steps: [" + steps + "]}}}")
                        .succeeded()
                        .out());
    }

    private static Path compile() {
        Programs.require("git");
        Path classes = FOLDER.resolve("classes");
        if (Files.exists(classes.resolve("PrintReleased.class"))) {
            return classes;
        }
        TextFiles.write(FOLDER.resolve("PrintReleased.java"), PRINTER);
        if (Run.in(Engine.CHECKOUT, "bash", "-c", UNPACK, "unpack", COMMIT, FOLDER.toString())
                        .status()
                != 0) {
            return Programs.missing("the commit " + COMMIT + " is not in this clone: run git fetch --unshallow");
        }
        StringWriter output = new StringWriter();
        PrintWriter out = new PrintWriter(output);
        String[] arguments = {
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-cp",
            System.getProperty("java.class.path"),
            "-d",
            classes.toString(),
            "@" + FOLDER.resolve("sources")
        };
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments))
                .as("javac printed:%n%s", output)
                .isZero();
        return classes;
    }
}
