package dev.gracefuldrain.dispatcher;

import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** Why the function was called. An event only says where to look: it may be late or repeated. */
sealed interface Trigger {
    record Schedule() implements Trigger {}

    /** A hook holds an instance. The time is given only if that is to replace its root volume. */
    record LifecycleAction(
            String hook, String group, String instance, boolean toWarmPool, Optional<Instant> rootVolumeHeld)
            implements Trigger {}

    record CommandEnded(String commandId, String document, String instance, boolean succeeded, Instant time)
            implements Trigger {}

    record SpotWarning(String instance, String action, Instant time) implements Trigger {}

    record Unknown(String description) implements Trigger {}

    /**
     * Returns how often each call to Auto Scaling or SSM is tried. The end of a command gives way to other triggers
     * when AWS throttles, because its instance is no longer taking work, and a sweep makes up for it.
     */
    default int attempts() {
        return this instanceof CommandEnded ? 2 : 6;
    }

    static Trigger parse(InputStream payload) {
        try {
            JsonNode event = JsonNode.parser().parse(payload);
            if (event == null) {
                return new Unknown("an empty payload");
            }
            String kind = Json.text(event, "source").orElse("no source") + ": "
                    + Json.text(event, "detail-type").orElse("no detail-type");
            return known(kind, event).orElseGet(() -> new Unknown(kind));
        } catch (UncheckedIOException | IllegalArgumentException | DateTimeParseException e) {
            return new Unknown("a payload that cannot be read: " + e.getMessage());
        }
    }

    private static Optional<Trigger> known(String kind, JsonNode event) {
        JsonNode detail = event.field("detail").orElseGet(JsonNode::emptyObjectNode);
        return switch (kind) {
            case "aws.events: Scheduled Event" -> Optional.of(new Schedule());
            case "aws.autoscaling: EC2 Instance-terminate Lifecycle Action" ->
                Optional.of(new LifecycleAction(
                        text(detail, "LifecycleHookName"),
                        text(detail, "AutoScalingGroupName"),
                        text(detail, "EC2InstanceId"),
                        Json.text(detail, "Destination").equals(Optional.of("WarmPool")),
                        Json.text(detail, "Action")
                                .filter("ReplaceRootVolume"::equals)
                                .map(action -> Instant.parse(text(event, "time")))));
            case "aws.ssm: EC2 Command Invocation Status-change Notification" ->
                Set.of("Success", "Failed", "TimedOut", "Cancelled").contains(text(detail, "status"))
                        ? Optional.of(new CommandEnded(
                                text(detail, "command-id"),
                                text(detail, "document-name"),
                                text(detail, "instance-id"),
                                text(detail, "status").equals("Success"),
                                Instant.parse(text(event, "time"))))
                        : Optional.empty();
            case "aws.ec2: EC2 Spot Instance Interruption Warning" ->
                Optional.of(new SpotWarning(
                        text(detail, "instance-id"),
                        text(detail, "instance-action"),
                        Instant.parse(text(event, "time"))));
            default -> Optional.empty();
        };
    }

    private static String text(JsonNode node, String name) {
        return Json.text(node, name).orElseThrow(() -> new IllegalArgumentException(name + " is missing"));
    }
}
