package dev.gracefuldrain.program;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LeastPrivilegeTest {
    private static final String ODD = "jobs-*-${aws:username}?";
    private static final String KEYS = """
            defaults: {steps: nginx, attachPolicyToRole: web}
            environments: {shop: , shop-eu: , jobs: {autoScalingGroup: '%s', attachPolicyToRole: jobs}}
            """.formatted(ODD);
    private static final DeployedStack STACK = Stacks.deploy(KEYS);

    private static Policy policy(DeployedStack stack, String name) {
        return Policy.parse(Stacks.resource(stack, "RolePolicy", name)
                .inputs()
                .path("policy")
                .asText());
    }

    private static String arn(String service, String resource) {
        return "arn:aws:" + service + ":us-east-1:111122223333:" + resource;
    }

    private static Access run(DeployedStack stack, String key) {
        return Access.to(
                "ssm:SendCommand",
                arn(
                        "ssm",
                        "document/"
                                + stack.outputs()
                                        .path("environments")
                                        .path(key)
                                        .path("document")
                                        .asText()));
    }

    private static Access sendTo(Map<String, String> tags) {
        return Access.to("ssm:SendCommand", arn("ec2", "instance/i-1")).withResourceTags(tags);
    }

    private static Access onGroup(String action, String group, Map<String, String> tags) {
        return Access.to(
                        "autoscaling:" + action, arn("autoscaling", "autoScalingGroup:1:autoScalingGroupName/" + group))
                .withResourceTags(tags);
    }

    private static Map<String, String> environment(String name) {
        return Map.of("elasticbeanstalk:environment-name", name);
    }

    @Test
    void aDispatcherRunsItsOwnDocumentAndNoOther() {
        Policy shop = policy(STACK, "shop/dispatcher");

        assertThat(shop.allows(run(STACK, "shop"))).isTrue();
        assertThat(shop.allows(run(STACK, "shop-eu"))).isFalse();
        assertThat(shop.allows(run(STACK, "shop-eu").withResourceTags(environment("shop"))))
                .isFalse();
        assertThat(shop.allows(Access.to("ssm:SendCommand", "arn:aws:ssm:us-east-1::document/AWS-RunShellScript")))
                .isFalse();
    }

    @Test
    void aDispatcherReachesItsOwnEnvironmentUnderAnyGroupNameAndNoOther() {
        Policy shop = policy(STACK, "shop/dispatcher");

        assertThat(shop.allows(sendTo(environment("shop")))).isTrue();
        assertThat(shop.allows(sendTo(environment("shop-eu")))).isFalse();
        assertThat(shop.allows(sendTo(Map.of()))).isFalse();
        for (String action : List.of("CompleteLifecycleAction", "RecordLifecycleActionHeartbeat", "PutLifecycleHook")) {
            assertThat(shop.allows(onGroup(action, "rebuilt", environment("shop"))))
                    .isTrue();
            assertThat(shop.allows(onGroup(action, "other", environment("shop-eu"))))
                    .isFalse();
            assertThat(shop.allows(onGroup(action, "other", Map.of()))).isFalse();
        }
        for (String action :
                List.of("DeleteLifecycleHook", "TerminateInstanceInAutoScalingGroup", "CreateOrUpdateTags")) {
            assertThat(shop.allows(onGroup(action, "own", environment("shop")))).isFalse();
        }
    }

    @Test
    void wildcardsAndVariablesInAGroupsNameStayText() {
        String lookalike = "jobs-x-${aws:username}y";
        for (String name : List.of("jobs/dispatcher", "fleet/instances/jobs")) {
            assertThat(policy(STACK, name).allows(onGroup("CompleteLifecycleAction", ODD, Map.of())))
                    .isTrue();
            assertThat(policy(STACK, name).allows(onGroup("CompleteLifecycleAction", lookalike, Map.of())))
                    .isFalse();
        }
        Policy jobs = policy(STACK, "jobs/dispatcher");
        assertThat(jobs.allows(sendTo(Map.of("aws:autoscaling:groupName", ODD))))
                .isTrue();
        assertThat(jobs.allows(sendTo(Map.of("aws:autoscaling:groupName", lookalike))))
                .isFalse();
        assertThat(jobs.allows(onGroup("PutLifecycleHook", ODD, Map.of()))).isFalse();
    }

    @Test
    void instancesCanNeitherReadParametersNorSendCommandsNorReachAnotherRolesGroup() {
        Policy web = policy(STACK, "fleet/instances/web");

        assertThat(web.allows(onGroup("CompleteLifecycleAction", "g", environment("shop-eu"))))
                .isTrue();
        assertThat(web.allows(onGroup("CompleteLifecycleAction", ODD, Map.of())))
                .isFalse();
        assertThat(web.allows(onGroup("PutLifecycleHook", "g", environment("shop"))))
                .isFalse();
        assertThat(web.allows(sendTo(environment("shop")))).isFalse();
        for (String action : List.of("ssm:GetParameter", "ssm:GetParameters", "ssm:GetParametersByPath")) {
            assertThat(web.allows(Access.to(action, arn("ssm", "parameter/db"))))
                    .isFalse();
        }
    }

    /** An agent that may list its associations runs them, and an account's may patch and reboot every instance. */
    @Test
    void thePolicyStartsNoStateManagerAssociation() {
        Policy web = policy(STACK, "fleet/instances/web");

        assertThat(web.allows(Access.to("ssm:UpdateInstanceInformation", arn("ec2", "instance/i-1"))))
                .isTrue();
        assertThat(List.of("ssm:ListInstanceAssociations", "ssm:ListAssociations"))
                .noneMatch(action -> web.allows(Access.to(action, arn("ec2", "instance/i-1"))));
    }

    @Test
    void aNewGroupLaunchesItsAgentsOnlyOnceTheirRoleHasThePolicy() {
        DeployedStack stack = Stacks.deploy("""
                environments:
                  jobs:
                    steps: sidekiq
                    attachPolicyToRole: jobs
                    newGroup: {launchTemplate: jobs, subnets: [subnet-1], minSize: 1, maxSize: 2}
                """);

        assertThat(Stacks.resource(stack, "Group", "jobs/group").dependencies())
                .contains(Stacks.resource(stack, "RolePolicy", "fleet/instances/jobs")
                        .key());
    }

    @Test
    void aSharedDispatcherRunsNoOtherStacksDocumentAndReachesNoUnenrolledInstance() {
        DeployedStack prod = MockedProgram.run("prod", Stacks.raw("dispatcher: shared\n" + KEYS));
        DeployedStack prodEu = MockedProgram.run("prod-eu", Stacks.raw("dispatcher: shared\n" + KEYS));
        Policy shared = policy(prod, "fleet/dispatcher");

        assertThat(shared.allows(run(prod, "jobs"))).isTrue();
        assertThat(shared.allows(run(prodEu, "jobs"))).isFalse();
        assertThat(shared.allows(sendTo(environment("shop-eu")))).isTrue();
        assertThat(shared.allows(sendTo(environment("blog")))).isFalse();
    }
}
