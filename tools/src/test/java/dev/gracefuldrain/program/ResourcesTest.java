package dev.gracefuldrain.program;

import static dev.gracefuldrain.testing.Stacks.json;
import static dev.gracefuldrain.testing.Stacks.resource;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResourcesTest {
    private static final String EVERYTHING = """
            aws:region: eu-west-1
            tags: {team: platform}
            permissionsBoundary: arn:aws:iam::111122223333:policy/boundary
            rolePath: /platform/
            logRetentionDays: 7
            defaults: {steps: [nginx], attachPolicyToRole: web}
            environments:
              shop: {tags: {team: shop}, timeout: 2h}
              Jobs.EU:
                newGroup:
                  launchTemplate: lt-0123456789abcdef0
                  subnets: [subnet-1, subnet-2]
                  minSize: 1
                  maxSize: 9
                  scaleOn: {namespace: Sidekiq, metric: Enqueued, dimensions: {Queue: default}, scaleOutAbove: 100, scaleInBelow: 10}
            """;

    private static final Map<String, DeployedStack> DEPLOYED = new HashMap<>();

    private static DeployedStack everything(String dispatcher) {
        return DEPLOYED.computeIfAbsent(dispatcher, key -> Stacks.deploy("dispatcher: " + key + "\n" + EVERYTHING));
    }

    /** A line that changes here deletes and recreates a resource in every user's stack. Add an alias instead. */
    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void namesAndParentsAreThoseInUsersState(String dispatcher) throws IOException {
        List<String> lines = everything(dispatcher).resources().stream()
                .map(r -> (r.key() + " under " + r.parent().replaceFirst(".*:(\\w+)::", "$1 ") + " as "
                                + r.inputs().path("name").asText("-"))
                        .replaceAll("\\b[0-9a-f]{16}\\b", "CONTENT"))
                .sorted()
                .toList();

        assertThat(lines)
                .isEqualTo(Files.readAllLines(Path.of("tools/src/test/resources/names/" + dispatcher + ".txt")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void theHookDependsOnAllThatReleasesAnInstanceAndNothingDependsOnIt(String dispatcher) {
        DeployedStack stack = everything(dispatcher);
        Map<String, RegisteredResource> byKey =
                stack.resources().stream().collect(Collectors.toMap(RegisteredResource::key, r -> r));
        Set<String> needed = new HashSet<>();
        collect(resource(stack, "LifecycleHook", "shop/hook"), byKey, needed);
        String owner = dispatcher.equals("shared") ? "fleet" : "shop";

        for (String type :
                List.of("Function", "Role", "RolePolicy", "LogGroup", "EventRule", "EventTarget", "Permission")) {
            assertThat(needed)
                    .contains(resource(stack, type, owner + "/dispatcher").key());
        }
        assertThat(needed)
                .contains(resource(stack, "RolePolicy", "fleet/instances/web").key());
        assertThat(needed).anyMatch(key -> key.contains("Document::" + owner + "/document"));
        assertThat(stack.resources())
                .allSatisfy(r -> assertThat(r.dependencies()).noneMatch(key -> key.contains("LifecycleHook")));
    }

    private static void collect(RegisteredResource from, Map<String, RegisteredResource> all, Set<String> found) {
        from.dependencies().stream().filter(found::add).forEach(key -> collect(all.get(key), all, found));
    }

    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void everyPolicyPatternDocumentAndDashboardParses(String dispatcher) {
        Set<String> seen = new HashSet<>();
        for (RegisteredResource resource : everything(dispatcher).resources()) {
            resource.inputs().properties().forEach(input -> {
                String text = input.getValue().asText();
                switch (input.getKey()) {
                    case "policy", "assumeRolePolicy" ->
                        assertThat(Policy.parse(text).size()).isPositive();
                    case "eventPattern" -> assertThat(json(text).path("$or")).hasSize(2);
                    case "content" ->
                        assertThat(json(text).path("schemaVersion").asText()).isEqualTo("2.2");
                    case "dashboardBody" ->
                        assertThat(json(text).at("/widgets/0/properties/alarms"))
                                .hasSize(4);
                    default -> {}
                }
                seen.add(input.getKey());
            });
        }
        assertThat(seen).contains("policy", "assumeRolePolicy", "eventPattern", "content", "dashboardBody");
    }

    @Test
    void tagsBoundaryPathAndRetentionAreAppliedWhereverTheyFit() {
        DeployedStack stack = everything("perEnvironment");
        Set<String> untaggable = Set.of(
                "LifecycleHook",
                "EventTarget",
                "Permission",
                "RolePolicy",
                "FunctionEventInvokeConfig",
                "QueuePolicy",
                "Dashboard",
                "BucketObjectv2",
                "BucketPolicy",
                "Policy",
                "Group");

        assertThat(stack.resources())
                .filteredOn(r -> r.type().startsWith("aws:")
                        && !untaggable.contains(r.type().replaceFirst(".*:", "")))
                .allSatisfy(r -> assertThat(r.inputs().at("/tags/team").asText())
                        .as(r.key())
                        .isEqualTo(r.name().startsWith("shop/") ? "shop" : "platform"));
        assertThat(stack.ofType("aws:iam/role:Role")).hasSize(2).allSatisfy(role -> {
            assertThat(role.inputs().path("path").asText()).isEqualTo("/platform/");
            assertThat(role.inputs().path("permissionsBoundary").asText()).endsWith("policy/boundary");
        });
        assertThat(stack.ofType("aws:cloudwatch/logGroup:LogGroup"))
                .hasSize(3)
                .allMatch(r -> r.inputs().path("retentionInDays").asInt() == 7);
    }

    @Test
    void theColdStartBenchmarkUsesTheJvmOptionsThatAreDeployed() {
        JsonNode function =
                resource(everything("shared"), "Function", "fleet/dispatcher").inputs();

        assertThat(Path.of("lambda-handler/src/test/java/dev/gracefuldrain/dispatcher/ColdStart.java"))
                .content()
                .contains(function.requiredAt("/environment/variables/JAVA_TOOL_OPTIONS")
                        .toString());
    }

    @Test
    void theSsmStepOutlastsATwoHourTimeout() {
        JsonNode document = json(resource(everything("perEnvironment"), "Document", "shop/document")
                .inputs()
                .path("content")
                .asText());
        assertThat(document.at("/mainSteps/0/inputs/timeoutSeconds").asInt()).isBetween(7200 + 35, 172_800);
    }

    @Test
    void aBeanstalkGroupGainsOneHookAndNothingElse() {
        DeployedStack stack = Stacks.deploy("environments: {shop: {steps: nginx}}");

        assertThat(stack.resources())
                .filteredOn(r -> r.type().matches("aws:(autoscaling|elasticbeanstalk|ec2|cloudformation|lb|elb).*"))
                .singleElement()
                .satisfies(hook -> {
                    assertThat(hook.type()).endsWith(":LifecycleHook");
                    assertThat(hook.inputs().path("autoscalingGroupName").asText())
                            .isEqualTo(stack.groups().get(0).name());
                });
    }

    @Test
    void theSampleSidekiqHookWaitsTenMinutesAndContinues() {
        DeployedStack sample = MockedProgram.run("dev", StackFile.read(Path.of("Pulumi.dev.yaml")));
        JsonNode hook = resource(sample, "LifecycleHook", "jobs/hook").inputs();

        assertThat(hook.path("heartbeatTimeout").asInt()).isEqualTo(600);
        assertThat(hook.path("defaultResult").asText()).isEqualTo("CONTINUE");
        assertThat(sample.outputs().at("/environments/jobs/hook")).isEqualTo(hook.path("name"));
    }

    @Test
    void theHookDefaultsToContinueEvenWhereWeCompleteWithAbandon() {
        DeployedStack stack = Stacks.deploy("environments: {shop: {steps: nginx, lifecycleActionResult: ABANDON}}");
        assertThat(resource(stack, "LifecycleHook", "shop/hook")
                        .inputs()
                        .path("defaultResult")
                        .asText())
                .isEqualTo("CONTINUE");
    }

    @Test
    void anObservedEnvironmentHasNoHookAndIsNeitherRepairedNorDrainedOnSpot() {
        DeployedStack stack = Stacks.deploy("""
                defaults: {steps: nginx, drainOnSpotInterruption: true}
                environments: {shop: {mode: observe}, blog: {}, wiki: {mode: off}}
                """);

        assertThat(stack.ofType("aws:autoscaling/lifecycleHook:LifecycleHook"))
                .extracting(RegisteredResource::name)
                .containsExactly("blog/hook");
        assertThat(stack.resources()).noneMatch(r -> r.name().startsWith("wiki"));
        for (String key : List.of("shop", "blog")) {
            JsonNode settings = json(resource(stack, "Function", key + "/dispatcher")
                    .inputs()
                    .at("/environment/variables/DRAIN_SETTINGS")
                    .asText());
            assertThat(settings.at("/environments/0/repair").asBoolean()).isEqualTo(key.equals("blog"));
            assertThat(settings.at("/environments/0/spot").asBoolean()).isEqualTo(key.equals("blog"));
        }
    }

    @Test
    void aRenamedEntryKeepsEveryNameAndItsHookUnchanged() {
        DeployedStack before = Stacks.deploy("environments: {shop: {steps: nginx}}");
        DeployedStack after =
                Stacks.deploy("environments: {store: {steps: nginx, beanstalkEnvironment: shop, renamedFrom: shop}}");

        assertThat(after.resources())
                .extracting(RegisteredResource::key)
                .isEqualTo(
                        before.resources().stream().map(RegisteredResource::key).toList());
        assertThat(resource(after, "LifecycleHook", "shop/hook"))
                .isEqualTo(resource(before, "LifecycleHook", "shop/hook"));
    }

    @Test
    void aNewGroupScalesByStepsSoThatADrainNeverBlocksScaleOut() {
        DeployedStack stack = everything("shared");
        JsonNode group = resource(stack, "Group", "Jobs.EU/group").inputs();

        assertThat(group.at("/launchTemplate/id").asText()).isEqualTo("lt-0123456789abcdef0");
        assertThat(resource(stack, "LifecycleHook", "Jobs.EU/hook").dependencies())
                .contains("aws:autoscaling/group:Group::Jobs.EU/group");
        Map.of("scale-out", 1, "scale-in", -1).forEach((part, change) -> {
            RegisteredResource policy = resource(stack, "Policy", "Jobs.EU/" + part);
            JsonNode alarm = resource(stack, "MetricAlarm", "Jobs.EU/" + part).inputs();
            assertThat(policy.inputs().path("policyType").asText()).isEqualTo("StepScaling");
            assertThat(policy.inputs()
                            .at("/stepAdjustments/0/scalingAdjustment")
                            .asInt())
                    .isEqualTo(change);
            assertThat(alarm.at("/alarmActions/0")).isEqualTo(policy.outputs().path("arn"));
            assertThat(alarm.path("threshold").asInt()).isEqualTo(change > 0 ? 100 : 10);
            assertThat(alarm.path("comparisonOperator").asText()).startsWith(change > 0 ? "Greater" : "Less");
        });
    }

    @Test
    void aGivenTopicTakesEveryAlarmAndNoneIsCreated() {
        String topic = "arn:aws:sns:us-east-1:111122223333:pager";
        DeployedStack stack = Stacks.deploy("alarmTopic: " + topic + "\nenvironments: {shop: {steps: nginx}}");

        assertThat(stack.ofType("aws:sns/topic:Topic")).isEmpty();
        assertThat(stack.ofType("aws:cloudwatch/metricAlarm:MetricAlarm"))
                .hasSize(4)
                .allMatch(r -> r.inputs().at("/alarmActions/0").asText().equals(topic));
    }

    @Test
    void theSilenceAlarmExpectsEveryDispatcherButOnlySinceTheLastDeploy() {
        JsonNode alarm = resource(everything("perEnvironment"), "MetricAlarm", "fleet/dispatcher-silent")
                .inputs();

        assertThat(alarm.at("/metricQueries/2/expression").asText())
                .isEqualTo("IF(EPOCH(filled) > 1767225600, 30 - filled, 0)");
        assertThat(alarm.path("threshold").asDouble())
                .isLessThan(alarm.at("/metricQueries/0/metric/period").asInt() / 60.0);
    }

    @Test
    void withNoRoleTheInstancePolicyIsAStackOutput() {
        DeployedStack stack = Stacks.deploy("environments: {shop: {steps: nginx, heartbeatTimeout: 1m}}");

        assertThat(stack.outputs().at("/environments/shop/instancePolicy").asText())
                .contains("CompleteLifecycleAction", "\"shop\"");
        assertThat(stack.resources()).noneMatch(r -> r.name().contains("instances"));
        assertThat(stack.warnings()).singleElement().asString().contains("heartbeatTimeout under 3m");
    }
}
