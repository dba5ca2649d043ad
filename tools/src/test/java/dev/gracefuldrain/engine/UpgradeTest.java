package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.testing.Released;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stack that the latest release deployed is updated by this version, under the real engine. */
@Execution(ExecutionMode.CONCURRENT)
class UpgradeTest {
    private static final String STACK = """
            config:
              aws:region: eu-west-1
              graceful-drain:dispatcher: %s
              graceful-drain:defaults: {attachPolicyToRole: workers, allowQuiet: true}
              graceful-drain:environments:
                web: {beanstalkEnvironment: shop-web}
                jobs: {autoScalingGroup: indexers, steps: [sidekiq], after: [sync]}
            """;

    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void theDocumentsChangeAndNoHookDoes(String dispatcher, @TempDir Path scratch) throws IOException {
        Cloud cloud = new Cloud("eu-west-1");
        cloud.addRole("workers");
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 0));
        cloud.addGroup(new ExistingGroup("indexers", Map.of()));
        AtomicReference<Path> version = new AtomicReference<>(Released.classes());
        Launcher launcher = (project, variables) -> new JavaLauncher(version.get()).run(project, variables);
        try (Engine engine = new Engine(scratch, Engine.CHECKOUT, launcher, cloud)) {
            engine.configure(STACK.formatted(dispatcher));
            engine.up("--skip-preview");
            assertThat(cloud.takeChanges())
                    .filteredOn(change -> change.isTo(Kind.HOOK))
                    .hasSize(2);

            version.set(scratch.resolve("no-overrides"));
            engine.up("--skip-preview");

            List<Change> changes = cloud.takeChanges();
            assertThat(changes).anyMatch(change -> change.isTo(Kind.DOCUMENT));
            assertThat(changes).noneMatch(change -> change.isTo(Kind.HOOK));
            // A shared dispatcher has a new version of the layer that names its documents.
            assertThat(changes)
                    .filteredOn(change -> change.action() == Change.Action.DELETE)
                    .allMatch(change -> change.isTo(Kind.DOCUMENT) || change.isTo(Kind.LAYER));
        }
    }
}
