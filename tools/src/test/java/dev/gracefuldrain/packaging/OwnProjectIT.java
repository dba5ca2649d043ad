package dev.gracefuldrain.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.gracefuldrain.cli.UnreadAccount;
import dev.gracefuldrain.engine.Cloud;
import dev.gracefuldrain.engine.Engine;
import dev.gracefuldrain.engine.Kind;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.HistoryApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.operations.standin.LogsApis;
import dev.gracefuldrain.operations.standin.WiringApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A team's first day: a clone is installed, {@code init} writes their project, and Pulumi deploys it. */
class OwnProjectIT {
    private static final ExistingGroup WORKER = ExistingGroup.beanstalk("shop-worker", 0);
    private static final Map<String, String> SQSD =
            Map.of("InactivityTimeout", "1800", "VisibilityTimeout", "1900", "ErrorVisibilityTimeout", "30");

    @Test
    void initThenPreviewAndUpThenDoctorAndReport(@TempDir Path scratch, @TempDir Path project) throws IOException {
        Path clone = Clones.clone(Clones.publish(scratch), scratch.resolve("clone"));
        Path repository = MavenLauncher.repositoryWithoutUs(scratch.resolve("repository"));
        MavenLauncher maven = new MavenLauncher(repository);
        maven.maven(clone, Map.of(), List.of("--batch-mode", "install", "-DskipTests", "-Dmaven.javadoc.skip"))
                .succeeded();
        Path jar = clone.resolve("target/graceful-drain-cli.jar");

        try (UnreadAccount account = new UnreadAccount(scratch)) {
            account.add(WORKER, "app");
            account.beanstalk.workers.put("shop-worker", SQSD);
            run(jar, project, account.aws, "init", "--project", ".", "--stack", Engine.STACK, "--region", "eu-west-1");
        }

        Cloud cloud = new Cloud("eu-west-1");
        cloud.addGroup(WORKER);
        cloud.addRole("app");
        try (Engine engine = new Engine(scratch, project, maven, cloud)) {
            engine.configure(Files.readString(project.resolve("Pulumi." + Engine.STACK + ".yaml")));
            engine.up();
        }
        assertThat(maven.discovered()).containsOnly(Map.of("aws", "6.83.0"));
        assertThat(cloud.all(Kind.FUNCTION)).hasSize(1);

        try (LocalAws aws = LocalAws.start(cloud.asStack(MissingNode.getInstance()));
                WiringApis unused = new WiringApis(aws)) {
            new IdentityApis(aws);
            new InstanceApis(aws);
            new LogsApis(aws);
            new HistoryApis(aws);
            new BeanstalkApis(aws).workers.put("shop-worker", SQSD);
            aws.autoScaling().group(WORKER.name()).launch(aws.iam().role("app"));

            assertThat(run(jar, project, aws, "doctor").out())
                    .contains("observed  shop-worker", "graceful-drain " + System.getProperty("project.version"));
            assertThat(run(jar, project, aws, "report").out()).containsPattern("shop-worker +worker +observed");
        } finally {
            // This follows no link, and JUnit would warn of each.
            MoreFiles.deleteRecursively(repository, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static Run run(Path jar, Path folder, LocalAws aws, String... arguments) {
        Map<String, String> variables = new HashMap<>(aws.operator().environment());
        variables.put("AWS_ENDPOINT_URL", aws.endpoint().toString());
        variables.put("AWS_EC2_METADATA_DISABLED", "true");
        Stream<String> java =
                Stream.of(Command.JAVA, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar.toString());
        return Run.in(
                        folder,
                        variables,
                        Stream.concat(java, Stream.of(arguments)).toList())
                .succeeded();
    }
}
