package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.operations.standin.InstanceApis.Scaling;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.WarmPool;
import dev.gracefuldrain.rehearsal.aws.events.Rule;
import dev.gracefuldrain.rehearsal.aws.events.RuleTarget;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.spec.GroupRef;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case breaks one thing in a healthy stack, and lists everything that doctor must then say. */
@Execution(ExecutionMode.CONCURRENT)
class DoctorChecksTest {
    static final String STACK = """
            defaults: {attachPolicyToRole: app}
            environments:
              mail: {beanstalkEnvironment: mail-worker, steps: [beanstalkWorker]}
              jobs: {autoScalingGroup: "job * workers", steps: [sidekiq], lifecycleActionResult: ABANDON, heartbeatTimeout: 1m}
              shop-web: {steps: [nginx]}
            """;

    private static final String ANY_LIFECYCLE_EVENT = "{\"source\": [\"aws.autoscaling\"]}";

    /** A change, and a regex for each problem that it causes, in order. */
    record Case(String name, Consumer<Operated> change, List<String> expected) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static Case when(String name, Consumer<Operated> change, String... expected) {
        return new Case(name, change, List.of(expected));
    }

    static Stream<Case> wiring() {
        return Stream.of(
                when(
                        "the group is gone",
                        on -> on.aws.autoScaling().deleteGroup(on.name("jobs", "group")),
                        "jobs fail group: Auto Scaling group \"job \\* workers\" was not found in account \\d+, eu-west-1; fix: .*onMissing"),
                when(
                        "two groups have the tag",
                        on -> on.addGroup(ExistingGroup.beanstalk("shop-web", 1))
                                .putHook(hook(on, "shop-web")),
                        "shop-web fail group: 2 groups carry the tag"),
                when(
                        "Beanstalk was rebuilt, and the hook repaired",
                        on -> rebuild(on).putHook(hook(on, "shop-web")),
                        "shop-web warn group: the group has changed since the last `pulumi up`.*fix: run `pulumi up`"),
                when(
                        "Beanstalk was rebuilt just now",
                        DoctorChecksTest::rebuild,
                        "shop-web fail hook: .* has no hook .*wait a minute",
                        "shop-web warn group: the group has changed"),
                when(
                        "a temporary group has no hook",
                        on -> on.addGroup(ExistingGroup.beanstalkTemporary("shop-web")),
                        "shop-web fail hook: group .*-immutable-stack-.* has no hook"),
                when(
                        "the hook is gone",
                        on -> on.group("jobs").deleteHook(on.name("jobs", "hook")),
                        "jobs fail hook: .* has no hook .*--refresh"),
                when(
                        "the hook has another timeout",
                        on -> on.group("mail")
                                .putHook(Hook.terminating(on.name("mail", "hook"), Duration.ofSeconds(30))),
                        "mail fail hook: the hook's heartbeat timeout is 30s, not 600s"),
                when(
                        "the hook abandons",
                        on -> on.group("mail").putHook(abandoning(on.name("mail", "hook"), 600)),
                        "mail fail hook: the hook's default result is ABANDON, not CONTINUE"),
                when(
                        "the hook is for launches",
                        on -> on.group("mail").putHook(launching(on.name("mail", "hook"), "CONTINUE")),
                        "mail fail hook: the hook's transition is .*LAUNCHING"),
                when(
                        "the rule is gone",
                        on -> on.aws.eventBridge().rules().remove(on.name("mail", "rule")),
                        "mail fail rule: rule .* does not exist"),
                when(
                        "the rule is disabled",
                        on -> on.rule("mail").setEnabled(false),
                        "mail fail rule: .* is disabled; fix: run: aws events enable-rule"),
                when(
                        "the rule has another pattern",
                        on -> replaceRule(
                                on,
                                Optional.of("{\"source\": [\"x\"]}"),
                                on.rule("mail").schedule()),
                        "mail fail rule: .* another event pattern"),
                when(
                        "the rule has no schedule",
                        on -> replaceRule(on, on.rule("mail").pattern(), Optional.empty()),
                        "mail fail rule: .* not on the schedule"),
                when(
                        "the target is gone",
                        on -> on.rule("mail").targets().clear(),
                        "mail fail target: .* does not have the dispatcher as a target"),
                when(
                        "the target rewrites events",
                        on -> on.wiring.inputPaths.put(on.name("mail", "rule"), "$.detail"),
                        "mail fail target: the target rewrites"),
                when(
                        "the invoke permission is gone",
                        on -> on.function("mail").permissions().clear(),
                        "mail fail target: .* does not permit rule"),
                when(
                        "the invoke permission is another rule's",
                        on -> on.function("mail")
                                .permissions()
                                .set(0, on.function("jobs").permissions().get(0)),
                        "mail fail target: .* does not permit rule"),
                when(
                        "the function is gone",
                        on -> on.aws.lambda().functions().remove(on.name("mail", "function")),
                        "mail fail dispatcher: function .* does not exist"),
                when(
                        "the function has concurrency 0",
                        on -> on.wiring.reservedConcurrency.put(on.name("mail", "function"), 0),
                        "mail fail dispatcher: .* reserved concurrency 0.*delete-function-concurrency"),
                when(
                        "the function has failed",
                        on -> on.wiring.functionStates.put(on.name("mail", "function"), "Failed"),
                        "mail fail dispatcher: function .* is Failed"),
                when(
                        "the document is gone",
                        on -> on.aws.ssm().documents().remove(on.name("mail", "document")),
                        "mail fail document: .* does not exist"),
                when(
                        "the steps were edited and not deployed",
                        on -> on.edit("[sidekiq]", "[sidekiq, nginx]"),
                        "jobs fail document: .* is not what this config"),
                when(
                        "the timeout was edited and not deployed",
                        on -> on.edit("[sidekiq]", "[sidekiq], timeout: 20m"),
                        "jobs fail dispatcher: .*timeoutSeconds is 600, not 1200",
                        "jobs fail document: "),
                when(
                        "a line is encrypted",
                        on -> on.edit("[sidekiq]", "[{type: command, quiet: {secure: AAAA}, idle: \"true\"}]"),
                        "jobs unknown document: .*secure values"));
    }

    static Stream<Case> instancesAndRoles() {
        return Stream.of(
                when(
                        "an agent is offline",
                        on -> on.aws.ssm().agent(on.instance("jobs")).setState(Agent.State.CONNECTION_LOST),
                        "jobs fail instances: the SSM agent is ConnectionLost: i-"),
                when(
                        "a second instance never registered",
                        on -> on.aws
                                .ssm()
                                .agent(on.group("jobs").launch(on.aws.iam().role("app")))
                                .setState(Agent.State.UNREGISTERED),
                        "jobs fail instances: not registered with Systems Manager: i-\\w+; fix: .*agent.*role.*subnet"),
                when(
                        "an agent was denied before its role had the policy",
                        DoctorChecksTest::denyTheAgentOnce,
                        "jobs fail instances: not registered .*: i-\\w+; fix: .*up to an hour.*restart amazon-ssm-agent"
                                + ".*unreachable.*mode: observe"),
                when(
                        "an instance runs Windows",
                        on -> on.instances.windows.add(on.instance("jobs").id()),
                        "jobs fail instances: runs Windows"),
                when(
                        "no instance is in service",
                        on -> on.group("jobs").setState(on.instance("jobs"), "Standby"),
                        "jobs unknown instances: no instance is in service"),
                when(
                        "an instance has another role than the config names",
                        on -> on.group("mail").launch(on.aws.iam().role("legacy")),
                        "mail fail instances: not registered",
                        "mail fail instance-role: role legacy may not call ssm:UpdateInstanceInformation.*attachPolicyToRole: legacy \\(it is app now\\)",
                        "mail warn instance-role: role legacy may not call autoscaling:",
                        "mail warn instance-role: role legacy may not call logs:"),
                when(
                        "instances may not heartbeat",
                        on -> deny(on, "app", "autoscaling:RecordLifecycleActionHeartbeat"),
                        "jobs fail instance-role: role app may not call autoscaling:RecordLifecycleActionHeartbeat, and heartbeatTimeout is too short",
                        "mail warn instance-role: .* depends on instance metadata and the dispatcher",
                        "shop-web warn instance-role: "),
                when(
                        "an instance has no profile",
                        on -> on.instances.withoutProfile.add(
                                on.instance("mail").id()),
                        "mail warn instance-role: there is no role on i-"),
                when(
                        "the dispatcher may not send",
                        on -> deny(on, on.name("mail", "role"), "ssm:SendCommand"),
                        "mail fail dispatcher-role: .* ssm:SendCommand on arn:.*document/",
                        "mail fail dispatcher-role: .* ssm:SendCommand on i-"),
                when(
                        "the dispatcher may not repair",
                        on -> deny(on, on.name("mail", "role"), "autoscaling:PutLifecycleHook"),
                        "mail fail dispatcher-role: .* may not call autoscaling:PutLifecycleHook"),
                when(
                        "the dispatcher's boundary stops its reads",
                        on -> on.aws
                                .iam()
                                .role(on.name("jobs", "role"))
                                .limitTo(Policy.allowing("autoscaling:*", "ssm:*", "elasticloadbalancing:*")),
                        "jobs fail dispatcher-role: .* may not call ec2:DescribeInstances.*boundary"),
                when(
                        "an instance lacks the tag that IAM goes by",
                        on -> on.instance("mail").tags().remove(GroupRef.BEANSTALK_TAG),
                        "mail fail dispatcher-role: .* on i-.*the tag elasticbeanstalk:environment-name = mail-worker"),
                when(
                        "a right depends on the network",
                        on -> on.aws.iam().role(on.name("mail", "role")).putPolicy("vpc", Policy.parse("""
                                {"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "ssm:SendCommand", "Resource": "*",
                                  "Condition": {"StringNotEquals": {"aws:SourceVpc": "vpc-1"}}}]}""")),
                        "mail unknown dispatcher-role: .* depend on aws:SourceVpc"));
    }

    static Stream<Case> surroundings() {
        return Stream.of(
                when(
                        "the group retains what we abandon",
                        on -> on.group("jobs").retainOnAbandon(),
                        "jobs warn retain: .*billed; fix: set lifecycleActionResult: CONTINUE"),
                when(
                        "another hook abandons first",
                        on -> on.group("mail").putHook(abandoning("old-drain", 300)),
                        "mail fail other-hook: .*old-drain ends with ABANDON after 5m"),
                when(
                        "another hook abandons later",
                        on -> on.group("mail").putHook(abandoning("old-drain", 3600)),
                        "mail warn other-hook: .*old-drain also holds"),
                when(
                        "another hook continues",
                        on -> on.group("jobs").putHook(Hook.terminating("backup", Duration.ofSeconds(30))),
                        "jobs warn other-hook: .*as our ABANDON does to it.*--auto-scaling-group-name='job \\* workers' --lifecycle-hook-name=backup"),
                when(
                        "another rule hears of a group's holds",
                        on -> otherRule(
                                on,
                                "old",
                                "{\"detail\": {\"AutoScalingGroupName\": [{\"prefix\": \"job \"}]}}",
                                "lambda"),
                        "jobs warn other-rule: rule old also matches .*:old-target could release an instance early"),
                when(
                        "a repaired hook outlived its entry",
                        on -> on.addGroup(ExistingGroup.beanstalk("retired", 0))
                                .putHook(Hook.terminating(
                                        on.name("mail", "hook").replace("-mail", "-retired"), Duration.ofMinutes(10))),
                        "account warn stray-hook: no entry owns .*-retired on group awseb.*fix: .*aws autoscaling delete-lifecycle-hook"),
                when(
                        "a hook outlived its key",
                        on -> on.group("mail").putHook(hook(on, "shop-web")),
                        "mail warn stray-hook: .*-shop-web on group"),
                when(
                        "a hook outlived mode: off",
                        on -> on.edit("shop-web: {", "shop-web: {mode: off, "),
                        "account warn stray-hook: .*-shop-web on group"),
                when(
                        "the warm pool keeps instances running",
                        on -> on.group("jobs").setWarmPool(new WarmPool("Running", true)),
                        "jobs fail warm-pool: .* Running warm pool"),
                when(
                        "the warm pool hibernates",
                        on -> on.group("jobs").setWarmPool(new WarmPool("Hibernated", true)),
                        "jobs fail warm-pool: .* Hibernated warm pool"),
                when(
                        "a simple scaling policy",
                        on -> on.instances.policies.add(
                                new Scaling(on.name("mail", "group"), "up", "SimpleScaling", true)),
                        "mail warn scaling-policy: .* up to 10m.*: up; fix: .*step"),
                when(
                        "a spot instance is not drained at its warning",
                        on -> {
                            on.instances.spot.add(on.instance("jobs").id());
                            on.group("jobs").settings().put("CapacityRebalance", true);
                        },
                        "jobs warn spot: .*\\(i-\\w+\\).*fix: set drainOnSpotInterruption: true"),
                when(
                        "a group may launch spot instances, and does not rebalance",
                        on -> onDemandShare(on.group("jobs"), 50),
                        "jobs warn spot: .*fix: set drainOnSpotInterruption: true",
                        "jobs warn spot: .*Capacity Rebalancing.*fix: .*--capacity-rebalance"),
                when(
                        "a Beanstalk environment's spot instances are not rebalanced",
                        on -> on.instances.spot.add(on.instance("mail").id()),
                        "mail warn spot: .*fix: set drainOnSpotInterruption: true",
                        "mail warn spot: .*fix: set EnableCapacityRebalancing"),
                when(
                        "a worker is deployed in place",
                        on -> on.beanstalk.deploymentPolicies.put("mail-worker", "RollingWithAdditionalBatch"),
                        "mail warn deploy-policy: .*RollingWithAdditionalBatch.*fix: .*deploy-hooks.*Immutable.*deploys.md"),
                when(
                        "a web server that runs Sidekiq is deployed in place",
                        on -> {
                            on.group("jobs").tags().put(GroupRef.BEANSTALK_TAG, "job-web");
                            on.beanstalk.deploymentPolicies.put("job-web", "AllAtOnce");
                        },
                        "jobs warn deploy-policy: .*AllAtOnce"),
                when(
                        "sqsd gives messages back for Beanstalk's default of 2 s",
                        on -> on.beanstalk.workers.put("mail-worker", Map.of()),
                        "mail warn sqsd: ErrorVisibilityTimeout is 2s, .* hide .* for 5m.*fix: raise ErrorVisibilityTimeout to 30"),
                when(
                        "a worker is drained as nginx",
                        on -> on.beanstalk.workers.put("shop-web", Map.of()),
                        "shop-web warn sqsd: .* 10 retries in 20s .*fix: use the beanstalkWorker step"),
                when(
                        "no step stops a worker's sqsd",
                        on -> {
                            on.group("jobs").tags().put(GroupRef.BEANSTALK_TAG, "job-worker");
                            on.beanstalk.workers.put("job-worker", Map.of());
                        },
                        "jobs warn sqsd: no step stops sqsd"),
                when(
                        "a web server is drained as a worker",
                        on -> on.beanstalk.workers.clear(),
                        "mail fail sqsd: mail-worker is a web server"),
                when(
                        "sqsd has few retries",
                        on -> sqsd(on, Map.of("MaxRetries", "4")),
                        "mail warn sqsd: MaxRetries is 4, .* 4 retries; fix: raise MaxRetries to 5"),
                when(
                        "sqsd's jobs outlast the drain",
                        on -> sqsd(on, Map.of("InactivityTimeout", "3600", "VisibilityTimeout", "3700")),
                        "mail warn sqsd: .* run for 1h, but the drain waits only 10m; fix: set timeout: 1h"),
                when(
                        "sqsd's messages reappear too soon",
                        on -> sqsd(on, Map.of("VisibilityTimeout", "60")),
                        "mail warn sqsd: VisibilityTimeout is 1m"));
    }

    static Stream<Case> all() {
        return Stream.of(wiring(), instancesAndRoles(), surroundings()).flatMap(cases -> cases);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("all")
    void namesWhatIsBrokenAndNothingElse(Case broken) throws IOException {
        try (Operated on = healthy(STACK)) {
            broken.change().accept(on);
            List<String> problems = on.run("doctor", "--json").exited(1).problems();
            assertThat(problems).hasSameSizeAs(broken.expected());
            for (int i = 0; i < problems.size(); i++) {
                assertThat(problems.get(i))
                        .containsPattern("^(" + broken.expected().get(i) + ")");
            }
        }
    }

    @Test
    void passesWhatOnlyLooksLikeAProblem() throws IOException {
        try (Operated on = healthy(STACK)) {
            on.group("mail").retainOnAbandon();
            on.group("mail").putHook(launching("boot", "ABANDON"));
            on.group("jobs").setWarmPool(new WarmPool("Stopped", true));
            on.group("mail").setWarmPool(new WarmPool("Running", false));
            on.group("mail").setState(on.group("mail").launch(on.aws.iam().role("booting")), "Pending");
            on.addGroup(ExistingGroup.beanstalkTemporary("shop-web")).putHook(hook(on, "shop-web"));
            on.addGroup(ExistingGroup.beanstalk("elsewhere", 0))
                    .putHook(abandoning("graceful-drain-00000000-elsewhere", 30));
            on.aws.autoScaling().createGroup("unrelated", Map.of(GroupRef.BEANSTALK_TAG, "no name!"));
            on.instances.policies.add(new Scaling(on.name("mail", "group"), "step", "StepScaling", true));
            on.instances.policies.add(new Scaling(on.name("mail", "group"), "off", "SimpleScaling", false));
            on.wiring.reservedConcurrency.put(on.name("mail", "function"), 5);
            on.beanstalk.workers.put("shop-web", Map.of("ErrorVisibilityTimeout", "120"));
            sqsd(on, Map.of("MaxRetries", "5", "ErrorVisibilityTimeout", "30"));
            onDemandShare(on.group("jobs"), 100);
            on.beanstalk.deploymentPolicies.put("mail-worker", "TrafficSplitting");
            // More than a page of rules come before ours.
            IntStream.range(0, 150).forEach(i -> otherRule(on, "a" + i, "{\"source\": [\"aws.s3\"]}", "lambda"));
            otherRule(on, "audit", ANY_LIFECYCLE_EVENT, "logs");
            otherRule(on, "disabled", ANY_LIFECYCLE_EVENT, "lambda").setEnabled(false);
            otherRule(on, "own-hook", "{\"detail\": {\"LifecycleHookName\": [\"theirs\"]}}", "lambda");
            assertThat(on.run("doctor", "--json").exited(0).problems()).isEmpty();
        }
    }

    @Test
    void passesSpotThatIsDrainedAndRebalancedAndAWebServerThatIsDeployedInPlace() throws IOException {
        try (Operated on = healthy(STACK.replace("[sidekiq]", "[sidekiq], drainOnSpotInterruption: true"))) {
            on.instances.spot.add(on.instance("jobs").id());
            on.group("jobs").settings().put("CapacityRebalance", true);
            on.beanstalk.deploymentPolicies.put("shop-web", "Rolling");
            assertThat(on.run("doctor", "--json").exited(0).problems()).isEmpty();
        }
    }

    @Test
    void aWebServerThatMayRunWorkersGetsANoteAboutDeploysInPlace() throws IOException {
        try (Operated on = healthy(STACK.replace("[nginx]", "[auto]"))) {
            on.beanstalk.deploymentPolicies.put("shop-web", "Rolling");
            assertThat(on.run("doctor").exited(0).out()).containsPattern("note +deploy-policy: .*Rolling");
        }
    }

    @Test
    void restartingAnAgentThatWasDeniedCuresIt() throws IOException {
        try (Operated on = healthy(STACK)) {
            Agent agent = denyTheAgentOnce(on);
            on.run("doctor").exited(1);
            agent.restart();
            on.run("doctor").exited(0);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "DescribeLifecycleHooks, hook",
        "DescribePolicies, scaling-policy",
        "ListRules, rule",
        "ListTargetsByRule, target",
        "GetPolicy, target",
        "GetFunction, dispatcher",
        "GetDocument, document",
        "DescribeInstanceInformation, instances",
        "DescribeInstances, instance-role",
        "GetInstanceProfile, instance-role",
        "SimulatePrincipalPolicy, dispatcher-role",
        "DescribeEnvironments, sqsd",
        "DescribeConfigurationSettings, sqsd"
    })
    void aCheckThatItMayNotMakeIsUnknown(String action, String check) throws IOException {
        try (Operated on = healthy(STACK)) {
            on.aws.faults().add(Fault.deny(action));
            Ran doctor = on.run("doctor", "--json", "--env", "mail").exited(1);
            assertThat(doctor.json().at("/environments/0/verdict").asText()).isEqualTo("unknown");
            assertThat(doctor.problems())
                    .allMatch(problem ->
                            problem.matches("mail unknown .*: you may not call \\w+:" + action + "; fix: allow .*"))
                    .anyMatch(problem -> problem.startsWith("mail unknown " + check + ":"));
        }
    }

    static Operated healthy(String config) throws IOException {
        Operated on = new Operated(config);
        sqsd(on, Map.of());
        return on;
    }

    private static void sqsd(Operated on, Map<String, String> options) {
        Map<String, String> all = new HashMap<>(Map.of("ErrorVisibilityTimeout", "30"));
        all.putAll(options);
        on.beanstalk.workers.put("mail-worker", all);
    }

    private static Agent denyTheAgentOnce(Operated on) {
        Agent agent = on.aws.ssm().agent(on.instance("jobs"));
        deny(on, "app", "ssm:UpdateInstanceInformation");
        assertThat(agent.state()).isEqualTo(Agent.State.UNREGISTERED);
        deny(on, "app", "s3:GetObject");
        return agent;
    }

    private static void onDemandShare(Group group, int percent) {
        group.settings()
                .put(
                        "MixedInstancesPolicy",
                        Fields.of("InstancesDistribution", Fields.of("OnDemandPercentageAboveBaseCapacity", percent)));
    }

    private static Group rebuild(Operated on) {
        on.aws.autoScaling().deleteGroup(on.name("shop-web", "group"));
        Group successor = on.addGroup(ExistingGroup.beanstalk("shop-web", 1));
        successor.launch(on.aws.iam().role("app"));
        return successor;
    }

    private static Hook hook(Operated on, String key) {
        return Hook.terminating(on.name(key, "hook"), Duration.ofMinutes(10));
    }

    private static Hook abandoning(String name, int seconds) {
        return new Hook(name, Hook.TERMINATING, Duration.ofSeconds(seconds), "ABANDON", Optional.empty());
    }

    private static Hook launching(String name, String result) {
        return new Hook(name, Hook.LAUNCHING, Duration.ofMinutes(10), result, Optional.empty());
    }

    private static void deny(Operated on, String role, String action) {
        on.aws.iam().role(role).putPolicy("deny", Policy.denying(action));
    }

    private static void replaceRule(Operated on, Optional<String> pattern, Optional<String> schedule) {
        List<RuleTarget> targets = List.copyOf(on.rule("mail").targets().values());
        targets.forEach(on.aws.eventBridge().putRule(on.name("mail", "rule"), pattern, schedule)::putTarget);
    }

    private static Rule otherRule(Operated on, String name, String pattern, String service) {
        Rule rule = on.aws.eventBridge().putRule(name, Optional.of(pattern), Optional.empty());
        rule.putTarget(
                new RuleTarget("t", on.aws.account().arn(service, "thing:" + name + "-target"), Optional.empty()));
        return rule;
    }
}
