package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.config.Environment;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Mode;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitCommandTest {
    private UnreadAccount account;

    @BeforeEach
    void start(@TempDir Path folder) {
        account = new UnreadAccount(folder);
        account.add(environment("shop-web"), "beanstalk", "beanstalk");
        account.add(environment("shop-worker"), "beanstalk");
        account.add(group("indexers"), "indexer");
    }

    @AfterEach
    void stop() {
        account.close();
    }

    @Test
    void everyEnvironmentAndGroupIsObservedWithItsRoleAndNothingIsChanged() throws IOException {
        account.add(ExistingGroup.beanstalkTemporary("shop-web"), "beanstalk");
        account.add(group("no role"));
        account.add(group("changing"), "old", "new");

        String file = account.stackFile();

        assertThat(roles(file))
                .isEqualTo(Map.of(
                        "shop-web", "beanstalk",
                        "shop-worker", "beanstalk",
                        "indexers", "indexer",
                        "no role", "",
                        "changing", ""));
        assertThat(entries(file)).allSatisfy(entry -> {
            assertThat(entry.settings().mode()).isEqualTo(Mode.OBSERVE);
            assertThat(entry.spec().steps()).containsExactly(DrainStep.auto());
        });
        assertThat(file).contains("\n    shop-web: {}\n", "several roles (new, old)", "No instance role was found");
        assertThat(account.aws.journal().calls())
                .extracting(Call::action)
                .allMatch(action -> action.matches("(Describe|Get).*"));
    }

    @Test
    void aGroupWithNoInstanceHasTheRoleThatItsNextWouldHave() throws IOException {
        Fields template = Fields.of("LaunchTemplateId", "lt-1").and("Version", "$Latest");
        empty("templated", "LaunchTemplate", template);
        empty(
                "mixed",
                "MixedInstancesPolicy",
                Fields.of(
                        "LaunchTemplate",
                        Fields.of("LaunchTemplateSpecification", Fields.of("LaunchTemplateId", "lt-1"))));
        empty("configured", "LaunchConfigurationName", "old");
        account.instances.launchProfiles.putAll(Map.of(
                "lt-1 $Latest", "indexer",
                "lt-1 $Default", "arn:aws:iam::111122223333:instance-profile/team/beanstalk",
                "old", "indexer"));

        assertThat(roles(account.stackFile()))
                .containsAllEntriesOf(Map.of("templated", "indexer", "mixed", "beanstalk", "configured", "indexer"));
    }

    @Test
    void whatIsNotOursToDrainIsLeftOutWithTheReason() throws IOException {
        account.add(environment("dotnet"), "beanstalk");
        account.beanstalk.platforms.put("dotnet", "64bit Windows Server 2022 v2.15 running IIS 10.0");
        account.add(environment("multi"), "beanstalk");
        account.beanstalk.platforms.put("multi", "64bit Amazon Linux 2023 v4.1.0 running ECS");
        account.add(group("builders"), "indexer");
        account.instances.windows.add(find("builders").instances().get(0).id());
        account.add(group("cluster").tagged(Map.of("AmazonECSManaged", "")));
        account.add(group("nodes").tagged(Map.of("kubernetes.io/cluster/main", "owned")));
        account.add(group("hooked\nmode: enforce"));
        find("hooked\nmode: enforce").putHook(Hook.terminating("lifecycled", Duration.ofMinutes(5)));
        empty("going", "Status", "Delete in progress");
        account.add(ExistingGroup.beanstalk("rebuilt", 0));
        account.add(ExistingGroup.beanstalk("rebuilt", 1));

        Ran ran = account.init("--json").exited(0);

        String file = Files.readString(account.file());
        assertThat(roles(file)).containsOnlyKeys("shop-web", "shop-worker", "indexers");
        assertThat(file)
                .contains("dotnet runs Windows", "builders runs Windows", "multi belongs to ECS")
                .contains("cluster belongs to ECS", "nodes belongs to EKS", "going is being deleted")
                .contains("\"hooked\\nmode: enforce\" has another tool's termination hook, lifecycled")
                .contains("rebuilt has 2 permanent groups");
        assertThat(ran.json().path("leftOut")).hasSize(8);
        assertThat(ran.json().at("/added/0/role").asText()).isEqualTo("beanstalk");
    }

    @Test
    void aStackThatIsDeployedAlreadyIsWarnedOf() throws IOException {
        String hook =
                StackConfig.parse(Stacks.raw("environments: {}")).layout("prod").hook("jobs");
        find("indexers").putHook(Hook.terminating(hook, Duration.ofMinutes(5)));

        Ran again = account.init().exited(0);
        assertThat(again.err()).contains("Stack prod is deployed already", "remove its hooks");
        assertThat(again.out()).contains("Do not deploy this file").doesNotContain("pulumi stack init");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whereDefaultHostManagementMayBeOnTheRolesAreCommentedOut(boolean readable) throws IOException {
        if (readable) {
            account.instances.hostManagementRole = "service-role/AWSSystemsManagerDefaultEC2InstanceManagementRole";
        } else {
            account.aws.faults().add(Fault.deny("GetServiceSetting"));
        }
        account.add(environment("blog-web"), "blog");

        String file = account.stackFile();

        assertThat(roles(file).values()).containsOnly("");
        assertThat(file).contains(readable ? "uses Default Host" : "may not call ssm:GetServiceSetting", "patch scans");
        assertThat(roles(file.replace("# attachPolicyToRole:", "attachPolicyToRole:")))
                .isEqualTo(Map.of(
                        "shop-web",
                        "beanstalk",
                        "shop-worker",
                        "beanstalk",
                        "indexers",
                        "indexer",
                        "blog-web",
                        "blog"));
    }

    @ParameterizedTest
    @CsvSource({
        "DescribeEnvironments, on Windows or ECS may be listed",
        "DescribeInstances, on Windows may be listed",
        "DescribeLifecycleHooks, that another tool drains may be listed",
        "GetInstanceProfile, roles are missing"
    })
    void aReadThatIsDeniedCostsOnlyWhatItWouldHaveShown(String action, String warning) throws IOException {
        account.aws.faults().add(Fault.deny(action));

        assertThat(account.init().exited(0).err()).containsOnlyOnce(warning).contains(action);

        assertThat(roles(Files.readString(account.file()))).hasSize(3);
    }

    @Test
    void withNoListOfGroupsNothingIsWritten() throws IOException {
        account.aws.faults().add(Fault.deny("DescribeAutoScalingGroups"));

        assertThat(account.init().exited(1).err()).contains("you may not call autoscaling:DescribeAutoScalingGroups");
        assertThat(account.file()).doesNotExist();
    }

    @Test
    void aWorkerGetsATimeoutThatFitsItsJobsAndEveryRoleThatGainsRightsIsNamed() throws IOException {
        account.beanstalk.workers.put("shop-worker", Map.of("InactivityTimeout", "1799"));
        account.add(environment("mail-worker"), "beanstalk");
        account.beanstalk.workers.put("mail-worker", Map.of());
        account.add(group("bastion"), "bastion-role");
        empty("managed", "Operator", Fields.of("Principal", "lambda.amazonaws.com"));

        Ran ran = account.init().exited(0);

        String file = Files.readString(account.file());
        assertThat(entries(file))
                .extracting(
                        Environment::key,
                        entry -> entry.spec().timing().timeout().toMinutes())
                .contains(tuple("shop-worker", 30L), tuple("mail-worker", 10L), tuple("shop-web", 10L));
        assertThat(ran.out())
                .contains(
                        "will give 3 roles",
                        "is then root on every instance with the role",
                        "bastion-role: bastion",
                        "beanstalk: mail-worker, shop-web, shop-worker");
        assertThat(roles(file)).doesNotContainKey("managed");
        assertThat(file).contains("managed is operated by another AWS service");
    }

    @Test
    void aProjectGainsStacksAndAnotherProjectIsLeftAlone(@TempDir Path parent) throws IOException {
        Path project = parent.resolve("infra/drains");
        account.init("--project=" + project, "--stack=prod").exited(0);
        assertThat(project.resolve("pom.xml")).content().containsOnlyOnce(ScriptProgram.version());
        Files.writeString(project.resolve("pom.xml"), "edited");

        account.init("--project=" + project, "--stack=staging").exited(0);
        assertThat(project.toFile().list())
                .containsExactlyInAnyOrder(
                        "Pulumi.yaml", "Pulumi.prod.yaml", "Pulumi.staging.yaml", "pom.xml", ".mvn", ".gitignore");
        assertThat(project.resolve("pom.xml")).hasContent("edited");

        Files.writeString(parent.resolve("pom.xml"), "the shop");
        assertThat(account.init("--project=" + parent).exited(2).err()).contains("pom.xml belongs to another project");
        assertThat(parent.toFile().list()).containsExactlyInAnyOrder("infra", "pom.xml");
    }

    @Test
    void aFileThatExistsIsKept() throws IOException {
        Files.writeString(account.file(), "encryptionsalt: mine\n");

        assertThat(account.init().exited(2).err()).contains("exists, and init overwrites nothing");
        assertThat(account.file()).hasContent("encryptionsalt: mine\n");
    }

    @ParameterizedTest
    @CsvSource({
        "--stack=a b, is not a stack's name",
        "--aws=secretKey=abc, would be written in plain text",
        "--aws=assumeRole={roleArn: x}, starts like JSON but is not"
    })
    void badUsageIsRefusedBeforeAwsIsAsked(String argument, String message) throws IOException {
        assertThat(account.init(argument).exited(2).err()).contains(message);
        assertThat(account.aws.journal().calls()).isEmpty();
    }

    @Test
    void whatOneStackCannotHoldIsLeftForASecond() throws IOException {
        IntStream.range(0, 110).forEach(i -> account.add(group(i + " " + "g".repeat(250)), "indexer"));

        String file = account.stackFile();

        assertThat(MockedProgram.run("prod", StackFile.parse("the file", file.getBytes(UTF_8)))
                        .resources())
                .isNotEmpty();
        int kept = entries(file).size();
        assertThat(kept).isBetween(50, 110);
        assertThat(file).contains("Only " + kept + " of 113 fit in one stack");
        assertThat(file.lines().filter(line -> line.contains("put it in a second one")))
                .hasSize(113 - kept);
    }

    private Group find(String name) {
        return account.aws.autoScaling().group(name);
    }

    private void empty(String name, String field, Object value) {
        account.add(group(name));
        find(name).settings().put(field, value);
    }

    private static ExistingGroup environment(String name) {
        return ExistingGroup.beanstalk(name, 0);
    }

    private static ExistingGroup group(String name) {
        return new ExistingGroup(name, Map.of());
    }

    private static List<Environment> entries(String file) {
        return StackConfig.parse(StackFile.parse("the file", file.getBytes(UTF_8)))
                .environments();
    }

    /** By target. */
    private static Map<String, String> roles(String file) {
        return entries(file).stream()
                .collect(toMap(
                        entry -> entry.existing().orElseThrow().name(),
                        entry -> entry.settings().role().orElse("")));
    }
}
