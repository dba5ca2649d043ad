package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What the real engine shows a user, and what it must not. */
@Execution(ExecutionMode.CONCURRENT)
class MessagesTest {
    private static final String SECRET = "hunter2-s3cr3t";

    private final Cloud cloud = new Cloud("eu-west-1");
    private Engine engine;

    /** The project is the scratch folder, since the program looks at the stack file beside it. */
    @BeforeEach
    void start(@TempDir Path scratch) throws IOException {
        cloud.addGroup(new ExistingGroup("indexers", Map.of()));
        Files.copy(Engine.CHECKOUT.resolve("Pulumi.yaml"), scratch.resolve("Pulumi.yaml"));
        engine = new Engine(scratch, scratch, new JavaLauncher(scratch.resolve("overrides")), cloud);
    }

    @AfterEach
    void stop() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    void previewListsEveryConfigMistakeAndQuotesNoSecret() {
        engine.configure("""
                config:
                  graceful-drain:dispatcher: shard
                  graceful-drain:environments:
                    jobs: {autoScalingGroup: indexers, steps: [sidekiq], timout: 5m}
                """);
        setSecret("graceful-drain:defaults.timeout", SECRET);

        assertThat(refusal())
                .contains("dispatcher: shard is not known", "environments.jobs.timout", "did you mean timeout")
                .contains("defaults.timeout: [secret]")
                .doesNotContain(SECRET);
    }

    @Test
    void previewStopsAtAKeyOfTheNextProviderVersionWithTheCure() {
        engine.configure("""
        config:
          aws:assumeRoles: [{roleArn: "arn:aws:iam::111122223333:role/deploy"}]
          graceful-drain:environments: {jobs: {autoScalingGroup: indexers}}
        """);

        assertThat(refusal())
                .containsOnlyOnce("error: aws:assumeRoles: graceful-drain deploys with version 6")
                .contains("aws:profile");
    }

    @Test
    void previewNamesAMissingGroupAndTheWayOut() {
        engine.configure("""
                config:
                  graceful-drain:defaults: {steps: [nginx]}
                  graceful-drain:environments:
                    jobs: {autoScalingGroup: indexers}
                    shop-wbe: {}
                """);

        assertThat(refusal()).contains("Beanstalk environment shop-wbe was not found in eu-west-1", "onMissing: skip");
    }

    @Test
    void previewRefusesANameThatPulumiWouldTurnIntoAnother() {
        cloud.addGroup(new ExistingGroup("83", Map.of()));
        engine.configure("""
                config:
                  graceful-drain:environments:
                    jobs: {autoScalingGroup: 0123, steps: [nginx]}
                """);

        assertThat(refusal()).contains("line 3", "0123", "put it in quotes");
    }

    @Test
    void aSecretLineReachesTheDocumentButNeitherTheScreenNorTheState() {
        engine.configure("""
                config:
                  graceful-drain:environments:
                    jobs: {autoScalingGroup: indexers, steps: [sidekiq]}
                    shop-gone: {steps: [nginx], onMissing: skip}
                """);
        setSecret("graceful-drain:environments.jobs.after[0]", "ship-logs --token " + SECRET);

        String printed = engine.up().text();

        assertThat(cloud.all(Kind.DOCUMENT).get(0).text("content")).contains(SECRET);
        assertThat(printed).contains("[secret]", "warning: shop-gone: skipped").doesNotContain(SECRET);
        assertThat(engine.state("export").out()).contains("jobs/document").doesNotContain(SECRET);
    }

    private void setSecret(String path, String value) {
        engine.onStack("config", "set", "--secret", "--path", path, value).succeeded();
    }

    private String refusal() {
        String printed = engine.preview().failed().text();
        assertThat(printed).doesNotContain("Exception", "\tat ", "+ aws:");
        return printed;
    }
}
