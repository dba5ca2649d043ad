package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.messaging.Sqs;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class DeadLettersTest {
    private static final DeployedStack STACK =
            Rehearsals.worker(Scenario.SCALE_IN).stack();

    @Test
    void anEventThatCannotBeDeliveredLandsInTheQueueAndRaisesTheAlarm() {
        try (LocalAws aws = LocalAws.start(Rehearsals.without(STACK, "Permission"))) {
            Instance instance = scaleIn(aws);

            Sqs.Message letter = Iterables.getOnlyElement(aws.sqs().messages());
            assertThat(Json.parse(letter.body()).at("/detail/EC2InstanceId").asText())
                    .isEqualTo(instance.id());
            assertThat(letter.attributes()).containsEntry("ERROR_CODE", "NO_PERMISSIONS");
            assertThat(aws.cloudWatch().raisedBy(datum -> true))
                    .singleElement()
                    .matches(alarm -> alarm.name().endsWith("dead-letters"));
        }
    }

    @Test
    void onlyTheQueuesPolicyLetsEventBridgeIn() {
        try (LocalAws aws =
                LocalAws.start(Rehearsals.without(Rehearsals.without(STACK, "Permission"), "QueuePolicy"))) {
            scaleIn(aws);

            assertThat(aws.sqs().messages()).isEmpty();
            assertThat(aws.account().notices()).anyMatch(notice -> notice.text().contains("policy does not allow"));
        }
    }

    @Test
    void anEventThatTheFunctionKeepsFailingOnLandsInTheQueue() {
        DeployedStack stack =
                Rehearsals.editing(STACK, "Function", inputs -> inputs.put("handler", "no.Such::handler"));
        try (LocalAws aws = LocalAws.start(stack)) {
            aws.lambda().functions().values().forEach(function -> function.setRetryPause(Duration.ZERO));
            Instance instance = scaleIn(aws);
            Await.until("a dead letter", () -> !aws.sqs().messages().isEmpty());

            JsonNode letter =
                    Json.parse(Iterables.getOnlyElement(aws.sqs().messages()).body());
            assertThat(letter.at("/requestPayload/detail/EC2InstanceId").asText())
                    .isEqualTo(instance.id());
            assertThat(letter.at("/requestContext/approximateInvokeCount").asInt())
                    .isEqualTo(1
                            + STACK.ofType("aws:lambda/functionEventInvokeConfig:FunctionEventInvokeConfig")
                                    .get(0)
                                    .inputs()
                                    .path("maximumRetryAttempts")
                                    .asInt(2));
            assertThat(letter.at("/responsePayload/errorMessage").asText()).contains("no.Such");
            assertThat(aws.cloudWatch().raisedBy(datum -> true))
                    .anyMatch(alarm -> alarm.name().endsWith("dead-letters"));
        }
    }

    private static Instance scaleIn(LocalAws aws) {
        Group group = aws.autoScaling().groups().get(0);
        Instance instance = group.launch(aws.iam().role("beanstalk"));
        group.scaleIn(instance);
        return instance;
    }
}
