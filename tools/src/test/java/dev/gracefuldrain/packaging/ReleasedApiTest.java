package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.testing.Released;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiSemanticVersionLevel;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that was written against the last release still links and compiles. */
class ReleasedApiTest {
    private static final List<String> API = List.of("dev.gracefuldrain", "dev.gracefuldrain.spec");

    @Test
    void nothingOfTheReleasedApiIsRemovedOrChanged(@TempDir Path scratch) throws IOException, URISyntaxException {
        Options options = Options.newDefault();
        options.addIncludeFromArgument(Optional.of(String.join(";", API)), true);
        options.setOutputOnlyModifications(true);
        JarArchiveComparatorOptions comparison = JarArchiveComparatorOptions.of(options);
        // This breaks only a class that implements two interfaces with the method, and our interfaces are sealed.
        comparison.addOverrideCompatibilityChange(new JarArchiveComparatorOptions.OverrideCompatibilityChange(
                JApiCompatibilityChangeType.METHOD_ABSTRACT_NOW_DEFAULT, true, true, JApiSemanticVersionLevel.MINOR));

        List<JApiClass> classes = new JarArchiveComparator(comparison)
                .compare(
                        new JApiCmpArchive(
                                jar(Released.classes(), scratch.resolve("released.jar"))
                                        .toFile(),
                                Released.COMMIT),
                        new JApiCmpArchive(current(scratch).toFile(), "now"));

        assertThat(classes)
                .filteredOn(type -> type.getOldClass().isPresent())
                .extracting(JApiClass::getFullyQualifiedName)
                .contains("dev.gracefuldrain.GracefulDrainArgs$Builder", "dev.gracefuldrain.spec.Timing");
        List<JApiClass> broken = new ArrayList<>(classes);
        broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
        assertThat(broken.isEmpty())
                .as(() -> new StdoutOutputGenerator(options, broken).generate())
                .isTrue();
    }

    private static Path current(Path scratch) throws URISyntaxException {
        Path library = Path.of(GracefulDrainComponent.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        return Files.isDirectory(library) ? jar(library, scratch.resolve("current.jar")) : library;
    }

    private static Path jar(Path classes, Path jar) {
        run("jar", List.of("--create", "--no-compress", "--file", jar.toString(), "-C", classes.toString(), "."));
        return jar;
    }

    private static void run(String tool, List<String> arguments) {
        StringWriter output = new StringWriter();
        PrintWriter out = new PrintWriter(output);
        int status = ToolProvider.findFirst(tool).orElseThrow().run(out, out, arguments.toArray(String[]::new));
        assertThat(status).as("%s printed:%n%s", tool, output).isZero();
    }
}
