package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The rehearsal knows a stack only by its resources, so it must fail, and say why, when one of them is wrong. */
@Execution(ExecutionMode.CONCURRENT)
class BrokenStackTest {
    private static final RehearsedStack PRODUCTION = Rehearsals.worker(Scenario.SCALE_IN);
    private static final DeployedStack STACK = PRODUCTION.stack();

    @Test
    void withoutTheTarget() {
        assertThat(failure(Rehearsals.without(STACK, "EventTarget"))).contains("rule", "has no target");
    }

    @Test
    void withoutTheInvokePermission() {
        assertThat(failure(Rehearsals.without(STACK, "Permission"))).contains("no permission", "lambda:InvokeFunction");
    }

    @Test
    void withoutSendCommand() {
        assertThat(failure(Rehearsals.revoking(STACK, "ssm:SendCommand")))
                .contains("denied the dispatcher ssm:SendCommand");
    }

    @Test
    void withoutTheHook() {
        assertThat(failure(Rehearsals.without(STACK, "LifecycleHook"))).contains("no lifecycle hook");
    }

    @Test
    void withoutTheDocument() {
        assertThat(failure(Rehearsals.without(STACK, "Document"))).contains("InvalidDocument");
    }

    @Test
    void withoutTheFunctionsRole() {
        assertThat(failure(Rehearsals.without(STACK, "Role"))).contains("AWS would refuse", "cannot be assumed");
    }

    @Test
    void withAPatternForAnotherHook() {
        DeployedStack stack = Rehearsals.editing(STACK, "LifecycleHook", inputs -> inputs.put("name", "renamed"));
        assertThat(failure(stack)).contains("no enabled EventBridge rule matches");
    }

    @Test
    void withAnInstanceRoleThatCannotRunCommands() {
        assertThat(failure(Rehearsals.revoking(STACK, "ssm:UpdateInstanceInformation")))
                .contains("agent cannot register", "ssm:UpdateInstanceInformation");
    }

    @Test
    void withAScriptThatSignsForAnotherRegion() {
        assertThat(failure(script(
                        text -> text.replace("export DRAIN_START", "export AWS_SSM_REGION_NAME=other DRAIN_START"))))
                .contains("signature");
    }

    @Test
    void withAScriptThatDoesNotWaitForTheJob() {
        DeployedStack stack = script(text -> text.replace("\\\"process\\\"", "\\\"command\\\""));
        assertThat(failure(stack)).contains("released with a job still running");
    }

    @Test
    void withAnAlarmOnAnotherDimension() {
        RehearsedStack rehearsed = Rehearsals.worker(Scenario.AGENT_OFFLINE);
        DeployedStack stack = Rehearsals.editing(
                rehearsed.stack(),
                "MetricAlarm",
                inputs -> inputs.putObject("dimensions").put("Stack", "other"));
        assertThat(failure(rehearsed, stack, Scenario.AGENT_OFFLINE)).contains("no deployed alarm");
    }

    @Test
    void withoutTheScheduleALostEventIsNeverMadeUpFor() {
        DeployedStack stack = Rehearsals.editing(STACK, "EventRule", inputs -> inputs.remove("scheduleExpression"));
        assertThat(failure(PRODUCTION, stack, Scenario.LOST_EVENT)).contains("nothing sweeps");
    }

    @Test
    void withAHeartbeatTimeoutShorterThanTheSweepsMinute() {
        DeployedStack stack = Rehearsals.editing(STACK, "LifecycleHook", inputs -> inputs.put("heartbeatTimeout", 30));
        assertThat(failure(PRODUCTION, stack, Scenario.AGENT_OFFLINE)).contains("heartbeatTimeout", "ran out");
    }

    @Test
    void withoutTheRightToRepairHooks() {
        DeployedStack stack = Rehearsals.revoking(STACK, "autoscaling:PutLifecycleHook");
        assertThat(failure(PRODUCTION, stack, Scenario.REBUILD))
                .contains("denied the dispatcher autoscaling:PutLifecycleHook");
    }

    private static DeployedStack script(UnaryOperator<String> edit) {
        return Rehearsals.editing(
                STACK,
                "Document",
                inputs -> inputs.put("content", edit.apply(inputs.get("content").asText())));
    }

    private static String failure(DeployedStack stack) {
        return failure(PRODUCTION, stack, Scenario.SCALE_IN);
    }

    private static String failure(RehearsedStack rehearsed, DeployedStack stack, Scenario scenario) {
        EnvironmentResult result = Rehearsals.run(rehearsed, stack, scenario).get(0);
        assertThat(result.verdict()).as(() -> Rehearsals.story(result)).isEqualTo(Verdict.FAILED);
        assertThat(result.summary())
                .as("it fails on the cause, not on a time limit")
                .doesNotContain("gave up");
        return result.summary();
    }
}
