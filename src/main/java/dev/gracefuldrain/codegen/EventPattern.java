package dev.gracefuldrain.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The event pattern and the schedule that invoke a dispatcher. */
public final class EventPattern {
    /** The sweep's schedule. It shares one rule with the event pattern, since rules are the scarcest quota. */
    public static final String SCHEDULE = "rate(1 minute)";

    private EventPattern() {}

    /**
     * The pattern of the rule that serves an environment. A shared rule matches by prefix, so it never grows.
     *
     * @param spot whether any environment that the rule serves drains on a spot warning
     */
    public static String of(Layout layout, String id, boolean spot) {
        Object hook = layout.shared() ? Map.of("prefix", layout.hookPrefix()) : layout.hook(id);
        Object document = layout.shared() ? Map.of("prefix", layout.sharedDocumentPrefix()) : layout.document(id, "");
        List<Object> events = new ArrayList<>();
        events.add(Map.of(
                "source", List.of("aws.autoscaling"),
                "detail-type", List.of("EC2 Instance-terminate Lifecycle Action"),
                "detail", Map.of("LifecycleHookName", List.of(hook))));
        events.add(Map.of(
                "source", List.of("aws.ssm"),
                "detail-type", List.of("EC2 Command Invocation Status-change Notification"),
                "detail",
                        Map.of(
                                "document-name", List.of(document),
                                "status",
                                        List.of(Map.of(
                                                "anything-but",
                                                List.of("Pending", "InProgress", "Delayed", "Cancelling"))))));
        if (spot) {
            // The warning names no group, so the dispatcher has to look the instance up.
            events.add(Map.of(
                    "source", List.of("aws.ec2"), "detail-type", List.of("EC2 Spot Instance Interruption Warning")));
        }
        return JsonText.of(Map.of("$or", events));
    }
}
