package dev.gracefuldrain.dispatcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;

/** Events as EventBridge delivers them. */
final class Events {
    private Events() {}

    static String schedule() {
        return event("aws.events", "Scheduled Event", Instant.EPOCH, Map.of());
    }

    static String lifecycle(String hook, String group, String instance, String destination) {
        return lifecycle(hook, group, instance, Map.of("Destination", destination), Instant.EPOCH);
    }

    static String lifecycle(String hook, String group, String instance, Map<String, String> more, Instant time) {
        Map<String, String> detail = new HashMap<>(more);
        detail.putAll(Map.of("LifecycleHookName", hook, "AutoScalingGroupName", group, "EC2InstanceId", instance));
        return event("aws.autoscaling", "EC2 Instance-terminate Lifecycle Action", time, detail);
    }

    static String commandEnded(String command, String instance, String status, Instant time) {
        return commandEnded(command, "jobs-document", instance, status, time);
    }

    static String commandEnded(String command, String document, String instance, String status, Instant time) {
        return event(
                "aws.ssm",
                "EC2 Command Invocation Status-change Notification",
                time,
                Map.of("command-id", command, "document-name", document, "instance-id", instance, "status", status));
    }

    static String spotWarning(String instance, Instant time) {
        return event(
                "aws.ec2",
                "EC2 Spot Instance Interruption Warning",
                time,
                Map.of("instance-id", instance, "instance-action", "terminate"));
    }

    static InputStream stream(String event) {
        return new ByteArrayInputStream(event.getBytes(UTF_8));
    }

    private static String event(String source, String type, Instant time, Map<String, String> detail) {
        return Json.write(Map.of(
                "source", source, "detail-type", type, "time", time.truncatedTo(ChronoUnit.SECONDS), "detail", detail));
    }
}
