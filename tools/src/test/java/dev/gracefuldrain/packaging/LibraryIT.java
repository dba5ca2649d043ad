package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.gracefuldrain.engine.Cloud;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Kind;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.engine.Thing;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library as the example project gets it: from a Maven repository, by its one dependency. */
class LibraryIT {
    private static final String VERSION = System.getProperty("project.version");
    private static final String NAME = "graceful-drain-" + VERSION;

    private static Path repository;
    private static Path consumer;
    private static MavenLauncher maven;
    private static List<String> classpath;

    @BeforeAll
    static void buildTheConsumer(@TempDir Path scratch) throws IOException {
        repository = repositoryWithTheLibrary(scratch.resolve("repository"));
        consumer =
                Clones.clone(Clones.publish(scratch), scratch.resolve("clone")).resolve("examples/consumer");
        maven = new MavenLauncher(repository);
        Path list = scratch.resolve("classpath.txt");
        maven.maven(
                        consumer,
                        Map.of(),
                        List.of(
                                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                                "-Dmdep.outputFile=" + list))
                .succeeded();
        classpath = Splitter.on(File.pathSeparator).splitToList(Files.readString(list));
    }

    /** This follows no link, and JUnit would warn of each. */
    @AfterAll
    static void removeTheLinks() throws IOException {
        if (repository != null) {
            MoreFiles.deleteRecursively(repository, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    @Test
    @Tag("large")
    void theExampleDeploysAComponentAndAFleetThatTheJarAloneCanOperate(@TempDir Path scratch, @TempDir Path empty)
            throws IOException {
        Cloud cloud = new Cloud("eu-west-1");
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 0));
        cloud.addRole("aws-elasticbeanstalk-ec2-role");
        cloud.addRole("sidekiq-workers");

        try (Engine engine = new Engine(scratch, consumer, maven, cloud)) {
            engine.configure("config:\n  aws:region: eu-west-1\n  shop:subnet: subnet-1\n  shop:enforce: true\n");
            Run up = engine.up("--skip-preview");

            assertThat(up.text()).contains("warning: shop-admin: skipped");
            assertThat(engine.outputs().path("alarmTopic").asText()).startsWith("arn:aws:sns:eu-west-1:");
            assertThat(engine.state("export").json().at("/deployment/resources"))
                    .filteredOn(resource -> resource.path("urn").asText().matches(".*GracefulDrainFleet\\$.*aws:.*"))
                    .isNotEmpty()
                    .allMatch(resource -> resource.path("provider").asText().contains("::ireland::"));
        }

        assertThat(maven.discovered()).containsOnly(Map.of("aws", "6.83.0"));
        assertThat(cloud.all(Kind.HOOK))
                .extracting(hook -> hook.text("autoscalingGroupName"))
                .containsExactlyInAnyOrderElementsOf(
                        cloud.all(Kind.GROUP).stream().map(Thing::name).toList())
                .hasSize(2);
        assertThat(cloud.all(Kind.FUNCTION))
                .hasSize(2)
                .allSatisfy(function -> assertThat(
                                entries(Path.of(function.json().at("/code/path").asText())))
                        .contains("dev/gracefuldrain/dispatcher/Handler.class"));

        OnCallEngineer.operates(cloud.asStack(MissingNode.getInstance()), empty);
    }

    @Test
    void holdsNoToolAndBringsNoneOfTheirDependencies() throws IOException {
        assertThat(entries(built(".jar")))
                .contains("dev/gracefuldrain/GracefulDrainComponent.class")
                .noneMatch(name -> name.matches(".*/(cli|operations|rehearsal)/.*") || name.endsWith(".yaml"));
        assertThat(Engine.CHECKOUT.resolve("pom.xml")).content().doesNotContain("<optional>", "<scope>", "<parent>");
        assertThat(classpath)
                .noneMatch(jar -> jar.contains("/software/amazon/") || jar.contains("/com/amazonaws/"))
                .map(jar -> Path.of(jar).getParent().getParent().getFileName().toString())
                .contains("graceful-drain", "pulumi", "aws")
                .doesNotContain("picocli", "slf4j-nop");
    }

    @Test
    void needsNoClassThatAConsumerLacks() {
        StringWriter missing = new StringWriter();
        PrintWriter out = new PrintWriter(missing);
        String others = String.join(
                File.pathSeparator,
                classpath.stream().filter(jar -> !jar.contains(NAME)).toList());

        int status = ToolProvider.findFirst("jdeps")
                .orElseThrow()
                .run(
                        out,
                        out,
                        "--missing-deps",
                        "--multi-release",
                        "17",
                        "-cp",
                        others,
                        built(".jar").toString());

        assertThat(missing.toString()).isEmpty();
        assertThat(status).isZero();
    }

    @Test
    void comesWithSourcesAndJavadoc() throws IOException {
        assertThat(entries(built("-sources.jar")))
                .contains("dev/gracefuldrain/GracefulDrainComponent.java", "dev/gracefuldrain/drain/modes/main.py")
                .noneMatch(name -> name.endsWith(".zip"));
        assertThat(entries(built("-javadoc.jar")))
                .contains("dev/gracefuldrain/GracefulDrainFleet.html", "dev/gracefuldrain/spec/DrainStep.html")
                .noneMatch(name -> name.contains("/rehearsal/"));
    }

    private static Path repositoryWithTheLibrary(Path folder) throws IOException {
        Path home = Files.createDirectories(folder.resolve("dev/gracefuldrain/graceful-drain/" + VERSION));
        Files.copy(built(".jar"), home.resolve(NAME + ".jar"));
        Files.copy(Engine.CHECKOUT.resolve("target/published-pom.xml"), home.resolve(NAME + ".pom"));
        return MavenLauncher.repositoryWithoutUs(folder);
    }

    private static Path built(String suffix) {
        return Engine.CHECKOUT.resolve("target/" + NAME + suffix);
    }

    private static List<String> entries(Path archive) throws IOException {
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
