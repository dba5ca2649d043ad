package dev.gracefuldrain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.pulumi.aws.autoscaling.Group;
import com.pulumi.aws.autoscaling.GroupArgs;
import com.pulumi.aws.iam.Role;
import com.pulumi.aws.iam.RoleArgs;
import com.pulumi.core.Output;
import com.pulumi.core.internal.Internal;
import dev.gracefuldrain.config.Keys;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.OnMissing;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.testing.Stacks;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The Java API can do all that the stack file can, and takes what other resources supply. */
class JavaApiTest {
    private static final MadeUpAccount ACCOUNT = new MadeUpAccount(
            "eu-west-1",
            List.of(
                    ExistingGroup.beanstalk("shop-web", 0),
                    ExistingGroup.beanstalk("shop-worker", 0),
                    ExistingGroup.beanstalk("old-worker", 0),
                    new ExistingGroup("mail-worker", Map.of("team", "shop")),
                    new ExistingGroup("mail-staging", Map.of("team", "shop")),
                    new ExistingGroup("jobs", Map.of("team", "shop"))));

    @Test
    void everyConfigKeyHasItsMethod() {
        assertThat(methods(GracefulDrainArgs.Builder.class))
                .containsAll(Keys.SETTINGS.names())
                .contains("renamedFrom");
        assertThat(methods(CommonArgs.Builder.class)).containsAll(Keys.COMMON.names());
        assertThat(methods(Discovery.Builder.class)).containsAll(Keys.DISCOVERY_RULE.names());
        assertThat(Keys.STACK.names())
                .filteredOn(key -> !Keys.COMMON.names().contains(key) && !key.equals("environments"))
                .isSubsetOf(methods(GracefulDrainFleetArgs.Builder.class));
    }

    @Test
    void defaultsAndDiscoveryRegisterWhatTheStackFileDoes() {
        DeployedStack file = MockedProgram.run("test", Stacks.raw("""
                defaults: {steps: [nginx], attachPolicyToRole: web, tags: {team: shop, tier: any}, after: [sync]}
                discover:
                  - {name: "*-worker", only: beanstalk, settings: {steps: [beanstalkWorker], timeout: 1h}}
                  - {tags: {team: shop}, exclude: ["*-staging"]}
                environments:
                  web: {beanstalkEnvironment: shop-web, tags: {tier: web}}
                  queue: {autoScalingGroup: jobs, attachPolicyToRole: false, heartbeatTimeout: 1m}
                  old-worker: {mode: off}
                  gone: {autoScalingGroup: gone, onMissing: skip}
                """), ACCOUNT);

        DeployedStack java = fleet(args -> args.discover(Discovery.builder()
                        .name("*-worker")
                        .only(Discovery.Kind.BEANSTALK)
                        .settings(s -> s.steps(DrainStep.beanstalkWorker()).timeout(Duration.ofHours(1)))
                        .build())
                .discover(Discovery.builder()
                        .tags(Map.of("team", "shop"))
                        .exclude("*-staging")
                        .build())
                .environment("web", Target.beanstalk("shop-web"), s -> s.tags(Map.of("tier", "web")))
                .environment(
                        "queue",
                        Target.autoScalingGroup("jobs"),
                        s -> s.attachPolicyToNoRole().heartbeatTimeout(Duration.ofMinutes(1)))
                .environment("old-worker", Target.beanstalk("old-worker"), s -> s.mode(Mode.OFF))
                .environment("gone", Target.autoScalingGroup("gone"), s -> s.onMissing(OnMissing.SKIP))
                .defaults(s -> s.steps(DrainStep.nginx())
                        .attachPolicyToRole("web")
                        .tags(Map.of("team", "shop", "tier", "any"))
                        .after("sync")));

        assertThat(hooks(java)).containsExactly("mail-worker/hook", "queue/hook", "shop-worker/hook", "web/hook");
        assertThat(java.resources()).isEqualTo(file.resources());
        assertThat(java.warnings()).hasSize(2).isEqualTo(file.warnings());
    }

    @ParameterizedTest
    @EnumSource
    void outputsRegisterWhatTheirTextDoes(Placement placement) {
        DeployedStack text = fleet(args -> args.dispatcher(placement)
                .defaults(s ->
                        s.steps(DrainStep.nginx()).attachPolicyToRole("web").after("sync", "true"))
                .environment("web", Target.beanstalk("shop-web"))
                .environment("queue", Target.autoScalingGroup("jobs")));

        DeployedStack outputs = fleet(args -> args.dispatcher(placement)
                .defaults(s -> s.steps(DrainStep.nginx())
                        .attachPolicyToRole(Output.of("web"))
                        .after(Output.of("sync"), Output.of("true")))
                .environment("web", Target.beanstalk("shop-web"))
                .environment("queue", Target.autoScalingGroup("jobs")));

        assertThat(outputs.resources()).isEqualTo(text.resources());
    }

    @Test
    void aRoleThatIsGivenInTwoWaysGetsOnePolicyAndItsUsersDependOnIt() {
        DeployedStack stack = fleet(args -> {
            Role role = new Role(
                    "worker",
                    RoleArgs.builder()
                            .name("worker-3c4d")
                            .assumeRolePolicy("{}")
                            .build());
            args.defaults(s -> s.steps(DrainStep.nginx()))
                    .environment("web", Target.beanstalk("shop-web"), s -> s.attachPolicyToRole(role))
                    .environment(
                            "queue",
                            Target.autoScalingGroup("jobs"),
                            s -> s.attachPolicyToRole(role.name()).after(Output.format("echo %s", role.arn())));
        });

        assertThat(stack.resources())
                .filteredOn(resource -> resource.name().contains("/instances/"))
                .singleElement()
                .satisfies(policy -> assertThat(policy.inputs().toString()).contains("shop-web", "jobs"));
        RegisteredResource document = Stacks.resource(stack, "Document", "queue/document");
        assertThat(document.inputs().path("content").asText()).contains("role/worker-3c4d");
        assertThat(document.dependencies()).contains("aws:iam/role:Role::worker");
    }

    @Test
    void aSecretLineMakesTheScriptSecret() {
        DeployedStack stack = MockedProgram.run("test", ACCOUNT, context -> {
            var drain = new GracefulDrainComponent(
                    "shop",
                    GracefulDrainArgs.builder(Target.beanstalk("shop-web"))
                            .steps(DrainStep.nginx())
                            .after(Output.ofSecret("notify hunter2"))
                            .build());
            Output<String> content = drain.resources().orElseThrow().document().content();
            context.export("secret", Output.of(Internal.of(content).isSecret()));
            return drain.warnings();
        });

        assertThat(stack.outputs().path("secret").asBoolean()).isTrue();
    }

    @Test
    void aRuleLeavesAGroupThatTheProgramMakesToItsEntry() {
        DeployedStack stack = fleet(args -> {
            Group group = new Group(
                    "jobs",
                    GroupArgs.builder().name("jobs").minSize(0).maxSize(1).build());
            args.defaults(s -> s.steps(DrainStep.nginx()))
                    .discover(Discovery.builder().name("j*").build())
                    .environment("queue", Target.autoScalingGroup(group.name()));
        });

        assertThat(hooks(stack)).containsExactly("queue/hook");
    }

    @Test
    void mistakesAreRefusedWithTheirEnvironment() {
        Consumer<GracefulDrainArgs.Builder> nginx = s -> s.steps(DrainStep.nginx());
        Target shop = Target.beanstalk("shop-web");

        assertThatThrownBy(() -> fleet(args -> args.defaults(nginx)
                        .environment("web", shop, s -> s.attachPolicyToRole(Output.of("arn:aws:iam::1:role/web")))))
                .hasMessageStartingWith("web: attachPolicyToRole: arn:aws:iam::1:role/web is not a role's name");
        assertThatThrownBy(() -> GracefulDrainFleetArgs.builder()
                        .defaults(nginx)
                        .environment("web", shop, s -> s.timeout(Duration.ofHours(49)))
                        .build())
                .hasMessageStartingWith("web.timeout: 49h is more");
        assertThatThrownBy(() -> GracefulDrainFleetArgs.builder()
                        .defaults(nginx)
                        .environment(
                                "web",
                                GracefulDrainArgs.builder(shop)
                                        .steps(DrainStep.nginx())
                                        .build())
                        .build())
                .hasMessageContaining("the fleet's defaults cannot apply");
        assertThatThrownBy(() -> Discovery.builder().exclude("a").build())
                .hasMessageContaining("neither tags nor name");
    }

    private static DeployedStack fleet(Consumer<GracefulDrainFleetArgs.Builder> arguments) {
        return MockedProgram.run("test", ACCOUNT, context -> {
            GracefulDrainFleetArgs.Builder args = GracefulDrainFleetArgs.builder();
            arguments.accept(args);
            return new GracefulDrainFleet("fleet", args.build()).warnings();
        });
    }

    private static List<String> hooks(DeployedStack stack) {
        return stack.resources().stream()
                .map(RegisteredResource::name)
                .filter(name -> name.endsWith("/hook"))
                .toList();
    }

    private static List<String> methods(Class<?> builder) {
        return Stream.of(builder.getMethods()).map(Method::getName).toList();
    }
}
