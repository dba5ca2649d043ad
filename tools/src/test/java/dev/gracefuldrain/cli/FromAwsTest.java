package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on what is deployed. The stack file that they are given holds only the way to the account. */
@Execution(ExecutionMode.CONCURRENT)
class FromAwsTest {
    private static final String FROM_AWS = "--from-aws";
    private static final String STAGING = """
            aws:region: eu-west-1
            dispatcher: shared
            defaults: {attachPolicyToRole: app, steps: [nginx]}
            environments:
              web: {autoScalingGroup: staging-web}
              docs: {autoScalingGroup: staging-docs, mode: observe}
            """;

    @ParameterizedTest
    @ValueSource(strings = {"perEnvironment", "shared"})
    void doctorFindsWhatItFindsWithTheConfigAndSaysWhatItCouldNotCheck(String dispatcher) throws IOException {
        try (Operated on = DoctorChecksTest.healthy("dispatcher: " + dispatcher + "\n" + DoctorChecksTest.STACK)) {
            assertThat(on.run("doctor", FROM_AWS).exited(0).out())
                    .startsWith("Stack test in account 111122223333, eu-west-1")
                    .contains("3 environments: 3 ready", "Not checked, since that needs the config: whether");

            on.beanstalk.workers.put("mail-worker", Map.of("InactivityTimeout", "3600"));
            on.beanstalk.workers.put("shop-web", Map.of());
            on.group("shop-web").deleteHook(on.name("shop-web", "hook"));
            on.aws.ssm().agent(on.instance("jobs")).setState(Agent.State.CONNECTION_LOST);
            Ran configured = on.run("doctor", "--json").exited(1);
            Ran deployed = on.run("doctor", FROM_AWS, "--json").exited(1);

            assertThat(deployed.problems())
                    .isEqualTo(configured.problems())
                    .anyMatch(problem -> problem.startsWith("shop-web warn sqsd: once nginx has quit"))
                    .anyMatch(problem -> problem.startsWith("shop-web fail hook"));
            assertThat(deployed.json().path("notChecked")).isNotEmpty();
            assertThat(configured.json().path("notChecked")).isEmpty();
        }
    }

    @Test
    void aKeyThatTwoStacksHaveIsNamedWithItsStack() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            deploy(on, MockedProgram.run("staging", Stacks.raw(STAGING)));

            assertThat(on.run("doctor", FROM_AWS).exited(0).out())
                    .startsWith("Stacks staging, test in")
                    .contains(
                            "observed  docs         will drain once its mode is enforce (1 instance), in stack staging");
            assertThat(keys(on, 0)).containsExactly("docs", "staging/web", "test/web");
            assertThat(keys(on, 0, "--env", "web")).containsExactly("staging/web", "test/web");
            assertThat(keys(on, 0, "--env", "staging/*")).containsExactly("docs", "staging/web");
            for (String stack : List.of("staging", "acme/staging", "acme/graceful-drain/staging")) {
                assertThat(keys(on, 0, "--stack", stack)).containsExactly("docs", "web");
            }
            for (String stack : List.of("prod", "acme/other-project/staging")) {
                assertThat(on.run("status", FROM_AWS, "--stack", stack)
                                .exited(1)
                                .err())
                        .contains("nothing of stack " + stack + " is in", "use one of staging, test");
            }
        }
    }

    @Test
    void releaseTakesOnlyTheStackThatIsNamed() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            deploy(on, MockedProgram.run("staging", Stacks.raw(STAGING)));
            disableRules(on);
            Termination ours = scaleIn(on, "web-servers");
            Termination other = scaleIn(on, "staging-web");

            assertThat(on.run("status", FROM_AWS, "--json").exited(0).json().findValuesAsText("environment"))
                    .containsExactly("staging/web", "test/web");
            on.run("release", FROM_AWS, "--all", "--yes", "--stack", "test").exited(0);

            assertThat(ours.isHeld()).isFalse();
            assertThat(other.isHeld()).isTrue();
        }
    }

    @Test
    void whatTheFirstVersionDeployedIsFoundCheckedAndReleased() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            deploy(on, ReleasedStacks.both());
            String old = Layout.stackPrefix("graceful-drain", "old");

            Ran doctor = on.run("doctor", FROM_AWS, "--json").exited(1);
            assertThat(doctor.json().findValuesAsText("key"))
                    .containsExactly("Old.Jobs", "old-admin", "old-shop", "old-watched", "web");
            assertThat(doctor.json().findValuesAsText("verdict"))
                    .containsExactly("ready", "observed", "ready", "unknown", "ready");
            assertThat(doctor.problems())
                    .singleElement()
                    .asString()
                    .contains("did not record whether its mode is observe");
            assertThat(doctor.json().at("/environments/0/stack").asText()).isEqualTo(old);
            assertThat(keys(on, 0, "--stack", "older")).containsExactly("old-admin", "old-shop");
            assertThat(keys(on, 1, "--stack", old)).containsExactly("Old.Jobs", "old-watched");

            disableRules(on);
            Termination held = scaleIn(on, "old-jobs");
            assertThat(on.run("status", FROM_AWS).exited(0).out()).containsPattern("no-command +Old.Jobs i-");
            on.run("release", FROM_AWS, "--all", "--yes").exited(0);
            assertThat(held.released().join().result()).isEqualTo("ABANDON");
        }
    }

    @Test
    void anInstanceIsReleasedEvenIfItsDispatcherCannotBeRead() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            disableRules(on);
            on.aws.faults().add(Fault.deny("GetFunction"));
            Termination held = scaleIn(on, "web-servers");

            assertThat(on.run("doctor", FROM_AWS, "--json").exited(1).problems())
                    .as("its hook is not called stray")
                    .singleElement()
                    .asString()
                    .startsWith("account unknown dispatcher: you may not call lambda:GetFunction");
            assertThat(on.run("status", FROM_AWS).exited(1).out())
                    .contains(
                            "you may not call lambda:GetFunction",
                            on.instance("web").id());
            on.run("release", FROM_AWS, on.instance("web").id(), "--yes").exited(0);
            assertThat(held.isHeld()).isFalse();
        }
    }

    @Test
    void aDeploymentThatHasLostAPartIsNeverPassedOver() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            deploy(on, MockedProgram.run("staging", Stacks.raw(STAGING)));
            disableRules(on);
            on.aws.lambda().functions().remove(on.name("web", "function"));
            assertThat(on.run("doctor", FROM_AWS, "--json").exited(1).problems())
                    .anyMatch(problem -> problem.matches("account fail dispatcher: rule \\S+-web has no function.*"));

            on.aws.eventBridge().rules().clear();
            assertThat(on.run("doctor", FROM_AWS, "--json").exited(1).problems())
                    .anyMatch(problem -> problem.startsWith("web fail rule"))
                    .anyMatch(problem -> problem.matches("account warn stray-hook: .* on group web-servers.*"));

            Termination held = scaleIn(on, "web-servers");
            on.run("release", FROM_AWS, "--all", "--yes").exited(0);
            assertThat(held.isHeld()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"\"version\":1|\"version\":2", "\"scope\"|", "CONTINUE|PERHAPS", "\"hook\":\"g|\"hook\":\"x"})
    void settingsThatCannotBeUsedAreReportedAndHideNoOtherStack(String change) throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            DeployedStack staging = MockedProgram.run("staging", Stacks.raw(STAGING));
            JsonNode file = staging.ofType("aws:lambda/layerVersion:LayerVersion")
                    .get(0)
                    .inputs()
                    .findParent("text");
            int bar = change.indexOf('|');
            ((ObjectNode) file)
                    .put(
                            "text",
                            file.path("text").asText().replace(change.substring(0, bar), change.substring(bar + 1)));
            deploy(on, staging);

            Ran doctor = on.run("doctor", FROM_AWS, "--json").exited(1);

            assertThat(doctor.json().findValuesAsText("verdict")).containsExactly("ready");
            assertThat(doctor.problems())
                    .isNotEmpty()
                    .allMatch(problem -> problem.contains(" dispatcher: the settings of"));
        }
    }

    @Test
    void anEmptyRegionIsNotGoodNews() throws IOException {
        try (Operated on = new Operated("environments: {paused: {mode: off}}\n")) {
            assertThat(on.run("status", FROM_AWS).exited(1).err())
                    .contains("nothing of graceful-drain is in account 111122223333, eu-west-1: --region");
        }
    }

    @Test
    @Tag("large")
    void aThousandEnvironmentsInThreeStacksArePagedAndReadThroughThrottling() throws IOException {
        try (Operated on = new Operated(fleet("a", 440, "shared"))) {
            deploy(on, MockedProgram.run("second", Stacks.raw(fleet("b", 440, "shared"))));
            deploy(on, MockedProgram.run("third", Stacks.raw(fleet("c", 120, "perEnvironment"))));
            disableRules(on);
            Group last = on.aws
                    .autoScaling()
                    .group(ExistingGroup.beanstalk("c-0119", 0).name());
            Instance stuck = last.launch(on.aws.iam().role("c-app"));
            Termination held = last.scaleIn(stuck);
            var throttling = Throttling.oneCallIn(11, on.aws);

            Ran release = on.run("release", FROM_AWS, stuck.id(), "--yes").exited(0);

            assertThat(held.isHeld()).isFalse();
            assertThat(release.err()).contains("122 of 122 dispatchers read");
            assertThat(on.aws.journal().calls().stream()
                            .filter(Call::succeeded)
                            .collect(Collectors.groupingBy(Call::action, Collectors.counting())))
                    .containsEntry("DescribeAutoScalingGroups", 10L)
                    .containsEntry("ListRules", 2L)
                    .containsEntry("DescribeLogGroups", 3L)
                    .containsEntry("GetFunction", 122L)
                    .containsEntry("DescribeLifecycleHooks", 1L);

            on.aws.eventBridge().rules().values().forEach(rule -> rule.setEnabled(true));
            Ran doctor = on.run("doctor", FROM_AWS, "--json", "--env", "*9").exited(0);

            assertThat(doctor.json().findValuesAsText("verdict")).hasSize(100).containsOnly("ready");
            assertThat(doctor.json().path("environments").findValuesAsText("stack"))
                    .containsOnly("second", "test", "third");
            assertThat(doctor.err()).contains("10 of 100 environments checked", "100 of 100 environments checked");
            assertThat(throttling.strikes()).isGreaterThan(50);
        }
    }

    private static String fleet(String prefix, int size, String dispatcher) {
        return Stacks.fleet(
                size, dispatcher, i -> "%s-%04d: {attachPolicyToRole: %s-app}".formatted(prefix, i, prefix));
    }

    /** Adds a stack to the account, with an instance in each of its groups. */
    private static void deploy(Operated on, DeployedStack stack) {
        on.aws.deploy(stack);
        String role = stack.outputs().findPath("instanceRole").asText(Operated.ROLE);
        stack.groups()
                .forEach(group -> on.aws
                        .autoScaling()
                        .group(group.name())
                        .launch(on.aws.iam().role(role)));
    }

    /** With no dispatcher at work, an instance stays held. */
    private static void disableRules(Operated on) {
        on.aws.eventBridge().rules().values().forEach(rule -> rule.setEnabled(false));
    }

    private static Termination scaleIn(Operated on, String name) {
        Group group = on.aws.autoScaling().group(name);
        return group.scaleIn(group.instances().get(0));
    }

    private static List<String> keys(Operated on, int status, String... more) {
        String[] args = Stream.concat(Stream.of("doctor", FROM_AWS, "--json"), Stream.of(more))
                .toArray(String[]::new);
        return on.run(args).exited(status).json().findValuesAsText("key");
    }
}
