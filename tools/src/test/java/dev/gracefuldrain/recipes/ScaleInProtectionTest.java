package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.AwsCli;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's script for jobs that outlast a hook, with the real AWS CLI. */
class ScaleInProtectionTest {
    private static final String SCRIPT = TextFiles.read(Path.of("docs/recipes.md"))
            .replaceFirst("(?s).*## Jobs that outlast 48 hours.*?```bash\n(.*?)```.*", "$1");

    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final Group group = aws.autoScaling().createGroup("long jobs");
    private final Instance instance = group.launch(aws.iam().administrator());
    private volatile boolean isProtected;
    private Path folder;

    @BeforeEach
    void serveProtection(@TempDir Path scratch) {
        folder = scratch;
        Programs.require("aws");
        aws.api().add(Service.AUTO_SCALING, "SetInstanceProtection", request -> {
            Group named = aws.autoScaling().group(request.text("AutoScalingGroupName"));
            if (!named.state(instance).equals("InService")) {
                throw request.invalid("The instance is not in InService or EnteringStandby or Standby.");
            }
            isProtected = request.text("ProtectedFromScaleIn").equals("true");
            return Fields.none();
        });
    }

    @AfterEach
    void stop() {
        aws.close();
    }

    @Test
    void theInstanceIsProtectedUntilItsLastJobEnds() {
        CompletableFuture<Run> longJob = CompletableFuture.supplyAsync(
                () -> run("touch started; while [ -e started ] && [ ! -e finish ]; do sleep 0.1; done"));
        Await.until("the long job to start", () -> Files.exists(folder.resolve("started")));
        assertThat(isProtected).isTrue();

        assertThat(run("exit 3").status()).isEqualTo(3);
        assertThat(isProtected).as("after another job has ended").isTrue();

        TextFiles.write(folder.resolve("finish"), "");
        longJob.join().succeeded();
        assertThat(isProtected).isFalse();
    }

    @Test
    void noJobStartsOnAnInstanceThatIsTerminating() {
        group.putHook(Hook.terminating("drain", Duration.ofMinutes(10)));
        group.scaleIn(instance);

        assertThat(run("touch started").failed().err()).contains("not in InService");

        assertThat(folder.resolve("started")).doesNotExist();
    }

    private Run run(String job) {
        Map<String, String> variables = Map.of(
                "INSTANCE_ID", instance.id(),
                "AWS_DEFAULT_REGION", "eu-west-1",
                "PROTECTION_LOCK", folder.resolve("lock").toString());
        return new AwsCli(aws, folder).bash(SCRIPT, variables, "sh", "-c", job);
    }
}
