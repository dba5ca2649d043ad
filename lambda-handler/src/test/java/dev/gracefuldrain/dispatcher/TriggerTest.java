package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TriggerTest {
    private static final String INSTANCE = "i-0123456789abcdef0";
    private static final Instant TIME = Instant.parse("2026-12-01T03:04:05Z");

    @ParameterizedTest
    @CsvSource({
        "asg-terminate-lifecycle-action,awseb-e-abcde12345-stack-AWSEBAutoScalingGroup-Xy7Example01,false",
        "asg-terminate-lifecycle-action-minimal,awseb-e-abcde12345-stack-AWSEBAutoScalingGroup-Xy7Example01,false",
        "asg-terminate-lifecycle-action-from-warm-pool,example-warm-group,false",
        "asg-terminate-lifecycle-action-to-warm-pool,example-warm-group,true"
    })
    void readsEveryFormOfTheLifecycleEvent(String name, String group, boolean toWarmPool) throws IOException {
        assertThat(sample(name))
                .isEqualTo(new Trigger.LifecycleAction("drain", group, INSTANCE, toWarmPool, Optional.empty()));
    }

    @Test
    void readsTheOtherEventsOfTheRule() throws IOException {
        assertThat(sample("scheduled-event")).isEqualTo(new Trigger.Schedule());
        assertThat(sample("ec2-spot-interruption-warning"))
                .isEqualTo(new Trigger.SpotWarning(INSTANCE, "terminate", TIME));
        assertThat(sample("ssm-command-invocation-status-change"))
                .isEqualTo(new Trigger.CommandEnded(
                        "71039e6c-de90-565a-8cd7-89b263271615", "example-drain", INSTANCE, false, TIME));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "asg-launch-lifecycle-action",
                "asg-terminate-successful",
                "beanstalk-health-status-change",
                "ec2-rebalance-recommendation",
                "lambda-on-failure-record",
                "ssm-command-status-change"
            })
    void otherEventsAreUnknown(String name) throws IOException {
        assertThat(sample(name)).isInstanceOf(Trigger.Unknown.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "7",
                "{}",
                "{\"source\":",
                "not json",
                "{\"source\":[],\"detail\":3}",
                "{\"source\":\"aws.autoscaling\",\"detail-type\":\"EC2 Instance-terminate Lifecycle Action\",\"detail\":null}",
                "{\"source\":\"aws.ec2\",\"detail-type\":\"EC2 Spot Instance Interruption Warning\",\"time\":\"soon\","
                        + "\"detail\":{\"instance-id\":\"i-1\",\"instance-action\":\"stop\"}}"
            })
    void aMalformedPayloadIsUnknownAndNoFailure(String payload) {
        assertThat(Trigger.parse(Events.stream(payload))).isInstanceOf(Trigger.Unknown.class);
    }

    @Test
    void aCommandThatHasNotEndedIsNoTrigger() {
        assertThat(Trigger.parse(Events.stream(Events.commandEnded("c", INSTANCE, "InProgress", TIME))))
                .isInstanceOf(Trigger.Unknown.class);
    }

    private static Trigger sample(String name) throws IOException {
        try (InputStream event = TriggerTest.class.getResourceAsStream("/events/" + name + ".json")) {
            return Trigger.parse(Objects.requireNonNull(event, name));
        }
    }
}
