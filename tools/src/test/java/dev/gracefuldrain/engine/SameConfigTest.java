package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.Placement;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The CLI reads a stack file to the same config that the real engine delivers to the program. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SameConfigTest {
    private final AtomicReference<RawConfig> delivered = new AtomicReference<>();
    private Engine engine;

    @BeforeAll
    void start(@TempDir Path scratch) throws IOException {
        Launcher recorder = (project, variables) -> {
            delivered.set(RawConfig.fromEnvironment(variables));
            return new Run(List.of(), 0, "", "");
        };
        engine = new Engine(scratch, Engine.CHECKOUT, recorder, new Cloud("eu-west-1"));
    }

    @AfterAll
    void stop() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    void withAnchorsAndMerges() {
        StackConfig config = readBothWays("""
                config:
                  other:templates:
                    slow: &slow {timeout: 2h, steps: &web [nginx], tags: {pace: slow}}
                    quick: &quick {timeout: 90s, mode: observe}
                  graceful-drain:environments:
                    alias: *slow
                    first-wins: {<<: [*quick, *slow]}
                    own-wins:
                      timeout: 3h
                      <<: *slow
                    plain: {steps: *web}
                """);

        assertThat(config.environments())
                .extracting(environment -> environment.spec().timing().timeout())
                .containsExactly(
                        Duration.ofHours(2), Duration.ofSeconds(90), Duration.ofHours(3), Duration.ofMinutes(10));
    }

    @Test
    void savedOnWindows() {
        StackConfig config = readBothWays("\uFEFF" + """
                config:
                  aws:region: eu-west-1
                  graceful-drain:environments:
                    shop-web:
                      steps: nginx
                      after:
                        - |
                          echo "größe"
                          echo two
                        - >-
                          echo folded
                          line
                """.replace("\n", "\r\n"));

        assertThat(config.environments().get(0).spec().after())
                .containsExactly("echo \"größe\"\necho two\n", "echo folded line");
    }

    @Test
    void withEmptyEntries() {
        StackConfig config = readBothWays("""
                config:
                  graceful-drain:tags:
                  graceful-drain:defaults: {steps: [nginx], after: [], tags: {blank: , none: null}}
                  graceful-drain:environments:
                    bare:
                    braces: {}
                    tilde: ~
                    blank-key: {timeout: }
                """);

        assertThat(config.environments())
                .extracting(Environment::key)
                .containsExactly("bare", "blank-key", "braces", "tilde");
    }

    @Test
    void withDigitsAndWordsThatYamlCouldTakeForOtherThings() {
        StackConfig config = readBothWays("""
                config:
                  graceful-drain:logRetentionDays: 14
                  graceful-drain:tags: {cost: 1.5, code: 123456789012345678, country: no, shift: 1:30, live: True, 7: seven}
                  graceful-drain:defaults: {steps: [{type: port, port: 8080}], drainOnSpotInterruption: yes}
                  graceful-drain:environments:
                    2024: {}
                    a: {autoScalingGroup: 123456789012}
                    b: {autoScalingGroup: "0123", lifecycleActionResult: abandon, steps: {type: process, match: x, signal: SIGQUIT}}
                    c: {autoScalingGroup: on, mode: off}
                """);

        assertThat(config.environments())
                .extracting(environment ->
                        environment.existing().map(GroupRef::name).orElseThrow())
                .containsExactly("2024", "123456789012", "0123", "on");
        assertThat(config.environments().get(3).settings().mode()).isEqualTo(Mode.OFF);
        assertThat(config.tags()).containsAllEntriesOf(Map.of("code", "123456789012345678", "country", "no"));
    }

    @Test
    void withKeysThatHaveNoNamespaceOrAnotherProgramsOrJsonText() {
        StackConfig config = readBothWays("""
                config:
                  dispatcher: shared
                  graceful-drain:config:rolePath: /drain/
                  defaults: '{"steps": ["nginx"]}'
                  environments: {shop-web: {}}
                  other:dispatcher: {anything: [0123, 2024-01-01]}
                """);

        assertThat(config.placement()).isEqualTo(Placement.SHARED);
        assertThat(config.rolePath()).contains("/drain/");
    }

    @Test
    void asConfigSetWritesIt() {
        engine.configure("");
        engine.onStack(
                        "config",
                        "set-all",
                        "--path",
                        "--plaintext",
                        "environments.jobs.autoScalingGroup=0123",
                        "--plaintext",
                        "environments.jobs.steps[0].type=port",
                        "--plaintext",
                        "environments.jobs.steps[0].port=8080",
                        "--plaintext",
                        "environments.jobs.steps[0].optional=true",
                        "--plaintext",
                        "environments.jobs.steps[1]=sidekiq",
                        "--plaintext",
                        "environments.jobs.drainOnSpotInterruption=True",
                        "--plaintext",
                        "environments[\"shop.web\"].beanstalkEnvironment=2024",
                        "--plaintext",
                        "environments[\"shop.web\"].steps=nginx",
                        "--plaintext",
                        "tags.cost=1.50",
                        "--plaintext",
                        "logRetentionDays=14")
                .succeeded();

        StackConfig config = readBothWays();

        assertThat(config.environments()).extracting(Environment::key).containsExactly("jobs", "shop.web");
        assertThat(config.environments().get(0).existing()).contains(GroupRef.ofGroup("0123"));
        assertThat(config.tags()).containsEntry("cost", "1.50");
    }

    /** Only the engine can decrypt a value, so the two agree on all but that. */
    @Test
    void withSecureValues() {
        engine.configure("config:\n  graceful-drain:environments: {shop-web: {steps: [nginx]}}\n");
        engine.onStack("config", "set", "--secret", "--path", "defaults.after[0]", "ship-logs --token hunter2")
                .succeeded();
        RawConfig read = StackFile.read(engine.stackFile());
        engine.preview().succeeded();

        assertThat(read.secretKeys())
                .containsExactly("graceful-drain:defaults")
                .isEqualTo(delivered.get().secretKeys());
        assertThat(StackConfig.parse(read))
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*\\.after")
                .isEqualTo(StackConfig.parse(delivered.get()));
    }

    private StackConfig readBothWays(String yaml) {
        engine.configure(yaml);
        return readBothWays();
    }

    private StackConfig readBothWays() {
        RawConfig read = StackFile.read(engine.stackFile());
        engine.preview().succeeded();

        assertThat(read.get("aws:region")).isEqualTo(delivered.get().get("aws:region"));
        StackConfig config = StackConfig.parse(read);
        assertThat(config).isEqualTo(StackConfig.parse(delivered.get()));
        return config;
    }
}
