package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The runnable jar, away from the checkout. Much is left out of it, and none of that may be missed. */
@Execution(ExecutionMode.CONCURRENT)
class CliJarIT {
    private static Path jar;

    @BeforeAll
    static void copy(@TempDir Path downloads) throws IOException {
        jar = Files.copy(Engine.CHECKOUT.resolve("target/graceful-drain-cli.jar"), downloads.resolve("the cli.jar"));
    }

    @Test
    void rehearsesTheSampleInAnEmptyFolderAndLeavesItEmpty(@TempDir Path empty) {
        Rehearsed.requireNamespaces();

        Run rehearsal = run(empty, Rehearsed.ARGUMENTS);

        Rehearsed.assertDrained(rehearsal);
        assertThat(rehearsal.err()).contains("the sample stack").doesNotContain("SLF4J");
        assertThat(empty).isEmptyDirectory();
    }

    @Test
    void rendersTheResourcesThatTheSampleLacks(@TempDir Path folder) throws IOException {
        Path example = Engine.CHECKOUT.resolve("examples/sidekiq-group/Pulumi.sidekiq.yaml");
        Files.writeString(
                folder.resolve("Pulumi.dev.yaml"),
                Files.readString(example)
                        + "  graceful-drain:dispatcher: shared\n  graceful-drain:discover: {name: shop-*, settings: {steps: nginx}}\n");

        run(folder, List.of("render", "--out", "out")).succeeded();

        assertThat(folder.resolve("out/resources.json"))
                .content()
                .contains("autoscaling/group:Group", "autoscaling/policy:Policy", "LayerVersion", "shop-example");
    }

    @Test
    void leavesOutMostOfTheProvidersSdk() throws IOException {
        assertThat(Files.size(jar)).isLessThan(70_000_000);
    }

    private static Run run(Path folder, List<String> arguments) {
        return Run.in(
                folder,
                Stream.concat(
                                Stream.of(Run.java(), "-XX:TieredStopAtLevel=1", "-jar", jar.toString()),
                                arguments.stream())
                        .toArray(String[]::new));
    }
}
