package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.testing.Programs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What can be checked of macOS, the container and the workflow on a Linux machine with no registry. */
@Execution(ExecutionMode.CONCURRENT)
class LaptopsAndCiTest {
    private static final Path WORKFLOW = Path.of("examples/github-actions/graceful-drain.yml");

    @Test
    void onMacOsRehearseSaysInOneLineHowToUseTheContainer(@TempDir Path empty) throws IOException {
        Run rehearse = onMacOs(empty, List.of("rehearse"));

        assertThat(rehearse.status()).isEqualTo(2);
        assertThat(rehearse.text().lines()).singleElement().asString().contains("Mac OS X", "docker build");
        assertThat(Path.of("docs/getting-started.md"))
                .content()
                .contains(matches("`(docker [^`]+)`", rehearse.err()).toArray(String[]::new));
    }

    /** A JDK for Linux cannot open a socket once it calls itself macOS, so the commands that need AWS cannot be tried so. */
    @Test
    void onMacOsRenderWorks(@TempDir Path folder) {
        onMacOs(
                        folder,
                        List.of(
                                "render",
                                "--out",
                                "out",
                                "--env",
                                "jobs",
                                "--config",
                                Path.of("Pulumi.dev.yaml").toAbsolutePath().toString()))
                .succeeded();

        assertThat(folder.resolve("out/jobs/drain.sh")).isNotEmptyFile();
    }

    /** A link stands in for a disk that ignores case. */
    @Test
    void renderRefusesTwoKeysThatWouldShareAFolder(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("Pulumi.dev.yaml"),
                "config: {environments: {Shop: {autoScalingGroup: a}, shop: {autoScalingGroup: b}}}\n");
        Path out = Files.createDirectories(folder.resolve("out/shop")).resolve("..");
        Files.createSymbolicLink(out.resolve("Shop"), Path.of("shop"));
        StringWriter err = new StringWriter();

        int status = Main.commandLine()
                .setErr(new PrintWriter(err, true))
                .execute("render", "--config", file.toString(), "--out", out.toString());

        assertThat(status).isEqualTo(2);
        assertThat(err.toString()).contains("Shop and shop would share a folder");
        assertThat(out.resolve("shop")).isEmptyDirectory();
    }

    @Test
    void theImageHasEveryProgramThatARehearsalCanAskFor() throws IOException {
        Set<String> packages = new HashSet<>();
        try (Stream<Path> tree = Files.walk(Path.of("tools/src/main/java/dev/gracefuldrain/rehearsal"))) {
            for (Path source : tree.filter(Files::isRegularFile).toList()) {
                packages.addAll(matches("new Program\\(\"[^\"]+\", \"([^\"]+)\"\\)", Files.readString(source)));
            }
        }
        String lastStage = Files.readString(Path.of("Dockerfile")).replaceFirst("(?s).*\nFROM ", "");

        assertThat(packages).contains("nginx");
        assertThat(Splitter.onPattern("\\s+").split(lastStage)).containsAll(packages);
        assertThat(Path.of("tools/pom.xml"))
                .content()
                .contains("${checkout}/"
                        + matches("--from=build /src/(\\S+)", lastStage).get(0));
    }

    @Test
    void actionlintPassesTheWorkflow() {
        Path actionlint = Programs.require(Engine.CHECKOUT + "/.tools/actionlint/bin/actionlint");

        Run.in(Engine.CHECKOUT, actionlint.toString(), WORKFLOW.toString()).succeeded();
    }

    @Test
    void theWorkflowsCommandsParse() throws IOException {
        List<String> commands = matches("run: .*graceful-drain ([a-z-].*)", Files.readString(WORKFLOW));

        assertThat(commands).hasSize(3);
        commands.forEach(command -> Main.commandLine()
                .parseArgs(Splitter.on(' ').splitToList(command).toArray(String[]::new)));
    }

    private static Run onMacOs(Path folder, List<String> arguments) {
        Stream<String> java = Stream.of(
                Command.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dos.name=Mac OS X",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
        return Run.in(folder, Map.of(), Stream.concat(java, arguments.stream()).toList());
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
