package dev.gracefuldrain.cli;

import static dev.gracefuldrain.cli.DoctorChecksTest.STACK;
import static dev.gracefuldrain.cli.DoctorChecksTest.healthy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.operations.drains.Status;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class DoctorCommandTest {
    private static final String SHARED =
            "dispatcher: shared\n" + STACK.replace("[sidekiq]", "[sidekiq], drainOnSpotInterruption: true");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHealthyStackGetsOneLineForEachEnvironmentAndIsOnlyRead(boolean shared) throws IOException {
        try (Operated on = healthy(shared ? SHARED : STACK)) {
            Ran doctor = on.run("doctor").exited(0);
            assertThat(doctor.out()).isEqualToNormalizingNewlines("""
                    Stack test in account 111122223333, eu-west-1, as arn:aws:sts::111122223333:assumed-role/operator-doctor/operator
                    ready     jobs      will drain (1 instance)
                    ready     mail      will drain (1 instance)
                    ready     shop-web  will drain (1 instance)

                    graceful-drain %s, program sha256 %s, in 3 environments
                    3 environments: 3 ready
                    """.formatted(
                    ScriptProgram.version(), ScriptProgram.TERMINATE.packed().checksum()));
            assertThat(doctor.err()).isEmpty();
            assertThat(on.calls()).isNotEmpty().allMatch(action -> action.matches("(Describe|List|Get|Simulate).*"));
            // What the other environments need of a shared rule does not depend on --env.
            on.run("doctor", "--env", "mail").exited(0);
        }
    }

    @Test
    void aDiscoveredEnvironmentThatIsNotOursToDrainComesWithTheLineThatExcludesIt() throws IOException {
        try (Operated on =
                new Operated("discover: [{name: '*', settings: {steps: [nginx], attachPolicyToRole: app}}]\n")) {
            on.addGroup(ExistingGroup.beanstalk("dotnet", 0));
            on.beanstalk.platforms.put("dotnet", "64bit Windows Server 2022 v2.15 running IIS 10.0");
            Group builders = on.addGroup(new ExistingGroup("win: builders", Map.of()));
            on.instances.windows.add(builders.launch(on.aws.iam().role("app")).id());
            on.addGroup(new ExistingGroup("nodes", Map.of("eks:cluster-name", "main")));

            assertThat(on.run("doctor", "--json").exited(1).problems())
                    .anyMatch(problem -> problem.matches("dotnet fail instances: runs Windows.*exclude: \\[dotnet]"))
                    .anyMatch(problem ->
                            problem.matches("_win.* fail instances: runs Windows.*exclude: \\[\"win: builders\"]"))
                    .anyMatch(problem -> problem.matches("nodes warn instances: belongs to EKS.*exclude: \\[nodes]"));

            on.edit("name: '*'", "name: '*', exclude: [dotnet, \"win: builders\", nodes]");
            on.run("doctor").exited(0);
        }
    }

    @Test
    void aStackWithVeryLongLinesNeedsItsLibrarysDocumentToo() throws IOException {
        try (Operated on = healthy(STACK.replace("[sidekiq]", "[sidekiq], after: [" + Stacks.noise(16 * 1024) + "]"))) {
            on.run("doctor").exited(0);

            on.aws
                    .ssm()
                    .documents()
                    .remove(new Layout("graceful-drain", "test", StackConfig.FLEET, Placement.PER_ENVIRONMENT)
                            .drainLibraryDocument());

            assertThat(on.run("doctor", "--json").exited(1).problems())
                    .anyMatch(problem -> problem.matches("jobs fail document: .*program.* does not exist.*"));
        }
    }

    @Test
    void aSharedDispatcherThatWasNotToldOfAnEntryFailsThatEntryAlone() throws IOException {
        try (Operated on = healthy(SHARED)) {
            on.addGroup(ExistingGroup.beanstalk("newcomer", 0));
            on.edit("  shop-web:", "  newcomer: {steps: [nginx], mode: observe}\n  shop-web:");
            assertThat(on.run("doctor", "--json").exited(1).problems())
                    .allMatch(problem -> problem.startsWith("newcomer "))
                    .anyMatch(problem -> problem.contains(
                            "fail dispatcher: the dispatcher's settings do not list this environment"));
        }
    }

    @Test
    void environmentsThatAreNotMeantToDrainAreNoProblem() throws IOException {
        try (Operated on = new Operated("""
                defaults: {attachPolicyToRole: app, steps: [nginx]}
                environments: {watched: {mode: observe}, paused: {mode: off}, seasonal: {onMissing: skip}}
                """)) {
            on.aws.autoScaling().deleteGroup(on.name("seasonal", "group"));
            assertThat(on.run("doctor", "--json").exited(0).json().findValuesAsText("verdict"))
                    .containsExactly("off", "skipped", "observed");
        }
    }

    @Test
    void discoveryFindsAnEnvironmentThatIsNewerThanTheLastDeploy() throws IOException {
        try (Operated on = new Operated("""
                defaults: {attachPolicyToRole: app, steps: [nginx]}
                discover: [{name: "shop-*"}]
                """)) {
            on.run("doctor").exited(0);
            on.addGroup(ExistingGroup.beanstalk("shop-new", 0));
            assertThat(on.run("doctor", "--json").exited(1).problems())
                    .allMatch(problem -> problem.startsWith("shop-new "))
                    .anyMatch(problem -> problem.contains("fail hook:"));
        }
    }

    @Test
    void acceptingACheckPassesItsWarningsButNeverItsFailures() throws IOException {
        try (Operated on = healthy(STACK)) {
            on.group("mail").putHook(Hook.terminating("other", Duration.ofMinutes(1)));
            assertThat(on.run("doctor", "--accept", "retain,other-hook")
                            .exited(0)
                            .out())
                    .contains("ready     mail", "(accepted)");
            on.group("mail")
                    .putHook(new Hook("other", Hook.TERMINATING, Duration.ofMinutes(1), "ABANDON", Optional.empty()));
            assertThat(on.run("doctor", "--accept", "other-hook").exited(1).out())
                    .contains("broken    mail", "  fail    other-hook: ", "fix: set its default");
            assertThat(on.run("doctor", "--accept", "other-hock").exited(2).err())
                    .contains("other-hock is not a check", "other-hook");
        }
    }

    @Test
    void listsWhatIsNotEnrolledWorkersFirstAsConfigThatLoads() throws IOException {
        try (Operated on = healthy(STACK)) {
            Stream.of("admin", "zip-worker", "1e10", "jobs", "dotnet")
                    .forEach(name -> on.addGroup(ExistingGroup.beanstalk(name, 0)));
            on.beanstalk.workers.put("zip-worker", Map.of());
            on.beanstalk.platforms.put("dotnet", "64bit Windows Server 2022");
            String pasted = on.run("doctor")
                    .exited(0)
                    .out()
                    .lines()
                    .filter(line -> line.startsWith("    "))
                    .map(line -> line.substring(2) + "\n")
                    .collect(Collectors.joining());
            assertThat(pasted).startsWith("  zip-worker: {steps: [auto], mode: observe}\n");
            assertThat(StackConfig.parse(Stacks.raw(STACK + pasted)).environments().stream()
                            .filter(environment -> environment.settings().mode() == Mode.OBSERVE)
                            .map(environment ->
                                    environment.existing().orElseThrow().name()))
                    .containsExactlyInAnyOrder("admin", "zip-worker", "1e10", "jobs");
            assertThat(on.run("doctor", "--env", "mail").exited(0).out()).doesNotContain("zip-worker");
        }
    }

    @Test
    @Tag("large")
    void aThousandEnvironmentsArePagedBatchedAndCheckedThroughThrottling() throws IOException {
        try (Operated on = new Operated(Stacks.fleet(1000, "shared"))) {
            String last = Stacks.environment(999);
            on.aws.ssm().agent(on.instance(last)).setState(Agent.State.CONNECTION_LOST);
            var throttling = Throttling.oneCallIn(7, on.aws);

            Ran doctor = on.run("doctor", "--json").exited(1);

            assertThat(doctor.problems()).singleElement().asString().startsWith(last + " fail instances");
            assertThat(doctor.json().findValuesAsText("verdict"))
                    .hasSize(1000)
                    .filteredOn("ready"::equals)
                    .hasSize(999);
            assertThat(doctor.err()).contains("100 of 1000 environments checked", "1000 of 1000 environments checked");
            assertThat(doctor.err().lines()).hasSizeLessThan(25);
            assertThat(throttling.strikes()).isGreaterThan(500);
            Map<String, Long> answered = on.aws.journal().calls().stream()
                    .filter(Call::succeeded)
                    .collect(Collectors.groupingBy(Call::action, Collectors.counting()));
            assertThat(answered)
                    .containsEntry("DescribeAutoScalingGroups", 10L)
                    .containsEntry("DescribeInstanceInformation", 20L)
                    .containsEntry("DescribeInstances", 5L)
                    .containsEntry("DescribeEnvironments", 3L)
                    .containsEntry("GetFunction", 1L)
                    .containsEntry("GetDocument", 1L)
                    .containsEntry("GetInstanceProfile", 1L);
            assertThat(answered.values().stream().mapToLong(Long::longValue).sum())
                    .isLessThan(4100);
        }
    }

    @Test
    void aProbeFindsTheInstanceWhereAStepMatchesNothingAndSignalsNothing() throws IOException {
        try (Operated on = new Operated(
                Operated.NGINX.replace("steps:", "mode: observe, steps:").replace("web-servers", "\"web {{ x }}\""))) {
            var nginx = on.bootNginx(on.instance("web")).get(0);
            assertThat(on.run("doctor", "--probe").exited(0).out())
                    .contains("probe: nginx: found", "probe: autoscaling: this instance may send heartbeats");

            Instance empty = on.group("web").launch(on.aws.iam().role("app"));
            on.boot(empty);
            on.run("doctor").exited(0);
            assertThat(on.run("doctor", "--probe", "--json").exited(1).problems())
                    .singleElement()
                    .asString()
                    .startsWith("web fail probe: nginx: found no")
                    .contains(empty.id())
                    .doesNotContain(on.instance("web").id());

            assertThat(nginx.signals()).isEmpty();
            assertThat(nginx.start(Work.lasting(Duration.ofMillis(10)))
                            .await(JobState.FINISHED)
                            .runs())
                    .isEqualTo(1);
        }
    }

    @Test
    void aProbeFindsTheInstanceThatCannotReachCloudWatchLogsAndNamesBothCures() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.bootNginx(on.instance("web"));
            Instance cutOff = on.group("web").launch(on.aws.iam().role("app"));
            on.bootNginx(cutOff);
            on.aws.ssm().agent(cutOff).dropPacketsToLogs();

            Ran doctor = on.run("doctor", "--probe", "--json").exited(1);

            assertThat(doctor.problems())
                    .singleElement()
                    .asString()
                    .startsWith("web fail probe: ")
                    .contains(cutOff.id(), "com.amazonaws.eu-west-1.logs", "scriptLogs: false")
                    .doesNotContain(on.instance("web").id());
            assertThat(doctor.json().findValuesAsText("text"))
                    .as("its steps are probed all the same")
                    .anyMatch(text -> text.startsWith("nginx: found") && text.contains(cutOff.id()));
        }
    }

    @Test
    void withoutScriptLogsAnInstanceNeedsNeitherARouteToThemNorTheRights() throws IOException {
        try (Operated on = new Operated(Operated.NGINX.replace("steps:", "scriptLogs: false, steps:"))) {
            on.bootNginx(on.instance("web"));
            on.aws.ssm().agent(on.instance("web")).dropPacketsToLogs();
            on.aws.iam().role("app").putPolicy("no-logs", Policy.denying("logs:*"));

            on.run("doctor", "--probe").exited(0);

            on.edit("scriptLogs: false, ", "");
            assertThat(on.run("doctor").exited(1).out()).contains("scriptLogs is false, not true");
        }
    }

    @Test
    void aProbeWhoseScriptGivesNoVerdictFails() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Fields died = Fields.of("Status", "Failed")
                    .and("StatusDetails", "Failed")
                    .and("ResponseCode", 127)
                    .and("StandardOutputContent", "probe ok metadata: fine")
                    .and("StandardErrorContent", "bash: not found");
            on.aws.api().add(Service.SSM, "GetCommandInvocation", request -> died);
            assertThat(on.run("doctor", "--probe", "--json").exited(1).problems())
                    .singleElement()
                    .asString()
                    .startsWith("web fail probe: the script gave no verdict (Failed, exit code 127: bash: not found)");
        }
    }

    @Test
    void aProbeIsNotSentWithADocumentThatIsNotOurs() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.edit("[nginx]", "[sidekiq]");
            assertThat(on.run("doctor", "--probe", "--json").exited(1).problems())
                    .anyMatch(problem -> problem.startsWith("web unknown probe: not run"));
            assertThat(on.calls()).doesNotContain("SendCommand");
        }
    }

    @Test
    void theRolesUseOfTheKeyAndBothQuietDocumentsAreChecked() throws IOException {
        try (Operated on = new Operated("kmsKey: arn:aws:kms:eu-west-1:111122223333:key/1234abcd\n"
                + Operated.NGINX.replace("steps:", "allowQuiet: true, steps:"))) {
            on.run("doctor").exited(0);
            on.aws.iam().role("app").putPolicy("no", Policy.denying("kms:ReEncrypt*"));
            on.aws.iam().role(on.name("web", "role")).putPolicy("no", Policy.denying("kms:Describe*"));
            on.aws.ssm().documents().keySet().removeIf(name -> name.endsWith(".program"));

            assertThat(on.run("doctor", "--json").exited(1).problems())
                    .satisfiesExactlyInAnyOrder(
                            problem -> assertThat(problem).contains("warn instance-role", "kms:ReEncryptFrom"),
                            problem -> assertThat(problem).contains("warn dispatcher-role", "kms:DescribeKey"),
                            problem -> assertThat(problem).contains("warn document", ".program does not exist"));
            on.aws.ssm().documents().remove(on.name("web", "quietDocument"));
            assertThat(on.run("doctor", "--from-aws").exited(1).out())
                    .contains(on.name("web", "quietDocument") + " does not exist");
        }
    }

    @Test
    void theManualHasEveryCheckAndState() throws IOException {
        String manual = Files.readString(Path.of("docs/operating.md"));
        assertThat(Stream.<Object>concat(Stream.of(Check.values()), Stream.of(Status.State.values())))
                .allSatisfy(name -> assertThat(manual).containsPattern("\n\\| [^|]*`" + name + "`"));
    }
}
