package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The commands take the stack and the config that the real Pulumi CLI takes in the same folder. */
@Execution(ExecutionMode.CONCURRENT)
class WorkspaceTest {
    private static final String PROJECT = "name: graceful-drain\nruntime: java\n";
    private static final String ONE_ENTRY = "config: {environments: {%s: {steps: nginx}}}\n";

    private final Map<String, String> variables = new HashMap<>();

    @TempDir
    Path scratch;

    private Path project;

    @BeforeEach
    void makeTheFolders() throws IOException {
        project = Files.createDirectory(scratch.resolve("project"));
        variables.put("PULUMI_HOME", scratch.resolve("home").toString());
        variables.put("PULUMI_BACKEND_URL", "file://" + Files.createDirectory(scratch.resolve("state")));
        variables.put("PULUMI_CONFIG_PASSPHRASE", "test");
        variables.put("PULUMI_SKIP_UPDATE_CHECK", "true");
        variables.put("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true");
    }

    @Test
    void theProjectsConfigLiesUnderTheSelectedStacks() throws IOException {
        Files.writeString(project.resolve("Pulumi.yml"), PROJECT + """
                stackConfigDir: stacks
                config:
                  aws:region: eu-west-1
                  aws:assumeRole: {value: {roleArn: of-the-project, externalId: sesame}}
                  aws:allowedAccountIds: ["111122223333"]
                  defaults: {value: {timeout: 1d, steps: [sidekiq]}}
                  graceful-drain:tags: {default: {team: shop}}
                  rolePath: {type: string, default: /drain/, description: A path}
                  logRetentionDays: 14
                  dispatcher: shared
                """);
        Files.createDirectory(project.resolve("stacks"));
        pulumi(project, "stack", "init", "prod");
        pulumi(
                project,
                "config",
                "set-all",
                "--path",
                "--plaintext",
                "aws:assumeRole.roleArn=of-the-stack",
                "--plaintext",
                "dispatcher=",
                "--plaintext",
                "environments.shop={}",
                "--plaintext",
                "environments.jobs={\"autoScalingGroup\": \"workers\"}");
        Map<String, String> listed = new HashMap<>();
        pulumi(project, "config", "--json")
                .json()
                .properties()
                .forEach(key ->
                        listed.put(key.getKey(), key.getValue().path("value").asText()));
        Workspace below = workspace(Files.createDirectory(project.resolve("below")));

        assertThat(below.selectedStack()).contains("prod");
        RawConfig read = below.read(below.stackFile("prod"), "prod").strict();

        assertThat(read.values()).containsOnlyKeys(listed.keySet());
        for (String key : List.of("aws:assumeRole", "aws:allowedAccountIds", "aws:region")) {
            assertThat(read.values()).containsEntry(key, listed.get(key));
        }
        StackConfig config = StackConfig.parse(read);
        assertThat(config).isEqualTo(StackConfig.parse(new RawConfig(listed, Set.of())));
        assertThat(config.environments())
                .allMatch(each -> each.spec().timing().timeout().equals(Duration.ofHours(24)))
                .extracting(each -> each.existing().orElseThrow().name())
                .containsExactly("workers", "shop");
    }

    @Test
    void renderFollowsPulumiStackSelectEvenThroughALink() throws IOException {
        Files.writeString(project.resolve("Pulumi.yaml"), PROJECT);
        Path link = Files.createSymbolicLink(scratch.resolve("link"), project);
        variables.put("PWD", link.toString());
        pulumi(link, "stack", "init", "prod", "--no-select");
        for (String stack : List.of("dev", "prod", "other")) {
            Files.writeString(project.resolve("Pulumi." + stack + ".yaml"), ONE_ENTRY.formatted("in-" + stack));
        }
        assertThat(rendered()).isEqualTo("in-dev");

        pulumi(link, "stack", "select", "prod");

        assertThat(rendered()).isEqualTo("in-prod");
        assertThat(render().err()).contains("Stack prod, as selected in Pulumi");
        assertThat(rendered("-s", "acme/dev")).isEqualTo("in-dev");
        assertThat(rendered("--config", project.resolve("Pulumi.dev.yaml").toString()))
                .isEqualTo("in-dev");
        variables.put("PULUMI_STACK", "acme/graceful-drain/other");
        assertThat(rendered()).isEqualTo("in-other");
        variables.put("PULUMI_STACK", "gone");
        assertThat(render().exited(2).err())
                .contains("Pulumi.gone.yaml does not exist")
                .doesNotContain("sample");

        // This is how Pulumi writes the selection from version 3.256 on.
        variables.remove("PULUMI_STACK");
        try (Stream<Path> files = Files.list(scratch.resolve("home/workspaces"))) {
            Files.writeString(
                    files.findFirst().orElseThrow(),
                    "{\"stacks\": {\"s3://one\": \"other\", \"https://two\": \"acme/graceful-drain/prod\"}}");
        }
        variables.put("PULUMI_BACKEND_URL", "s3://one");
        assertThat(rendered()).isEqualTo("in-other");
        variables.remove("PULUMI_BACKEND_URL");
        assertThat(render().exited(2).err()).contains("a different stack selected on each backend (other, prod)");
    }

    @Test
    void outsideTheCheckoutACommandTakesTheFoldersOwnStackAndNeverTheSample() throws IOException {
        Workspace elsewhere = new Workspace(project, Optional.of(Engine.CHECKOUT), Map.copyOf(variables));
        String out = scratch.resolve("out").toString();
        for (String command :
                List.of("deploy-hooks --env jobs --out " + out, "render --out " + out, "status", "doctor")) {
            assertThat(Ran.in(elsewhere, command.split(" ", -1)).exited(2).err())
                    .contains("there is no stack in this folder");
        }
        assertThat(Path.of(out)).doesNotExist();
        assertThat(Ran.in(elsewhere, "render", "--out", out, "--stack", "dev")
                        .exited(0)
                        .err())
                .contains("is not in this folder", Engine.CHECKOUT.toString());

        Files.writeString(project.resolve("Pulumi.prod.yaml"), ONE_ENTRY.formatted("mine"));
        assertThat(Ran.in(elsewhere, "render", "--json", "--out", out)
                        .exited(0)
                        .json()
                        .path("environments"))
                .hasToString("[\"mine\"]");
        Files.writeString(project.resolve("Pulumi.staging.yaml"), ONE_ENTRY.formatted("other"));
        assertThat(Ran.in(elsewhere, "render", "--out", out).exited(2).err())
                .contains("several stacks (prod, staging)");
    }

    @Test
    void aSelectedStackNeedsNoFileIfTheProjectHasItsConfig() throws IOException {
        Files.writeString(
                project.resolve("Pulumi.yaml"), PROJECT + "config: {environments: {value: {shop: {steps: nginx}}}}\n");
        variables.put("PULUMI_STACK", "prod");

        assertThat(rendered()).isEqualTo("shop");
        assertThat(render("-s", "prdo").exited(2).err()).contains("Pulumi.prdo.yaml does not exist");
    }

    @Test
    void aMapInTheProjectThatPulumiWouldRefuseIsNotPassedOver() throws IOException {
        Files.writeString(project.resolve("Pulumi.yaml"), PROJECT + "config: {aws:assumeRole: {roleArn: deploy}}\n");
        Path file = Files.writeString(project.resolve("Pulumi.dev.yaml"), ONE_ENTRY.formatted("shop"));

        assertThatThrownBy(() -> workspace(scratch).read(file, "dev"))
                .hasMessageContaining("aws:assumeRole is a map, which Pulumi takes here only under `value:`");
    }

    @Test
    void anEscEnvironmentIsNamedAsUnread() throws IOException {
        for (String block : List.of("[aws/prod]", "{imports: [{aws/prod: {merge: true}}], values: {a: b}}")) {
            Files.writeString(
                    project.resolve("Pulumi.dev.yaml"), "environment: " + block + "\n" + ONE_ENTRY.formatted("shop"));

            assertThat(render().exited(0).err()).contains("imports the ESC environment aws/prod", "not read here");
        }
    }

    @Test
    void fromAwsSignsInAsTheNamedStackOfAnyProjectDoes() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            List<String> written = on.withStackFile("status", "--from-aws");
            Files.copy(Path.of(written.get(written.size() - 1)), project.resolve("Pulumi.test.yaml"));
            Files.writeString(project.resolve("Pulumi.yaml"), "name: shop\nruntime: nodejs\n");

            assertThat(run("status", "--from-aws", "-s", "test").exited(0).out())
                    .startsWith("Stack test in account");
            assertThat(run("status", "-s", "test").exited(2).err()).contains("pass --from-aws");

            Files.writeString(
                    project.resolve("Pulumi.yaml"),
                    "name: shop\nruntime: nodejs\nconfig: {aws:forbiddenAccountIds: [\"111122223333\"]}\n");
            assertThat(run("status", "--from-aws", "-s", "test").exited(2).err())
                    .contains("aws:forbiddenAccountIds");
            assertThat(run("status", "--from-aws", "--region", "Ireland")
                            .exited(2)
                            .err())
                    .contains("with no --stack, the config of", "is not read");
        }
    }

    private Workspace workspace(Path folder) {
        return new Workspace(folder, Optional.empty(), Map.copyOf(variables));
    }

    private String rendered(String... args) {
        return Stacks.json(render(args).exited(0).out()).at("/environments/0").asText();
    }

    private Ran render(String... args) {
        return run(Stream.concat(
                        Stream.of(
                                "render",
                                "--json",
                                "--out",
                                scratch.resolve("out").toString()),
                        Stream.of(args))
                .toArray(String[]::new));
    }

    private Ran run(String... args) {
        return Ran.in(workspace(project), args);
    }

    private Run pulumi(Path folder, String... args) {
        Stream<String> cli = Stream.of(Programs.require("pulumi").toString(), "--non-interactive");
        return Run.in(folder, variables, Stream.concat(cli, Stream.of(args)).toList())
                .succeeded();
    }
}
