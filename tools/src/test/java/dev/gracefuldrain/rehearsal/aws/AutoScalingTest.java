package dev.gracefuldrain.rehearsal.aws;

import static dev.gracefuldrain.rehearsal.aws.Clients.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.autoscaling.WarmPool;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;
import software.amazon.awssdk.services.autoscaling.model.Filter;

class AutoScalingTest {
    private static final String NAME = "web <&> \"$x\"\r\n\u00e9";

    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final Group group = aws.autoScaling().createGroup(NAME, Map.of("team", "a"));
    private final Instance instance = group.launch(aws.iam().role("web"));
    private final AutoScalingClient client = Clients.of(AutoScalingClient.builder(), aws, aws.operator());

    @BeforeEach
    void attachHook() {
        group.putHook(Hook.terminating("drain", Duration.ofMinutes(1)));
    }

    @AfterEach
    void close() {
        client.close();
        aws.close();
    }

    @Test
    void aHookHoldsAnInstanceUntilItsActionIsCompletedOnce() {
        assertThat(refusal(() -> heartbeat("drain")))
                .isEqualTo("400 ValidationError: No active Lifecycle Action found with instance ID " + instance.id());
        Termination termination = group.scaleIn(instance);
        assertThat(client.describeAutoScalingInstances().autoScalingInstances())
                .singleElement()
                .returns(NAME, found -> found.autoScalingGroupName())
                .returns("Terminating:Wait", found -> found.lifecycleState());
        assertThat(refusal(() -> heartbeat("other"))).endsWith(" and HookName other");

        complete("drain", "CONTINUE");

        assertThat(termination.released().join().by()).isEqualTo("operator");
        termination.finished().join();
        assertThat(instance.state()).isEqualTo(Instance.State.TERMINATED);
        assertThat(refusal(() -> complete("drain", "CONTINUE"))).contains("No active Lifecycle Action");
        assertThat(client.describeScalingActivities().activities().get(0).endTime())
                .isNotNull();
    }

    @Test
    void aHeartbeatRestartsTheTimerButNotTheGlobalOne() {
        Termination termination = group.scaleIn(instance);
        int heartbeats = 0;
        for (termination.age(Duration.ofSeconds(40)); termination.isHeld(); termination.age(Duration.ofSeconds(40))) {
            heartbeat("drain");
            heartbeats++;
        }
        assertThat(termination.released().join().cause()).isEqualTo(Release.Cause.GLOBAL_TIMEOUT);
        assertThat(heartbeats).isBetween(140, 149);
    }

    @Test
    void withoutHeartbeatsTheHookTimesOut() {
        Termination termination = group.scaleIn(instance);
        termination.age(Duration.ofSeconds(61));
        assertThat(termination.released().join().cause()).isEqualTo(Release.Cause.HEARTBEAT_TIMEOUT);
    }

    @Test
    void continueWaitsForOtherHooksAndDeletingOneEndsItsAction() {
        group.putHook(Hook.terminating("other", Duration.ofMinutes(1)));
        Termination termination = group.scaleIn(instance);
        complete("drain", "CONTINUE");
        assertThat(termination.isHeld()).isTrue();

        client.deleteLifecycleHook(r -> r.autoScalingGroupName(NAME).lifecycleHookName("other"));
        assertThat(termination.released().join().cause()).isEqualTo(Release.Cause.HOOK_DELETED);
    }

    @Test
    void abandonCutsOtherHooksOffAndMayRetainTheInstance() {
        group.putHook(Hook.terminating("other", Duration.ofMinutes(1)));
        group.retainOnAbandon();
        group.scaleIn(instance);
        complete("drain", "ABANDON");
        assertThat(group.state(instance)).isEqualTo("Terminating:Retained");
    }

    @Test
    void hooksCanBeMadeToRunInTurn() {
        aws.account().enable(Quirk.HOOKS_RUN_IN_TURN);
        group.putHook(Hook.terminating("other", Duration.ofMinutes(1)));
        group.scaleIn(instance);
        assertThat(refusal(() -> heartbeat("other"))).contains("No active");
        complete("drain", "CONTINUE");
        complete("other", "CONTINUE");
    }

    @Test
    void aNewHookAbandonsAfterAnHourUnlessToldOtherwise() {
        client.putLifecycleHook(
                r -> r.autoScalingGroupName(NAME).lifecycleHookName("new").lifecycleTransition(Hook.TERMINATING));
        assertThat(client.describeLifecycleHooks(
                                r -> r.autoScalingGroupName(NAME).lifecycleHookNames("new"))
                        .lifecycleHooks())
                .singleElement()
                .returns("ABANDON", hook -> hook.defaultResult())
                .returns(3600, hook -> hook.heartbeatTimeout())
                .returns(172_800, hook -> hook.globalTimeout());
        assertThat(refusal(() -> client.putLifecycleHook(r ->
                        r.autoScalingGroupName(NAME).lifecycleHookName("new").heartbeatTimeout(29))))
                .contains("ValidationError");
        assertThat(refusal(() -> heartbeat("a.b"))).contains("regular expression");
    }

    @Test
    void anInstanceBoundForTheWarmPoolShowsOnlyThere() {
        group.setWarmPool(new WarmPool("Stopped", true));
        Termination termination = group.scaleIn(instance);
        assertThat(client.describeAutoScalingGroups().autoScalingGroups().get(0).instances())
                .isEmpty();
        assertThat(client.describeWarmPool(r -> r.autoScalingGroupName(NAME))
                        .instances()
                        .get(0)
                        .lifecycleStateAsString())
                .isEqualTo("Warmed:Pending:Wait");

        complete("drain", "CONTINUE");
        termination.finished().join();
        assertThat(instance.state()).isEqualTo(Instance.State.STOPPED);
    }

    @Test
    void groupsComeInPagesAndByTag() {
        IntStream.range(0, 120).forEach(i -> aws.autoScaling().createGroup("g" + i, Map.of("team", "b")));
        Filter.Builder team = Filter.builder().name("tag:team");

        assertThat(client.describeAutoScalingGroupsPaginator().stream()
                        .map(page -> page.autoScalingGroups().size()))
                .containsExactly(50, 50, 21);
        assertThat(client.describeAutoScalingGroups(
                                r -> r.filters(team.values("a", "B").build()))
                        .autoScalingGroups())
                .hasSize(1);
        assertThat(refusal(() -> client.describeAutoScalingGroups(r -> r.nextToken("x"))))
                .contains("InvalidNextToken");
        assertThat(refusal(() -> client.describeAutoScalingGroups(
                        r -> r.filters(team.values("1", "2", "3", "4", "5", "6").build()))))
                .contains("ValidationError");
    }

    @Test
    void aRoleReachesOnlyTheGroupsThatItsPolicyNames() {
        instance.role().putPolicy("drain", Policy.parse("""
                {"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "autoscaling:*", "Resource": "*",
                 "Condition": {"StringEquals": {"aws:ResourceTag/team": "a"}}}}"""));
        try (AutoScalingClient own =
                Clients.of(AutoScalingClient.builder(), aws, instance.metadata().credentials())) {
            Runnable beat = () -> own.recordLifecycleActionHeartbeat(
                    r -> r.autoScalingGroupName(NAME).lifecycleHookName("drain").instanceId(instance.id()));
            group.scaleIn(instance);
            beat.run();
            group.tags().put("team", "b");
            assertThat(refusal(beat::run)).startsWith("403 AccessDenied");
        }
    }

    private void heartbeat(String hook) {
        client.recordLifecycleActionHeartbeat(
                r -> r.autoScalingGroupName(NAME).lifecycleHookName(hook).instanceId(instance.id()));
    }

    private void complete(String hook, String result) {
        client.completeLifecycleAction(r -> r.autoScalingGroupName(NAME)
                .lifecycleHookName(hook)
                .instanceId(instance.id())
                .lifecycleActionResult(result));
    }
}
