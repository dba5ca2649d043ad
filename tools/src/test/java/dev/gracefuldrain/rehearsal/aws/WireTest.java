package dev.gracefuldrain.rehearsal.aws;

import static dev.gracefuldrain.rehearsal.aws.Clients.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Faults;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;

/** Signatures, faults and instance metadata, as curl and the AWS SDK meet them. */
class WireTest {
    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final Group group = aws.autoScaling().createGroup("web");
    private final Instance instance = group.launch(aws.iam().administrator());
    private final AutoScalingClient client = Clients.of(AutoScalingClient.builder(), aws, aws.operator());

    @AfterEach
    void close() {
        client.close();
        aws.close();
    }

    @Test
    void acceptsWhatCurlSigns() throws Exception {
        Session session = instance.metadata().credentials();
        assertThat(signed(session, session.secretKey(), "eu-west-1:autoscaling"))
                .contains(instance.id());
        assertThat(aws.journal().calls()).singleElement().returns(instance.id(), Call::caller);
    }

    @Test
    void refusesAnotherSecretRegionOrService() throws Exception {
        Session session = instance.metadata().credentials();
        assertThat(signed(session, "other", "eu-west-1:autoscaling")).contains("SignatureDoesNotMatch");
        assertThat(signed(session, session.secretKey(), "us-east-1:autoscaling"))
                .contains("valid region");
        assertThat(signed(session, session.secretKey(), "eu-west-1:scaling")).contains("SignatureDoesNotMatch");
    }

    @Test
    void refusesAnUnsignedCallAndOneWithoutItsToken() throws Exception {
        Session session = instance.metadata().credentials();
        assertThat(curl("-d", "Action=DescribeAutoScalingInstances", aws.endpoint() + "/"))
                .contains("MissingAuthenticationToken");
        assertThat(curl(
                        "--aws-sigv4",
                        "aws:amz:eu-west-1:autoscaling",
                        "--user",
                        session.accessKeyId() + ":" + session.secretKey(),
                        "-d",
                        "Action=DescribeAutoScalingInstances&Version=2011-01-01",
                        aws.endpoint() + "/"))
                .contains("InvalidClientTokenId");
    }

    @Test
    void rotatedCredentialsStopWorking() throws Exception {
        Session old = instance.metadata().credentials();
        instance.metadata().rotateCredentials(Duration.ofHours(1));
        Session fresh = instance.metadata().credentials();

        assertThat(signed(old, old.secretKey(), "eu-west-1:autoscaling")).contains("ExpiredToken");
        assertThat(signed(fresh, fresh.secretKey(), "eu-west-1:autoscaling")).contains(instance.id());
    }

    @Test
    void metadataNeedsALiveToken() throws Exception {
        String url = instance.metadata().endpoint() + "/latest/meta-data/instance-id";
        String header = tokenHeader();
        assertThat(curl("-w", "%{http_code}", url)).isEqualTo("401");
        assertThat(curl("-H", header, url)).isEqualTo(instance.id());
        instance.metadata().expireTokens();
        assertThat(curl("-w", "%{http_code}", "-H", header, url)).isEqualTo("401");
    }

    @Test
    void metadataGivesCredentialsTheTargetStateAndTheSpotNotice() throws Exception {
        assertThat(Json.parse(metadata("iam/security-credentials/" + metadata("iam/security-credentials/")))
                        .path("SecretAccessKey")
                        .asText())
                .isEqualTo(instance.metadata().credentials().secretKey());
        assertThat(metadata("autoscaling/target-lifecycle-state")).isEqualTo("InService");
        assertThat(metadata("spot/instance-action")).contains("404");

        group.putHook(Hook.terminating("drain", Duration.ofMinutes(5)));
        group.scaleIn(instance);
        instance.warnOfSpotInterruption(Instant.parse("2030-01-02T03:04:05Z"));
        assertThat(metadata("autoscaling/target-lifecycle-state")).isEqualTo("Terminated");
        assertThat(metadata("spot/instance-action")).contains("\"time\": \"2030-01-02T03:04:05Z\"");

        aws.account().enable(Quirk.NO_TARGET_LIFECYCLE_STATE);
        assertThat(metadata("autoscaling/target-lifecycle-state")).contains("404");
    }

    @Test
    void faultsStrikeInOrderAndThenPass() {
        aws.faults().add(Fault.throttle("DescribeAutoScalingGroups").times(1));
        aws.faults().add(Fault.serverError("*").times(1));
        aws.faults().add(Fault.deny("*").times(1));
        aws.faults().add(Fault.deny("*").from("someone else"));

        assertThat(refusal(client::describeAutoScalingGroups)).isEqualTo("400 Throttling: Rate exceeded");
        assertThat(refusal(client::describeAutoScalingGroups)).startsWith("500 ResourceContention");
        assertThat(refusal(client::describeAutoScalingGroups)).startsWith("403 AccessDenied");
        assertThat(client.describeAutoScalingGroups().autoScalingGroups()).hasSize(1);
        assertThat(aws.journal().calls()).extracting(Call::status).containsExactly(400, 500, 403, 200);
    }

    @Test
    void aHangingCallHasNoEffectAndALostReplyHas() throws Exception {
        group.putHook(Hook.terminating("drain", Duration.ofMinutes(5)));
        Runnable delete = () ->
                client.deleteLifecycleHook(r -> r.autoScalingGroupName("web").lifecycleHookName("drain"));
        Faults.Injected hang = aws.faults().add(Fault.hang("DeleteLifecycleHook"));
        CompletableFuture<Void> hanging = CompletableFuture.runAsync(delete);
        Await.until("the call to hang", () -> aws.journal().calls().stream().anyMatch(call -> call.status() == 0));
        assertThat(hanging).isNotDone();
        assertThat(group.hooks()).hasSize(1);

        aws.faults().add(Fault.lostReply("DeleteLifecycleHook"));
        hang.remove();
        assertThatThrownBy(delete::run).isInstanceOf(SdkClientException.class);
        assertThat(group.hooks()).isEmpty();
    }

    private String metadata(String path) throws Exception {
        return curl("-H", tokenHeader(), instance.metadata().endpoint() + "/latest/meta-data/" + path);
    }

    private String tokenHeader() throws Exception {
        return "X-aws-ec2-metadata-token: "
                + curl(
                        "-X",
                        "PUT",
                        "-H",
                        "X-aws-ec2-metadata-token-ttl-seconds: 60",
                        instance.metadata().endpoint() + "/latest/api/token");
    }

    private String signed(Session session, String secret, String scope) throws Exception {
        return curl(
                "--aws-sigv4",
                "aws:amz:" + scope,
                "--user",
                session.accessKeyId() + ":" + secret,
                "-H",
                "x-amz-security-token: " + session.token(),
                "-d",
                "Action=DescribeAutoScalingInstances&Version=2011-01-01",
                aws.endpoint() + "/");
    }

    private static String curl(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(Programs.require("curl").toString(), "-qsS", "--noproxy", "*"));
        command.addAll(List.of(arguments));
        return new String(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }
}
