package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.operations.standin.LogsApis;
import dev.gracefuldrain.operations.standin.WiringApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

        Run rehearsal = run(empty, Map.of(), Rehearsed.ARGUMENTS);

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

        run(folder, Map.of(), List.of("render", "--out", "out")).succeeded();

        assertThat(folder.resolve("out/resources.json"))
                .content()
                .contains("autoscaling/group:Group", "autoscaling/policy:Policy", "LayerVersion", "shop-example");
    }

    /** One call or more through each of the AWS SDK's clients, which find their parts by name at run time. */
    @Test
    void doctorPassesAHealthyStack(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("Pulumi.dev.yaml"), """
                config:
                  aws:region: eu-west-1
                  environments:
                    web: {autoScalingGroup: web-servers, attachPolicyToRole: app, steps: [nginx]}
                """);
        try (LocalAws aws = LocalAws.start(MockedProgram.run("dev", StackFile.read(file)));
                WiringApis unused = new WiringApis(aws)) {
            new IdentityApis(aws);
            new InstanceApis(aws);
            new BeanstalkApis(aws);
            new LogsApis(aws);
            aws.autoScaling().group("web-servers").launch(aws.iam().role("app"));
            Map<String, String> variables = new HashMap<>(aws.operator().environment());
            variables.put("AWS_ENDPOINT_URL", aws.endpoint().toString());

            Run doctor = run(folder, variables, List.of("doctor", "--json")).succeeded();

            assertThat(doctor.json().at("/environments/0/verdict").asText()).isEqualTo("ready");
            assertThat(aws.journal().calls())
                    .extracting(Call::service)
                    .contains("autoscaling", "events", "iam", "lambda", "logs", "ssm", "sts");
        }
    }

    @Test
    void saysItsVersion(@TempDir Path empty) {
        assertThat(run(empty, Map.of(), List.of("--version")).succeeded().out())
                .isEqualToIgnoringNewLines("graceful-drain " + System.getProperty("project.version"));
    }

    @Test
    void leavesOutMostOfTheProvidersSdk() throws IOException {
        assertThat(Files.size(jar)).isLessThan(70_000_000);
    }

    private static Run run(Path folder, Map<String, String> variables, List<String> arguments) {
        Stream<String> java = Stream.of(Command.JAVA, "-XX:TieredStopAtLevel=1", "-jar", jar.toString());
        return Run.in(folder, variables, Stream.concat(java, arguments.stream()).toList());
    }
}
