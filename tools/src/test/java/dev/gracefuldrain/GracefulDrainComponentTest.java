package dev.gracefuldrain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.pulumi.aws.Provider;
import com.pulumi.aws.autoscaling.Group;
import com.pulumi.aws.autoscaling.GroupArgs;
import com.pulumi.aws.iam.Role;
import com.pulumi.aws.iam.RoleArgs;
import com.pulumi.core.Output;
import com.pulumi.core.internal.Internal;
import com.pulumi.resources.ComponentResourceOptions;
import com.pulumi.test.Mocks;
import com.pulumi.test.PulumiTest;
import com.pulumi.test.TestResult;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.testing.Stacks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GracefulDrainComponentTest {
    private static final MadeUpAccount ACCOUNT =
            new MadeUpAccount("cn-north-1", List.of(ExistingGroup.beanstalk("shop", 0)));

    private static GracefulDrainArgs.Builder nginx(Target target) {
        return GracefulDrainArgs.builder(target).steps(DrainStep.nginx());
    }

    /** Mocks as a user writes them: inputs echoed, and an ARN. */
    private static class EchoMocks implements Mocks {
        final List<String> providers = new CopyOnWriteArrayList<>();

        @Override
        public CompletableFuture<ResourceResult> newResourceAsync(ResourceArgs args) {
            if (args.type.startsWith("aws:")) {
                providers.add(args.provider);
            }
            Map<String, Object> state = new HashMap<>(args.inputs);
            state.putAll(Map.of("arn", "arn:" + args.name, "url", "url"));
            return CompletableFuture.completedFuture(ResourceResult.of(Optional.of(args.name), state));
        }

        @Override
        public CompletableFuture<Map<String, Object>> callAsync(CallArgs args) {
            providers.add(args.provider);
            return CompletableFuture.completedFuture(
                    ACCOUNT.invoke(args.token, new ObjectMapper().valueToTree(args.args)));
        }
    }

    @AfterEach
    void cleanUp() {
        PulumiTest.cleanup();
    }

    @Test
    void everyChildAndLookUpUsesTheCallersProvider() {
        EchoMocks mocks = new EchoMocks();
        TestResult result = PulumiTest.withMocks(mocks).runTest(context -> {
            var options = ComponentResourceOptions.builder()
                    .providers(new Provider("other-account"))
                    .build();
            new GracefulDrainComponent(
                    "shop",
                    nginx(Target.beanstalk("shop")).attachPolicyToRole("web").build(),
                    options);
        });

        assertThat(result.exceptions()).isEmpty();
        assertThat(mocks.providers).hasSizeGreaterThan(20).allMatch(provider -> provider.contains("other-account"));
    }

    @Test
    void aLookUpThatErrsFailsEvenWhereAMissingGroupWouldBeSkipped() {
        EchoMocks denied = new EchoMocks() {
            @Override
            public CompletableFuture<Map<String, Object>> callAsync(CallArgs args) {
                return args.token.contains("getAmiIds")
                        ? CompletableFuture.failedFuture(new IllegalStateException("AccessDenied"))
                        : super.callAsync(args);
            }
        };
        TestResult result = PulumiTest.withMocks(denied)
                .runTest(context -> new GracefulDrainComponent(
                        "shop",
                        nginx(Target.beanstalk("shop"))
                                .onMissing(OnMissing.SKIP)
                                .build()));

        assertThat(result.exceptions()).anyMatch(failure -> failure.toString().contains("AccessDenied"));
        assertThat(result.resources())
                .noneMatch(resource -> resource.pulumiResourceType().startsWith("aws:"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSecretScriptIsASecretToPulumi(boolean secret) {
        DeployedStack stack = MockedProgram.run("test", ACCOUNT, context -> {
            var drain = new GracefulDrainComponent(
                    "shop", nginx(Target.beanstalk("shop")).secret(secret).build());
            Output<String> content = drain.resources().orElseThrow().document().content();
            context.export("secret", Output.of(Internal.of(content).isSecret()));
            return drain.warnings();
        });

        assertThat(stack.outputs().path("secret").asText()).isEqualTo(Boolean.toString(secret));
    }

    @Test
    void aloneItOwnsEveryResourceAndExposesThem() {
        DeployedStack stack = MockedProgram.run("test", ACCOUNT, context -> {
            var drain = new GracefulDrainComponent(
                    "shop", nginx(Target.beanstalk(Output.of("shop"))).build());
            context.export(
                    "hook", drain.resources().orElseThrow().hook().orElseThrow().autoscalingGroupName());
            context.export("policy", drain.resources().orElseThrow().instancePolicy());
            assertThat(drain.alarms()).hasSize(4);
            return drain.warnings();
        });

        assertThat(stack.resources())
                .filteredOn(r -> r.type().startsWith("aws:"))
                .allMatch(r -> r.parent().endsWith("GracefulDrainComponent::shop"));
        assertThat(stack.outputs().path("hook").asText())
                .isEqualTo(ACCOUNT.groups().get(0).name());
        assertThat(stack.outputs().path("policy").asText()).contains("arn:aws-cn:autoscaling:cn-north-1:");
        assertThat(Path.of(Stacks.resource(stack, "Function", "shop/dispatcher")
                        .inputs()
                        .at("/code/path")
                        .asText()))
                .isNotEmptyFile();
    }

    @Test
    void takesAGroupAndARoleThatTheSameProgramMakes() {
        DeployedStack stack = MockedProgram.run("test", ACCOUNT, context -> {
            Group group = new Group(
                    "workers",
                    GroupArgs.builder()
                            .name("workers-1a2b")
                            .minSize(0)
                            .maxSize(1)
                            .build());
            Role role = new Role(
                    "worker",
                    RoleArgs.builder()
                            .name("worker-3c4d")
                            .assumeRolePolicy("{}")
                            .build());
            return new GracefulDrainComponent(
                            "jobs",
                            nginx(Target.autoScalingGroup(group.name()))
                                    .attachPolicyToRole(role)
                                    .build())
                    .warnings();
        });

        assertThat(Stacks.resource(stack, "LifecycleHook", "jobs/hook").dependencies())
                .contains("aws:autoscaling/group:Group::workers");
        assertThat(Stacks.resource(stack, "RolePolicy", "jobs/instances/worker")
                        .inputs()
                        .toString())
                .contains("worker-3c4d", "autoScalingGroupName/workers-1a2b");
    }

    @Test
    void aMissingGroupIsAnErrorOrSkipped() {
        assertThatThrownBy(() -> MockedProgram.run(
                        "test",
                        ACCOUNT,
                        context -> new GracefulDrainComponent(
                                        "a",
                                        nginx(Target.beanstalk(Output.of("nope")))
                                                .build())
                                .warnings()))
                .hasMessageContaining("Beanstalk environment nope was not found");

        DeployedStack skipped = MockedProgram.run(
                "test",
                ACCOUNT,
                context -> new GracefulDrainComponent(
                                "a",
                                nginx(Target.beanstalk("nope"))
                                        .onMissing(OnMissing.SKIP)
                                        .build())
                        .warnings());
        assertThat(skipped.resources()).noneMatch(r -> r.type().startsWith("aws:"));
        assertThat(skipped.warnings()).hasSize(1);
    }

    @Test
    void badArgumentsFailAtTheCallThatIsWrong() {
        assertThatThrownBy(() -> Target.beanstalk("db")).isInstanceOf(InvalidValueException.class);
        assertThatThrownBy(() -> GracefulDrainArgs.builder(Target.beanstalk("shop"))
                        .steps(List.of())
                        .build())
                .hasMessageStartingWith("steps:");
        assertThatThrownBy(() -> nginx(Target.beanstalk("shop"))
                        .timeout(Duration.ofHours(49))
                        .build())
                .hasMessageStartingWith("timeout: 49h is more");
    }
}
