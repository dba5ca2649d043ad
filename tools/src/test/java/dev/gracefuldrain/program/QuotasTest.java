package dev.gracefuldrain.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class QuotasTest {
    private static final String ROLE = "aws-elasticbeanstalk-ec2-role";

    private static long awsResources(DeployedStack stack) {
        return stack.resources().stream()
                .filter(r -> r.type().startsWith("aws:"))
                .count();
    }

    private static List<JsonNode> inputs(DeployedStack stack, String type) {
        return stack.resources().stream()
                .filter(r -> r.type().endsWith(":" + type))
                .map(RegisteredResource::inputs)
                .toList();
    }

    private static void assertFitsDefaultQuotas(DeployedStack stack) {
        assertThat(inputs(stack, "EventRule")).hasSizeBetween(1, 100).allSatisfy(rule -> {
            assertThat(rule.path("eventPattern").asText()).hasSizeLessThanOrEqualTo(2048);
            assertThat(rule.path("name").asText()).matches("[.\\w-]{1,64}");
        });
        assertThat(inputs(stack, "Document")).hasSizeBetween(1, 500).allSatisfy(document -> {
            assertThat(document.path("content").asText()).hasSizeLessThan(64 * 1024);
            assertThat(document.path("name").asText()).matches("(?!aws|amazon|amzn)[.\\w-]{3,128}");
        });
        assertThat(inputs(stack, "Function")).allSatisfy(function -> {
            assertThat(function.path("environment").toString()).hasSizeLessThan(4096);
            assertThat(function.path("name").asText()).matches("[\\w-]{1,64}");
        });
        assertThat(inputs(stack, "Role"))
                .allMatch(role -> role.path("name").asText().length() <= 64);
        assertThat(inputs(stack, "Queue"))
                .allMatch(queue -> queue.path("name").asText().length() <= 80);
        assertThat(inputs(stack, "LifecycleHook"))
                .allMatch(hook -> hook.path("name").asText().matches("[\\w/-]{1,255}"));
        assertThat(inputs(stack, "Policy"))
                .allMatch(p -> p.path("policy").asText().length() <= 6144
                        && p.path("name").asText().length() <= 128);
        assertThat(inputs(stack, "RolePolicy").stream()
                        .collect(Collectors.groupingBy(
                                p -> p.path("role").asText(),
                                Collectors.summingInt(
                                        p -> p.path("policy").asText().length()))))
                .allSatisfy((role, size) -> assertThat(size).isLessThanOrEqualTo(role.equals(ROLE) ? 5120 : 10_240));
        assertThat(inputs(stack, "RolePolicyAttachment").stream()
                        .collect(Collectors.groupingBy(a -> a.path("role").asText(), Collectors.counting())))
                .allSatisfy((role, count) -> assertThat(count).isLessThanOrEqualTo(role.equals(ROLE) ? 7 : 10));
        assertThat(inputs(stack, "MetricAlarm")).hasSize(4);
    }

    @Test
    void aHundredEnvironmentsFitWithADispatcherEachAndOneUploadOfTheCode() {
        DeployedStack stack = Stacks.deploy(Stacks.fleet(100, "perEnvironment"));

        assertFitsDefaultQuotas(stack);
        JsonNode zip = Stacks.resource(stack, "BucketObjectv2", "fleet/code").inputs();
        assertThat(inputs(stack, "Function"))
                .hasSize(100)
                .allMatch(f -> !f.has("code") && f.path("s3Key").equals(zip.path("key")));
    }

    @Test
    void aThousandEnvironmentsFitWithASharedDispatcherAndEachIsInBothRoles() {
        DeployedStack stack = Stacks.deploy(Stacks.fleet(1000, "shared"));

        assertFitsDefaultQuotas(stack);
        assertThat(inputs(stack, "LifecycleHook")).hasSize(1000);
        assertThat(inputs(stack, "Document")).hasSize(1);
        assertThat(awsResources(stack) - awsResources(Stacks.deploy(Stacks.fleet(1, "shared"))))
                .isBetween(999L, 2 * 999L);
        for (String purpose : List.of("fleet/instances", "fleet/dispatcher")) {
            List<Policy> policies = stack.resources().stream()
                    .filter(r -> r.name().startsWith(purpose) && r.inputs().has("policy"))
                    .map(r -> Policy.parse(r.inputs().path("policy").asText()))
                    .toList();
            for (int i = 0; i <= 1000; i++) {
                Access complete = Access.to(
                                "autoscaling:CompleteLifecycleAction",
                                "arn:aws:autoscaling:ap-northeast-1:111122223333:autoScalingGroup:1:autoScalingGroupName/g")
                        .withResourceTags(Map.of("elasticbeanstalk:environment-name", Stacks.environment(i)));
                assertThat(policies.stream().anyMatch(policy -> policy.allows(complete)))
                        .as(purpose + i)
                        .isEqualTo(i < 1000);
            }
        }
    }

    @Test
    @Tag("large")
    void theLongestNamesOfPlainGroupsStillFit() {
        assertFitsDefaultQuotas(Stacks.deploy(Stacks.fleet(
                20,
                "shared",
                i -> "K" + "k".repeat(100) + i + ": {autoScalingGroup: '" + "é*".repeat(120) + i + "'}")));
        assertFitsDefaultQuotas(Stacks.deploy(
                Stacks.fleet(1, "perEnvironment", i -> "a: {autoScalingGroup: '" + "é".repeat(255) + "'}")));
    }

    @Test
    void tooManyRulesAreRefusedWithTheWayOut() {
        assertThatThrownBy(() -> Stacks.deploy(Stacks.fleet(301, "perEnvironment")))
                .hasMessageContainingAll(
                        "301 EventBridge rules, and the quota is 300", "dispatcher: shared", "quotas.rules");
        assertThatThrownBy(() ->
                        Stacks.deploy(Stacks.fleet(101, "perEnvironment").replace("ap-northeast-1", "eu-south-1")))
                .hasMessageContaining("the quota is 100");
    }

    @Test
    void tooManyDistinctDocumentsOrGroupsAreRefusedByTheAccountsOwnQuota() {
        String fleet = Stacks.fleet(
                3,
                "shared",
                i -> "e%d: {timeout: %dm, newGroup: {launchTemplate: abc, subnets: subnet-1, minSize: 0, maxSize: 1}}"
                        .formatted(i, i + 1));

        assertThatThrownBy(() -> Stacks.deploy(fleet + "quotas: {documents: 2, groups: 2}"))
                .hasMessageContainingAll("3 SSM documents, and the quota is 2", "3 new Auto Scaling groups");
    }

    @Test
    void theLibraryOfAStackWithVeryLongLinesCountsAsADocument() {
        String fleet = Stacks.fleet(1, "shared", i -> "shop: {after: [" + Stacks.noise(16 * 1024) + "]}");

        assertThatThrownBy(() -> Stacks.deploy(fleet + "quotas: {documents: 1}"))
                .hasMessageContaining("2 SSM documents, and the quota is 1");
    }

    @Test
    void tooManyPoliciesOnARoleAreRefusedUnlessTheQuotaWasRaised() {
        String fleet = Stacks.fleet(160, "shared", i -> "g" + i + ": {autoScalingGroup: " + "g".repeat(250) + i + "}");

        assertThatThrownBy(() -> Stacks.deploy(fleet))
                .hasMessageContainingAll(
                        "managed policies on role " + ROLE, "the shared dispatcher's role", "quotas.policiesPerRole");
        assertThat(inputs(Stacks.deploy(fleet + "quotas: {policiesPerRole: 20}"), "LifecycleHook"))
                .hasSize(160);
    }

    @Test
    void theStacksTagsCountTowardsAnEnvironmentsFifty() {
        String thirty =
                IntStream.range(0, 30).mapToObj(i -> "KEY" + i + ": v").collect(Collectors.joining(", ", "{", "}"));
        assertThatThrownBy(() -> Stacks.deploy("tags: " + thirty + "\nenvironments: {shop: {steps: nginx, tags: "
                        + thirty.replace("KEY", "own") + "}}"))
                .hasMessageContaining("shop: tags: 60 are more than a resource can have");
    }
}
