package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Cloud;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Kind;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What someone who has just cloned the project runs first. Each test has a clone that has never been built. */
@Execution(ExecutionMode.CONCURRENT)
class FreshCloneIT {
    private static final String ZIP = "lambda-handler/target/dispatcher.zip";

    private static String url;

    @BeforeAll
    static void publish(@TempDir Path folder) throws IOException {
        url = Clones.publish(folder);
    }

    @Test
    @Tag("large")
    void pulumiUpDeploysTheSampleThroughMavenWithTheSameZipAsAnyOtherBuild(@TempDir Path scratch) throws IOException {
        Path clone = Clones.clone(url, scratch.resolve("a clone"));
        Cloud cloud = new Cloud("ap-northeast-1");
        cloud.addGroup(ExistingGroup.beanstalk("e2e-worker-prod", 0));
        cloud.addRole("aws-elasticbeanstalk-ec2-role");
        for (String name : List.of("sidekiq-workers", "search-indexers")) {
            cloud.addGroup(new ExistingGroup(name, Map.of()));
            cloud.addRole(name);
        }
        MavenLauncher maven = new MavenLauncher(MavenLauncher.REPOSITORY);

        try (Engine engine = new Engine(scratch, clone, maven, cloud)) {
            engine.configure(Files.readString(clone.resolve("Pulumi.dev.yaml")));
            engine.up("--skip-preview");
        }

        assertThat(maven.discovered()).containsExactly(Map.of("aws", "6.83.0"));
        assertThat(cloud.all(Kind.HOOK)).hasSize(3);
        Path deployed =
                Path.of(cloud.all(Kind.OBJECT).get(0).json().at("/source/path").asText());
        assertThat(Files.mismatch(clone.resolve(ZIP), Engine.CHECKOUT.resolve(ZIP)))
                .as("the first byte that differs")
                .isEqualTo(-1);
        assertThat(Files.mismatch(clone.resolve(ZIP), deployed))
                .as("the first byte that differs")
                .isEqualTo(-1);
        assertThat(Files.size(deployed)).isLessThan(15_000_000);
        assertThat(clone.resolve("tools/target"))
                .as("what compiling a tool leaves")
                .doesNotExist();
        assertThat(clone.resolve("provider/target"))
                .as("what compiling the provider leaves")
                .doesNotExist();
        assertThat(Run.in(clone, "git", "status", "--porcelain").succeeded().out())
                .isEmpty();
    }

    @Test
    void rehearseBuildsWhatItNeedsAndPasses(@TempDir Path scratch) {
        Rehearsed.requireNamespaces();
        Path clone = Clones.clone(url, scratch.resolve("a clone"));
        List<String> command = Stream.concat(Stream.of("scripts/graceful-drain"), Rehearsed.ARGUMENTS.stream())
                .toList();

        Rehearsed.assertDrained(Run.in(clone, MavenLauncher.using(MavenLauncher.REPOSITORY), command));
    }
}
