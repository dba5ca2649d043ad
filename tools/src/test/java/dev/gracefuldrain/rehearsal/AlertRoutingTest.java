package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.pulumi.aws.sns.Topic;
import com.pulumi.aws.sns.TopicArgs;
import dev.gracefuldrain.GracefulDrainArgs;
import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.Target;
import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.messaging.Sns;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Stacks;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An alert reaches the team that owns the environment. */
@Execution(ExecutionMode.CONCURRENT)
class AlertRoutingTest {
    private static final String TEAM = "arn:aws:sns:eu-west-1:111122223333:payments";
    private static final String STACK = """
            aws:region: eu-west-1
            dispatcher: shared
            tags: {team: platform, cost: "42"}
            defaults: {steps: [{type: process, pidFile: /run/worker.pid}], attachPolicyToRole: app, alarmTags: [team, tier]}
            environments:
              billing: {alarmTopic: "%s", tags: {team: "pay + größe", tier: gold}}
              search: {tags: {tier: ""}}
            """.formatted(TEAM);

    @Test
    void eachAlertGoesToItsEnvironmentsTopicWithItsAttributes() {
        RehearsedStack rehearsed = RehearsedStack.of("prod", Stacks.raw(STACK), Scenario.STUCK_JOB, false);
        try (LocalAws aws = LocalAws.start(rehearsed.stack())) {
            Rehearsals.run(rehearsed, aws, Scenario.STUCK_JOB).forEach(Rehearsals::assertPassed);

            assertThat(aws.sns().messages())
                    .extracting(Sns.Message::topicArn, Sns.Message::attributes)
                    .containsOnly(
                            tuple(
                                    TEAM,
                                    Map.of(
                                            "stack",
                                            "prod",
                                            "environment",
                                            "billing",
                                            "outcome",
                                            "timed-out",
                                            "team",
                                            "pay + größe",
                                            "tier",
                                            "gold")),
                            tuple(
                                    rehearsed
                                            .stack()
                                            .outputs()
                                            .path("alarmTopic")
                                            .asText(),
                                    Map.of(
                                            "stack",
                                            "prod",
                                            "environment",
                                            "search",
                                            "outcome",
                                            "timed-out",
                                            "team",
                                            "platform")));
        }
    }

    @Test
    void anAlertForATopicThatIsGoneGoesToTheStacks() {
        RehearsedStack rehearsed = RehearsedStack.of(
                "prod", Stacks.raw(STACK.replaceFirst("  search.*\n", "")), Scenario.STUCK_JOB, false);
        try (LocalAws aws = LocalAws.start(rehearsed.stack())) {
            aws.sns().topics().remove(TEAM);

            Rehearsals.run(rehearsed, aws, Scenario.STUCK_JOB);

            assertThat(aws.sns().messages())
                    .extracting(Sns.Message::topicArn)
                    .containsOnly(rehearsed.stack().outputs().path("alarmTopic").asText());
        }
    }

    @Test
    void aDispatcherOfItsOwnMayPublishToNoOtherTeamsTopic() {
        DeployedStack stack = Stacks.deploy(STACK.replace("shared", "perEnvironment"));

        assertThat(policy(stack, "billing")).contains(TEAM);
        assertThat(policy(stack, "search")).doesNotContain(TEAM);
    }

    @Test
    void aProgramCanGiveATopicThatItMakes() {
        MadeUpAccount account = new MadeUpAccount("eu-west-1", List.of(new ExistingGroup("workers", Map.of())));

        DeployedStack stack = MockedProgram.run(
                "prod",
                account,
                context -> new GracefulDrainComponent(
                                "billing",
                                GracefulDrainArgs.builder(Target.autoScalingGroup("workers"))
                                        .steps(DrainStep.nginx())
                                        .alarmTopic(new Topic(
                                                        "team",
                                                        TopicArgs.builder()
                                                                .name("payments")
                                                                .build())
                                                .arn())
                                        .tags(Map.of("team", "pay"))
                                        .alarmTags("team", "taem")
                                        .build())
                        .warnings());

        assertThat(policy(stack, "billing")).contains(TEAM);
        assertThat(Stacks.resource(stack, "Function", "billing/dispatcher")
                        .inputs()
                        .findPath("DRAIN_SETTINGS")
                        .asText())
                .contains("\"alarmTopic\":\"" + TEAM, "\"alarmAttributes\":{\"team\":\"pay\"}");
        assertThat(stack.warnings()).singleElement().asString().contains("no environment has a value for the tag taem");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            alarmTags: [a, b, c, d, e, f, g, h] | alarmTags: 8 tags are too many: keep to 7
            alarmTags: ["cost:center"]          | alarmTags: cost:center cannot name an SNS attribute
            alarmTags: [AWS.team]               | cannot name an SNS attribute
            alarmTags: [amazon.team]            | cannot name an SNS attribute
            alarmTags: [a..b]                   | cannot name an SNS attribute
            alarmTags: [.a]                     | cannot name an SNS attribute
            alarmTags: [a.]                     | cannot name an SNS attribute
            alarmTags: [outcome]                | outcome is an attribute of every alert already
            alarmTopic: payments                | environments.shop.alarmTopic: payments is not a standard topic's ARN
            """)
    void whatSnsWouldRefuseOrDropIsRefusedBeforeTheDeploy(String key, String message) {
        assertThatThrownBy(() -> Stacks.deploy("environments: {shop: {steps: nginx, " + key + "}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void theLargestAlertSettingsFitAFunctionsVariablesAndLargerOnesAreRefused() {
        String config = """
                aws:region: eu-west-1
                environments:
                  %s:
                    autoScalingGroup: %s
                    steps: nginx
                    alarmTopic: %s
                    alarmTags: [a, b, c, d, e, f, g]
                    tags: {a: %4$s, b: %4$s, c: %4$s, d: %4$s, e: %4$s, f: %4$s, g: %4$s}
                alarmTopic: %3$s
                """;
        String topic = TEAM + "x".repeat(248);
        String key = "k".repeat(128);

        LocalAws.start(Stacks.deploy(config.formatted(key, "g".repeat(255), topic, "語".repeat(20))))
                .close();
        assertThatThrownBy(() -> Stacks.deploy(config.formatted("shop", "shop", topic, "語".repeat(21))))
                .hasMessageContaining("shop: alarmTags: a,b,c,d,e,f,g take 1036 bytes");
        assertThatThrownBy(() -> Stacks.deploy(config.formatted(key, "語".repeat(255), topic, "語".repeat(20))))
                .hasMessageContaining("take more than the 4 KB of a function's variables");
    }

    @Test
    void aSharedDispatcherTakesAsManyTopicsAsItsPolicyCanName() {
        LocalAws.start(Stacks.deploy(withTopics(100))).close();

        assertThatThrownBy(() -> Stacks.deploy(withTopics(200))).hasMessageContaining("more alarm topics than");
    }

    private static String withTopics(int count) {
        return Stacks.fleet(count, "shared", i -> "shop-%1$d: {alarmTopic: \"%2$s-team-%1$d\"}".formatted(i, TEAM));
    }

    private static String policy(DeployedStack stack, String key) {
        return Stacks.resource(stack, "RolePolicy", key + "/dispatcher")
                .inputs()
                .path("policy")
                .asText();
    }
}
