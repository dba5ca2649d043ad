package dev.gracefuldrain.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import com.google.common.io.Resources;
import dev.gracefuldrain.CommonArgs;
import dev.gracefuldrain.Discovery;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.GracefulDrainFleetArgs;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** TypeScript programs that use the Pulumi package, under the real engine. */
@Execution(ExecutionMode.CONCURRENT)
class PackageTest {
    private static final String SAME_FLEET = """
            dispatcher: shared
            tags: {team: shop}
            logRetentionDays: 7
            defaults: {attachPolicyToRole: workers, timeout: 30m}
            environments:
              jobs:
                autoScalingGroup: indexers
                steps: [sidekiq, {type: process, pidFile: /run/indexer.pid, signal: QUIT}]
                after: [sync]
              gone: {autoScalingGroup: gone, onMissing: skip}
            discover: {name: shop-*, settings: {steps: [{type: port, port: 8080}]}}
            """;

    private final Cloud cloud = new Cloud("eu-west-1");

    @TempDir
    Path scratch;

    /** With the default provider switched off, any child or look-up that missed the explicit one would fail. */
    @Test
    void javaTypeScriptAndTheStackFileRegisterTheSameResourcesAndTheCallersProviderIsUsed() throws IOException {
        cloud.addRole("workers");
        cloud.addGroup(new ExistingGroup("indexers", Map.of()));
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 0));
        DeployedStack file = MockedProgram.run(Engine.STACK, Stacks.raw(SAME_FLEET), cloud.account());
        DeployedStack java = MockedProgram.run(
                Engine.STACK, cloud.account(), context -> new GracefulDrainFleet("fleet", sameFleet()).warnings());

        try (Engine engine = project("same-fleet.ts")) {
            engine.configure("config: {pulumi:disable-default-providers: [aws]}\n");
            Run up = engine.up("--skip-preview");

            assertThat(up.text()).contains(file.warnings().get(0));
            assertThat(engine.outputs()).isEqualTo(file.outputs());
        }

        assertThat(java.resources()).isEqualTo(file.resources());
        Map<String, Thing> made = cloud.managed().stream()
                .collect(Collectors.toMap(thing -> thing.kind().token() + "::" + thing.resource(), thing -> thing));
        List<RegisteredResource> wanted = file.resources().stream()
                .filter(resource -> resource.type().startsWith("aws:"))
                .toList();
        assertThat(made)
                .containsOnlyKeys(wanted.stream().map(RegisteredResource::key).toList());
        assertThat(cloud.all(Kind.HOOK)).hasSize(2);
        for (RegisteredResource resource : wanted) {
            JsonNode state = made.get(resource.key()).json();
            resource.inputs()
                    .properties()
                    .forEach(input -> assertThat(comparable(state.path(input.getKey())))
                            .as("%s of %s", input.getKey(), resource.key())
                            .isEqualTo(comparable(input.getValue())));
        }
    }

    @Test
    void unknownAndSecretInputsAndTheirDependenciesReachTheResources() throws IOException {
        cloud.addGroup(ExistingGroup.beanstalk("shop-web", 0));
        try (Engine engine = project("outputs.ts")) {
            engine.configure("config: {aws:region: eu-west-1}\n");
            Run up = engine.up();
            String state = engine.state("export").out();
            JsonNode resources = engine.state("export").json().at("/deployment/resources");

            assertThat(up.text())
                    .contains("fleet: environments.second.tags.topic: is not known until the update")
                    .doesNotContain("autoScalingGroup: is not known", "hunter2");
            assertThat(state).doesNotContain("hunter2", "not-known-yet");
            assertThat(engine.outputs().path("skipped")).map(JsonNode::asText).containsExactly("gone");
            assertThat(dependencies(resources, "first/hook")).contains("first").doesNotContain("second");
            assertThat(dependencies(resources, "fleet")).contains("first", "second", "worker", "alerts");
            assertThat(dependencies(resources, "shop-web")).contains("second");
            assertThat(named(resources, "shop-web/hook").path("protect").asBoolean())
                    .isTrue();
        }

        Thing topic = cloud.all(Kind.TOPIC).stream()
                .filter(thing -> thing.resource().equals("alerts"))
                .findFirst()
                .orElseThrow();
        assertThat(cloud.all(Kind.DOCUMENT))
                .map(document -> document.text("content"))
                .anyMatch(script -> script.contains("notify hunter2"))
                .anyMatch(script -> script.contains("echo " + topic.text("arn")));
        assertThat(cloud.all(Kind.ROLE_POLICY))
                .filteredOn(policy -> policy.text("role").startsWith("worker-"))
                .singleElement()
                .satisfies(policy -> assertThat(policy.text("policy")).contains("/first-", "/second-"));
    }

    @Test
    void aMisspeltKeyGetsOurMessageWithTheSuggestionAndNoStackTrace() throws IOException {
        try (Engine engine = project("mistakes.ts")) {
            engine.configure("config: {aws:region: eu-west-1}\n");

            assertThat(engine.preview().failed().text())
                    .contains(
                            "timeuot: is not a key here: did you mean timeout?",
                            "steps[0].pidfile: is not a key here: did you mean pidFile?")
                    .doesNotContain("environments.")
                    .doesNotContainPattern("(?m)^\\s+at ");
        }
    }

    @Test
    void aCallersKeyOfTheNextProviderVersionGetsOneMessageWithTheCure() throws IOException {
        try (Engine engine = project("same-fleet.ts")) {
            Files.writeString(scratch.resolve("index.ts"), """
        import { GracefulDrainComponent } from "graceful-drain";
        new GracefulDrainComponent("jobs", { autoScalingGroup: "indexers" });
        """);
            engine.configure("config: {aws:assumeRoles: [{roleArn: deploy}]}\n");

            assertThat(engine.preview().failed().text())
                    .containsOnlyOnce("set aws:profile")
                    .doesNotContainPattern("(?m)^\\s+at ");
        }
    }

    private Engine project(String program) throws IOException {
        Engine engine = NodeProject.withPackage(scratch, "graceful-drain", cloud);
        Files.write(scratch.resolve("index.ts"), Resources.toByteArray(Resources.getResource(getClass(), program)));
        return engine;
    }

    private static GracefulDrainFleetArgs sameFleet() {
        return GracefulDrainFleetArgs.builder()
                .dispatcher(Placement.SHARED)
                .common(CommonArgs.builder()
                        .tags(Map.of("team", "shop"))
                        .logRetentionDays(7)
                        .build())
                .defaults(each -> each.attachPolicyToRole("workers").timeout(Duration.ofMinutes(30)))
                .environment(
                        "jobs",
                        Target.autoScalingGroup("indexers"),
                        own -> own.steps(
                                        DrainStep.sidekiq(),
                                        DrainStep.processByPidFile("/run/indexer.pid")
                                                .withSignal(Signal.QUIT))
                                .after("sync"))
                .environment("gone", Target.autoScalingGroup("gone"), own -> own.onMissing(OnMissing.SKIP))
                .discover(Discovery.builder()
                        .name("shop-*")
                        .settings(found -> found.steps(DrainStep.port(8080)))
                        .build())
                .build();
    }

    /** The engine adds a hash to each file, and the stand-in makes up a layer's version and a function's time of deployment. */
    private static String comparable(JsonNode input) {
        return input.toString()
                .replaceAll("\"hash\":\"\\w+\",|,\"hash\":\"\\w+\"(?=})", "")
                .replaceAll("(:layer:[\\w-]+):\\d+", "$1")
                .replaceAll("(EPOCH\\(filled\\)) > \\d+", "$1");
    }

    private static JsonNode named(JsonNode resources, String name) {
        return Streams.stream(resources)
                .filter(resource -> resource.path("urn").asText().endsWith("::" + name))
                .findFirst()
                .orElseThrow();
    }

    private static List<String> dependencies(JsonNode resources, String name) {
        return Streams.stream(named(resources, name).path("dependencies"))
                .map(urn -> urn.asText().replaceFirst(".*::", ""))
                .toList();
    }
}
