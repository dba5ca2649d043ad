package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.engine.Change.Action;
import dev.gracefuldrain.rehearsal.Options;
import dev.gracefuldrain.rehearsal.Rehearsal;
import dev.gracefuldrain.rehearsal.RehearsalListener;
import dev.gracefuldrain.rehearsal.RehearsedEnvironment;
import dev.gracefuldrain.rehearsal.Scenario;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The TypeScript example from its first preview to its destruction. Each step starts where the last ended. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TypeScriptExampleTest {
    /** A rehearsal finds an environment's resources in this output. */
    private static final String NAMES = """
            const { mode, group, function: dispatcher, rule, instanceRole } = drain;
            export const environments = { jobs: { mode, group, hook, function: dispatcher, rule, instanceRole } };
            """;

    private final Cloud cloud = new Cloud("eu-west-1");
    private Engine engine;

    @BeforeAll
    void start(@TempDir Path scratch) throws IOException {
        cloud.addRole("workers");
        engine = NodeProject.withPackage(scratch, "shop", cloud);
        Files.writeString(scratch.resolve("index.ts"), NAMES, StandardOpenOption.APPEND);
        engine.configure("config: {aws:region: eu-west-1, shop:subnet: subnet-1, shop:enforce: true}\n");
    }

    @AfterAll
    void stop() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    @Order(1)
    void previewPlansTheHookAndCreatesNothing() {
        Run preview = engine.preview().succeeded();

        assertThat(preview.text()).contains("::jobs/hook]").doesNotContain("Diagnostics:", "not-known-yet");
        assertThat(cloud.takeChanges()).isEmpty();
    }

    @Test
    @Order(2)
    void upPutsTheHookOnTheProgramsGroupOnceItWouldBeServed() {
        engine.up("--skip-preview");

        Thing hook = cloud.all(Kind.HOOK).get(0);
        assertThat(hook.text("autoscalingGroupName"))
                .isEqualTo(cloud.all(Kind.GROUP).get(0).name())
                .startsWith("workers-");
        assertThat(engine.outputs().path("hook").asText()).isEqualTo(hook.text("name"));
        assertThat(cloud.takeChanges())
                .allMatch(change -> new Serving(change.after()).unservedHooks().isEmpty());
    }

    @Test
    @Order(3)
    void aBusyInstanceDrainsThroughWhatWasDeployed() {
        var jobs = new RehearsedEnvironment("jobs", DrainSpec.of(DrainStep.processByPidFile("/run/worker.pid")));

        EnvironmentResult result = Instances.orSkip(() -> Rehearsal.run(
                        cloud.asStack(engine.outputs()),
                        List.of(jobs),
                        Options.of(Scenario.SCALE_IN),
                        RehearsalListener.NONE))
                .environments()
                .get(0);

        assertThat(result.verdict()).as(result.summary()).isEqualTo(Verdict.PASSED);
        assertThat(result.outcomes()).containsExactly("drained");
        assertThat(result.releaseSeconds())
                .as("the release came after the job's end")
                .isNotNull();
    }

    @Test
    @Order(4)
    void aSecondUpChangesNothing() {
        engine.up("--skip-preview", "--expect-no-changes");

        assertThat(cloud.takeChanges()).isEmpty();
    }

    @Test
    @Order(5)
    void destroyDeletesTheHookBeforeTheGroup() {
        engine.destroy();

        assertThat(cloud.takeChanges())
                .allMatch(change -> change.action() == Action.DELETE)
                .map(change -> change.thing().kind())
                .containsSubsequence(Kind.HOOK, Kind.GROUP)
                .containsSubsequence(Kind.HOOK, Kind.FUNCTION);
        assertThat(cloud.managed()).isEmpty();
    }
}
