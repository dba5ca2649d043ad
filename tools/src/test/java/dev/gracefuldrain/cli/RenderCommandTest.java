package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RenderCommandTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    private int run(String... args) {
        return Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(args);
    }

    @Test
    void writesEachEnvironmentsFilesAndEveryResource() throws IOException {
        assertThat(run("render", "--out", folder.toString(), "--json")).isZero();

        assertThat(Stacks.json(out.toString()).path("environments").toString())
                .isEqualTo("[\"e2e\",\"indexer\",\"jobs\"]");
        assertThat(folder.resolve("jobs/drain.sh")).content().startsWith("#!").containsIgnoringCase("sidekiq");
        assertThat(Stacks.json(Files.readString(folder.resolve("jobs/document.json")))
                        .path("parameters")
                        .has("GroupName"))
                .isTrue();
        assertThat(folder.resolve("jobs/event-pattern.json")).content().contains("-jobs\"");
        assertThat(folder.resolve("jobs/instance-policy.json")).content().contains("sidekiq-workers");
        assertThat(folder.resolve("e2e/dispatcher-policy.json"))
                .content()
                .contains("e2e-worker-prod")
                .doesNotContain("sidekiq-workers");
        JsonNode resources = Stacks.json(Files.readString(folder.resolve("resources.json")));
        assertThat(resources)
                .allSatisfy(r -> assertThat(r.fieldNames()).toIterable().containsExactly("type", "name", "inputs"));
        assertThat(resources)
                .filteredOn(r -> r.path("type").asText().endsWith("LifecycleHook"))
                .hasSize(3);
    }

    @Test
    void envNarrowsItAndAMisspeltOneIsBadUsage() {
        assertThat(run("render", "--out", folder.toString(), "--env", "job")).isEqualTo(2);
        assertThat(err.toString()).contains("--env: job is not in this stack: did you mean jobs?");
        assertThat(folder).isEmptyDirectory();

        assertThat(run("render", "--out", folder.toString(), "--env", "jobs")).isZero();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("jobs", "resources.json", "index.md", "@source");
    }

    @Test
    void envTakesPatternsAndTheIndexExplainsEveryFile() throws IOException {
        assertThat(run("render", "--out", folder.toString(), "--env", "x*")).isEqualTo(2);
        assertThat(err.toString()).contains("--env: x* matches nothing in this stack");

        assertThat(run("render", "--out", folder.toString(), "--env", "*e*", "--env", "e2e", "--json"))
                .isZero();

        JsonNode report = Stacks.json(out.toString());
        assertThat(report.path("environments")).map(JsonNode::asText).containsExactly("e2e", "indexer");
        String index = Files.readString(folder.resolve("index.md"));
        assertThat(index)
                .contains("| [e2e](e2e/) | Beanstalk environment e2e-worker-prod |")
                .doesNotContain("jobs/");
        assertThat(report.path("files"))
                .map(file -> file.asText().replaceFirst("^[^@].*/", "KEY/").replaceFirst("^@source/.*", "@source/"))
                .filteredOn(file -> !file.equals("index.md"))
                .isNotEmpty()
                .allMatch(index::contains);
    }

    @Test
    void theIndexKeepsNamesAsTextAndGivesWayToAKeyOfItsName() throws IOException {
        Path file = Files.writeString(
                folder.resolve("Pulumi.odd.yaml"),
                "config:\n  environments: {index.md: {autoScalingGroup: 'a|<b>', steps: nginx}}\n");

        assertThat(run("render", "--config", file.toString(), "--out", folder.toString()))
                .isZero();

        assertThat(folder.resolve("_index.md")).content().contains("a\\|\\<b\\>");
    }

    @Test
    void aBadConfigWritesNothingAndIsOneJsonValue() throws IOException {
        Path file = Files.writeString(
                folder.resolve("Pulumi.prod.yaml"), "config:\n  environments: {shop: {steps: ngnix, timeout: 48h}}\n");

        assertThat(run(
                        "render",
                        "--config",
                        file.toString(),
                        "--out",
                        folder.resolve("out").toString(),
                        "--json"))
                .isEqualTo(2);
        assertThat(Stacks.json(out.toString()).path("errors")).hasSize(2);
        assertThat(folder.resolve("out")).doesNotExist();
    }

    @Test
    void aStackThatDoesNotExistIsOneLine() {
        assertThat(run("render", "--stack", "nope", "--out", folder.toString())).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).contains("Pulumi.nope.yaml does not exist");
    }

    @Test
    void everyCommandHasHelpWithTheCommonOptionsAndNoColour() {
        assertThat(Main.commandLine().getSubcommands())
                .containsOnlyKeys(
                        "report",
                        "init",
                        "rehearse",
                        "render",
                        "doctor",
                        "status",
                        "drill",
                        "release",
                        "quiet",
                        "resume",
                        "deploy-hooks");
        for (String command : Main.commandLine().getSubcommands().keySet()) {
            out.getBuffer().setLength(0);
            assertThat(run(command, "--help")).isZero();
            assertThat(out.toString())
                    .contains("--stack", "--config", "--json")
                    .contains(command.equals("init") ? "--region" : "--env")
                    .doesNotContain("\u001b");
        }
    }
}
