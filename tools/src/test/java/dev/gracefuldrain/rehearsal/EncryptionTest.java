package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.config.ConfigException;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.iam.Decision;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.RegisteredResource;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a security review asks for: no plain HTTP, and the user's own key. */
class EncryptionTest {
    private static final String KEY = "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";
    private static final String PLAIN = """
            aws:region: eu-west-1
            environments:
              worker: {steps: [{type: process, pidFile: /run/worker.pid}], attachPolicyToRole: app}
            """;
    private static final RehearsedStack ENCRYPTED =
            RehearsedStack.of("test", Stacks.raw(PLAIN + "kmsKey: " + KEY), Scenario.STUCK_JOB, false);

    @Test
    void theBucketAndTheQueueRefusePlainHttpFromAnyone() {
        DeployedStack stack = Stacks.deploy(PLAIN);
        String bucket = "arn:aws:s3:::" + output(stack, "BucketV2", "fleet/code", "bucket");
        Policy ofBucket = policy(stack, "BucketPolicy", "fleet/code");

        assertRefusesPlainHttp(ofBucket, Access.to("s3:ListBucket", bucket));
        assertRefusesPlainHttp(ofBucket, Access.to("s3:PutObject", bucket + "/dispatcher.zip"));
        assertRefusesPlainHttp(
                policy(stack, "QueuePolicy", "fleet/dead-letters"),
                Access.to("sqs:ReceiveMessage", output(stack, "Queue", "fleet/dead-letters", "arn")));
    }

    @Test
    void theKeyEncryptsTheTopicTheQueueAndEveryLogGroup() {
        assertThat(ENCRYPTED.stack().resources())
                .filteredOn(resource -> resource.type().matches(".*:(Topic|Queue|LogGroup)"))
                .hasSize(4)
                .allSatisfy(resource -> assertThat(resource.inputs()
                                .path(resource.type().endsWith("LogGroup") ? "kmsKeyId" : "kmsMasterKeyId")
                                .asText())
                        .isEqualTo(KEY));
    }

    @Test
    void anAlarmingDrainIsLoggedAndPublishedThroughTheKey() {
        try (LocalAws aws = LocalAws.start(ENCRYPTED.stack())) {
            Rehearsals.run(ENCRYPTED, aws, Scenario.STUCK_JOB).forEach(Rehearsals::assertPassed);

            assertThat(aws.sns().messages()).isNotEmpty();
            assertThat(aws.logs().groups())
                    .hasSize(2)
                    .noneMatch(group -> aws.logs().events(group).isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyItsRightToTheKeyLetsTheDispatcherLeaveADeadLetter(boolean granted) {
        DeployedStack stack = granted ? ENCRYPTED.stack() : Rehearsals.revoking(ENCRYPTED.stack(), "kms:Decrypt");
        try (LocalAws aws = LocalAws.start(stack)) {
            String queue = output(stack, "Queue", "fleet/dead-letters", "arn");

            aws.sqs().sendAs(dispatcherRole(aws), new Sqs.Message(queue, "{}", Map.of()));

            assertThat(aws.sqs().messages()).hasSize(granted ? 1 : 0);
        }
    }

    @Test
    void noRoleMayUseTheKeyDirectlyAndInstancesMayUseItOnlyForLogs() {
        try (LocalAws aws = LocalAws.start(ENCRYPTED.stack())) {
            Access direct = Access.to("kms:Decrypt", KEY);
            Role instances = aws.iam().role("app");

            assertThat(List.of(instances, dispatcherRole(aws))).noneMatch(role -> role.allows(direct));
            assertThat(instances.allows(direct.with("kms:ViaService", "sqs.eu-west-1.amazonaws.com")))
                    .isFalse();
        }
    }

    @Test
    void theManualsKeyPolicyLetsInEachServiceThatWritesByItself() throws IOException {
        Policy manual = Policy.parse(Files.readString(Path.of("docs/security.md"))
                .replaceFirst("(?s).*## Your own KMS key.*?```json(.*?)```.*", "$1"));
        Access write = Access.to("kms:GenerateDataKey", KEY);

        for (RegisteredResource group : ENCRYPTED.stack().ofType("aws:cloudwatch/logGroup:LogGroup")) {
            assertThat(manual.allows(write.by("logs.eu-west-1.amazonaws.com")
                            .with(
                                    "kms:EncryptionContext:aws:logs:arn",
                                    group.outputs().path("arn").asText())))
                    .isTrue();
        }
        assertThat(List.of("cloudwatch.amazonaws.com", "events.amazonaws.com"))
                .allMatch(service -> manual.allows(write.by(service)));
    }

    @ParameterizedTest
    @CsvSource({
        "alias/drain, is not a KMS key's ARN",
        "arn:aws:kms:eu-west-1:111122223333:alias/drain, is not a KMS key's ARN",
        "arn:aws:kms:eu-west-1:111122223333:key/*, is not a KMS key's ARN",
        "arn:aws:kms:us-east-1:111122223333:key/1234abcd, is in us-east-1"
    })
    void aKeyThatAwsWouldRefuseIsRefusedAtPreview(String key, String reason) {
        assertThatThrownBy(() -> Stacks.deploy(PLAIN + "kmsKey: " + key))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("kmsKey", reason);
    }

    @Test
    void theStacksTopicMustBeInItsRegionAndAnEnvironmentsNeedNotBe() {
        String topic = "arn:aws:sns:us-east-1:111122223333:alerts";

        assertThatThrownBy(() -> Stacks.deploy(PLAIN + "alarmTopic: " + topic))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("alarmTopic", "is in us-east-1", "in eu-west-1");
        assertThat(Stacks.deploy(PLAIN + "defaults: {alarmTopic: \"" + topic + "\"}")
                        .resources())
                .isNotEmpty();
    }

    private static void assertRefusesPlainHttp(Policy policy, Access access) {
        Access byAdministrator = access.by("arn:aws:iam::111122223333:role/admin");
        assertThat(policy.decide(byAdministrator.with("aws:SecureTransport", "false")))
                .isEqualTo(Decision.EXPLICIT_DENY);
        assertThat(policy.decide(byAdministrator.with("aws:SecureTransport", "true")))
                .as("it neither denies nor grants anything else")
                .isEqualTo(Decision.IMPLICIT_DENY);
    }

    private static Role dispatcherRole(LocalAws aws) {
        return aws.iam()
                .role(ENCRYPTED
                        .stack()
                        .outputs()
                        .at("/environments/worker/role")
                        .asText());
    }

    private static Policy policy(DeployedStack stack, String type, String name) {
        return Policy.parse(output(stack, type, name, "policy"));
    }

    private static String output(DeployedStack stack, String type, String name, String field) {
        return Stacks.resource(stack, type, name).outputs().path(field).asText();
    }
}
