package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.engine.Change.Action;
import dev.gracefuldrain.rehearsal.Options;
import dev.gracefuldrain.rehearsal.Rehearsal;
import dev.gracefuldrain.rehearsal.RehearsalListener;
import dev.gracefuldrain.rehearsal.RehearsedEnvironment;
import dev.gracefuldrain.rehearsal.Scenario;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * One stack from its first preview to its destruction, under the real engine. Each step starts where the last ended, so
 * the lock keeps them in one thread while other classes run.
 */
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock("the stack's life")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StackLifeTest {
    private static final String HEAD = """
            config:
              aws:region: eu-west-1
              graceful-drain:dispatcher: perEnvironment
              graceful-drain:defaults:
                attachPolicyToRole: workers
                timeout: 10m
              graceful-drain:environments:
            """;
    private static final String WEB =
            "    web: {beanstalkEnvironment: shop-web, steps: [nginx], tags: {team: shop, tier: web}}\n";
    private static final String JOBS =
            "    jobs: {autoScalingGroup: indexers, steps: [{type: process, pidFile: /run/indexer.pid}]}\n";

    /** Its key sorts first, so a resource that was named for its position would move. */
    private static final String BATCH = """
                batch:
                  steps: [sidekiq]
                  newGroup:
                    {launchTemplate: batch, subnets: [subnet-1], minSize: 1, maxSize: 10, desiredCapacity: 2,
                     scaleOn: {namespace: Sidekiq, metric: EnqueuedJobs, scaleOutAbove: 100, scaleInBelow: 10}}
            """;

    private static final List<String> SHARED_BY_ALL =
            List.of("UPDATE ROLE_POLICY fleet/instances/workers", "UPDATE ALARM fleet/dispatcher-silent");

    private final Cloud cloud = new Cloud("eu-west-1");
    private Engine engine;
    private Path overrides;
    private String config = "";

    @BeforeAll
    void start(@TempDir Path scratch) throws IOException {
        cloud.addRole("workers");
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 0));
        cloud.addGroup(new ExistingGroup("indexers", Map.of()));
        cloud.addGroup(new ExistingGroup("indexers-2", Map.of()));
        overrides = scratch.resolve("overrides");
        engine = new Engine(scratch, Engine.CHECKOUT, new JavaLauncher(overrides), cloud);
        configure(HEAD + WEB + JOBS);
    }

    @AfterAll
    void stop() {
        if (engine != null) {
            engine.close();
        }
    }

    @Test
    @Order(1)
    void previewPlansEveryHookWhileArnsAreUnknownAndCreatesNothing() {
        Run preview = engine.preview().succeeded();

        assertThat(preview.out()).contains("::web/hook]", "::jobs/hook]", "output<string>");
        assertThat(cloud.takeChanges()).isEmpty();
    }

    @Test
    @Order(2)
    void upCreatesAHookOnlyOnceItWouldBeServed() {
        assertNoHookWasEverUnserved(up());

        assertThat(hookedGroups())
                .containsExactlyInAnyOrder(
                        ExistingGroup.beanstalk("shop-web", 0).name(), "indexers");
    }

    @Test
    @Order(3)
    void aBusyProcessDrainsThroughWhatWasDeployed() {
        assertDrains("jobs");
    }

    @Test
    @Order(4)
    void aSecondUpChangesNothing() {
        assertThat(up("--expect-no-changes")).isEmpty();
    }

    /** The steps that are tagged large leave the stack as they found it, so the others also run without them. */
    @Test
    @Order(5)
    @Tag("large")
    void reorderingChangesNothing() {
        configure(HEAD + JOBS + WEB.replace("team: shop, tier: web", "tier: web, team: shop"));

        assertThat(up("--expect-no-changes")).isEmpty();
    }

    @Test
    @Order(6)
    @Tag("large")
    void addingAnEnvironmentTouchesOnlyItsOwnResourcesAndTheSharedOnes() {
        configure(config + BATCH);

        List<Change> changes = up();

        assertThat(of("batch", changes)).extracting(Change::action).containsOnly(Action.CREATE);
        assertThat(notOf("batch", changes)).containsExactlyInAnyOrderElementsOf(SHARED_BY_ALL);
        assertThat(hookedGroups()).contains(newGroup().name());
        assertNoHookWasEverUnserved(changes);
    }

    @Test
    @Order(7)
    @Tag("large")
    void upLeavesANewGroupsCapacityToAutoScaling() {
        assertThat(newGroup().text("desiredCapacity")).isEqualTo("2");
        cloud.drift(newGroup(), Map.of("desiredCapacity", 7));
        edit("maxSize: 10", "maxSize: 20");

        assertThat(up("--refresh")).map(Change::toString).containsExactly("UPDATE GROUP batch/group");

        assertThat(newGroup().text("maxSize")).isEqualTo("20");
        assertThat(newGroup().text("desiredCapacity")).isEqualTo("7");
    }

    @Test
    @Order(8)
    @Tag("large")
    void removingAnEnvironmentTakesItsHookFirstAndTouchesNoOtherEnvironment() {
        configure(HEAD + JOBS + WEB);

        List<Change> changes = up();

        assertThat(of("batch", changes)).extracting(Change::action).containsOnly(Action.DELETE);
        assertThat(notOf("batch", changes)).containsExactlyInAnyOrderElementsOf(SHARED_BY_ALL);
        assertHooksWentFirst(changes);
        assertThat(cloud.managed()).noneMatch(thing -> thing.resource().startsWith("batch/"));
    }

    @Test
    @Order(9)
    void anotherTimeoutAndOtherStepsUpdateHooksInPlace() {
        edit("timeout: 10m", "timeout: 20h");
        edit("steps: [nginx]", "steps: [nginx, sidekiq]");

        List<Change> changes = up();

        assertThat(changes).extracting(Change::action).containsOnly(Action.UPDATE);
        assertThat(changes).map(Change::toString).contains("UPDATE HOOK web/hook", "UPDATE DOCUMENT web/document");
    }

    @Test
    @Order(10)
    void renamingAKeyKeepsItsResourcesAndItsHook() {
        edit("jobs: {", "search: {renamedFrom: jobs, ");

        assertThat(up())
                .map(Change::toString)
                .containsExactly("UPDATE FUNCTION jobs/dispatcher", "UPDATE ALARM fleet/dispatcher-silent");
    }

    /** The dispatcher has put a hook on the rebuilt group by now. The plain group's predecessor lives on. */
    @Test
    @Order(11)
    void aRebuiltOrAnotherGroupGetsTheHookAndNoneIsLeftBehind() {
        String rebuilt = ExistingGroup.beanstalk("shop-web", 1).name();
        cloud.add(
                Kind.HOOK,
                Map.of(
                        "autoscalingGroupName",
                        rebuilt,
                        "name",
                        named("web/hook").text("name")));
        cloud.removeGroup(ExistingGroup.beanstalk("shop-web", 0).name());
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 1));
        edit("autoScalingGroup: indexers", "autoScalingGroup: indexers-2");

        up();

        assertThat(hookedGroups()).containsExactlyInAnyOrder(rebuilt, "indexers-2");
        assertThat(cloud.all(Kind.HOOK)).allMatch(Thing::isManaged);
        assertThat(engine.preview().succeeded().out())
                .doesNotContain("to update", "to replace", "to create", "to delete");
    }

    @Test
    @Order(12)
    void sharingTheDispatcherLeavesHooksAloneAndServedThroughout() {
        edit("dispatcher: perEnvironment", "dispatcher: shared");

        assertHooksStayedServed(up());

        assertThat(cloud.all(Kind.FUNCTION)).hasSize(1);
    }

    /** The settings' layer and the document are replaced, and the preview cannot know the new layer's ARN. */
    @Test
    @Order(13)
    void otherStepsUnderASharedDispatcherPlanAndMakeNoChangeToAHook() {
        edit("steps: [nginx, sidekiq]", "steps: [nginx]");

        assertThat(engine.up().out())
                .contains("LayerVersion: (replace)")
                .doesNotContainPattern(":LifecycleHook: \\((?!refresh|same)");

        assertHooksStayedServed(cloud.takeChanges());
        assertThat(cloud.all(Kind.LAYER)).hasSize(1);
        assertThat(cloud.all(Kind.DOCUMENT)).hasSize(2);
    }

    @Test
    @Order(14)
    void unsharingTheDispatcherLeavesHooksAloneAndServedThroughout() {
        edit("dispatcher: shared", "dispatcher: perEnvironment");

        assertHooksStayedServed(up());

        assertThat(cloud.all(Kind.FUNCTION)).hasSize(2);
    }

    @Test
    @Order(15)
    void aNewVersionOfTheDispatcherIsUploadedOnceAndUpdatesEachFunctionInPlace() throws IOException {
        Path folder = Files.createDirectories(overrides.resolve("dev/gracefuldrain"));
        Files.writeString(folder.resolve("dispatcher.zip"), "the next version");

        List<Change> changes = up();

        assertThat(changes)
                .map(Change::toString)
                .containsExactlyInAnyOrder(
                        "DELETE OBJECT fleet/code",
                        "CREATE OBJECT fleet/code",
                        "UPDATE FUNCTION web/dispatcher",
                        "UPDATE FUNCTION jobs/dispatcher",
                        "UPDATE ALARM fleet/dispatcher-silent");
    }

    @Test
    @Order(16)
    void destroyRemovesHooksFirstAndLeavesOnlyWhatWasThereBefore() {
        engine.destroy();

        assertHooksWentFirst(cloud.takeChanges());
        assertThat(cloud.managed()).isEmpty();
        assertThat(cloud.all(Kind.GROUP)).hasSize(3);
        assertThat(cloud.all(Kind.ROLE)).hasSize(1);
    }

    private void assertDrains(String key) {
        List<RehearsedEnvironment> subject =
                StackConfig.parse(StackFile.read(engine.stackFile())).environments().stream()
                        .filter(environment -> environment.key().equals(key))
                        .map(environment -> new RehearsedEnvironment(key, environment.spec()))
                        .toList();
        EnvironmentResult result = Instances.orSkip(() -> Rehearsal.run(
                        cloud.asStack(engine.outputs()),
                        subject,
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

    /** What only watches a drain, or scales its group, may go at any time. */
    private static void assertHooksWentFirst(List<Change> changes) {
        Set<Kind> bystanders = Set.of(Kind.DASHBOARD, Kind.ALARM, Kind.SCALING_POLICY);
        List<Change> deletions = changes.stream()
                .filter(change -> change.action() == Action.DELETE
                        && !bystanders.contains(change.thing().kind()))
                .toList();
        assertThat(deletions.get(0).thing().kind())
                .as("the first of %s", deletions)
                .isEqualTo(Kind.HOOK);
        assertThat(deletions.stream().dropWhile(change -> change.isTo(Kind.HOOK)))
                .noneMatch(change -> change.isTo(Kind.HOOK))
                .extracting(change -> change.thing().kind())
                .contains(Kind.TARGET, Kind.RULE, Kind.PERMISSION, Kind.FUNCTION, Kind.ROLE_POLICY, Kind.DOCUMENT);
    }

    private static void assertHooksStayedServed(List<Change> changes) {
        assertThat(changes).noneMatch(change -> change.isTo(Kind.HOOK));
        assertNoHookWasEverUnserved(changes);
    }

    private static void assertNoHookWasEverUnserved(List<Change> changes) {
        assertThat(changes)
                .isNotEmpty()
                .allSatisfy(change -> assertThat(new Serving(change.after()).unservedHooks())
                        .as("unserved after %s", change)
                        .isEmpty());
    }

    private static List<Change> of(String key, List<Change> changes) {
        return changes.stream()
                .filter(change -> change.thing().resource().startsWith(key + "/"))
                .toList();
    }

    private static List<String> notOf(String key, List<Change> changes) {
        return changes.stream()
                .filter(change -> !change.thing().resource().startsWith(key + "/"))
                .map(Change::toString)
                .toList();
    }

    private List<String> hookedGroups() {
        return cloud.all(Kind.HOOK).stream()
                .map(hook -> hook.text("autoscalingGroupName"))
                .toList();
    }

    private Thing newGroup() {
        return named("batch/group");
    }

    private Thing named(String resource) {
        return cloud.managed().stream()
                .filter(thing -> thing.resource().equals(resource))
                .collect(MoreCollectors.onlyElement());
    }

    /** Each preview would start the program once more. */
    private List<Change> up(String... flags) {
        engine.up(Engine.concat(List.of("--skip-preview"), flags));
        return cloud.takeChanges();
    }

    private void edit(String old, String replacement) {
        assertThat(config).contains(old);
        configure(config.replace(old, replacement));
    }

    private void configure(String yaml) {
        config = yaml;
        engine.configure(yaml);
    }
}
