package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Cloud;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Kind;
import dev.gracefuldrain.engine.NodeProject;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The two ways to get the Pulumi package. Each deploys the TypeScript example with nothing from the checkout's build. */
@Execution(ExecutionMode.CONCURRENT)
class PluginIT {
    private static final String VERSION = System.getProperty("project.version");

    private final Cloud cloud = new Cloud("eu-west-1");

    @Test
    void theArchiveInstallsAndWritesItsSdk(@TempDir Path project) throws IOException {
        Path archive = Engine.CHECKOUT.resolve("target/" + NodeProject.PLUGIN + "-v" + VERSION + ".tar.gz");
        Path home = project.resolve("home");
        String pulumi = Programs.require("pulumi").toString();

        try (Engine engine = NodeProject.create(project, "shop", cloud)) {
            Run.in(
                            project,
                            Map.of("PULUMI_HOME", home.toString(), "PULUMI_SKIP_UPDATE_CHECK", "true"),
                            List.of(
                                    pulumi,
                                    "plugin",
                                    "install",
                                    "resource",
                                    "graceful-drain",
                                    VERSION,
                                    "--file",
                                    archive.toString()))
                    .succeeded();
            Path plugin = home.resolve("plugins/resource-graceful-drain-v" + VERSION + "/" + NodeProject.PLUGIN);
            Run.in(project, plugin.toString(), "sdk", NodeProject.sdk(project).toString())
                    .succeeded();

            assertThat(NodeProject.sdk(project).resolve("package.json"))
                    .content()
                    .contains('"' + VERSION + '"');
            assertDeploys(engine);
        }
    }

    /** The script stands in for Pulumi's Java host, which runs Maven on the plugin's pom from the program's folder. */
    @Test
    @Tag("large")
    void aCloneBuildsItselfAtItsFirstStart(@TempDir Path scratch) throws IOException {
        Path clone = Clones.clone(Clones.publish(scratch), scratch.resolve("clone"));
        Path project = Files.createDirectory(scratch.resolve("project"));

        try (Engine engine = NodeProject.create(project, "shop", cloud)) {
            Path plugin = NodeProject.installPlugin(project, """
                    MAVEN_OPTS='%s' exec mvn -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
                    -Dorg.slf4j.simpleLogger.logFile=System.err --no-transfer-progress \
                    -f '%s/plugin/pom.xml' compile exec:java "-Dexec.args=$*"
                    """.formatted(
                            MavenLauncher.using(MavenLauncher.REPOSITORY).get("MAVEN_OPTS"), clone));
            Run first = Run.in(project, plugin.toString(), "sdk", "node_modules/graceful-drain");
            Path jar = clone.resolve("provider/target/" + NodeProject.PLUGIN + ".jar");

            assertThat(first.succeeded().out())
                    .as("what would come before the port")
                    .isEmpty();
            var built = Files.getLastModifiedTime(jar);
            assertDeploys(engine);
            assertThat(Files.getLastModifiedTime(jar)).isEqualTo(built);
        }
        assertThat(clone.resolve("tools/target")).doesNotExist();
    }

    private void assertDeploys(Engine engine) {
        cloud.addRole("workers");
        engine.configure("config: {aws:region: eu-west-1, shop:subnet: subnet-1, shop:enforce: true}\n");

        engine.up("--skip-preview");

        assertThat(cloud.all(Kind.HOOK)).hasSize(1);
    }
}
