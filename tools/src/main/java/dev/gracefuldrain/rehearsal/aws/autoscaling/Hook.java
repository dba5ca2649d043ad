package dev.gracefuldrain.rehearsal.aws.autoscaling;

import com.google.common.collect.Comparators;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.time.Duration;
import java.util.Optional;

/** A lifecycle hook. */
public record Hook(
        String name, String transition, Duration heartbeatTimeout, String defaultResult, Optional<String> metadata) {
    public static final String TERMINATING = "autoscaling:EC2_INSTANCE_TERMINATING";
    public static final String LAUNCHING = "autoscaling:EC2_INSTANCE_LAUNCHING";

    public Hook {
        require(name.matches("[A-Za-z0-9\\-_/]{1,255}"), "LifecycleHookName", name);
        require(transition.equals(TERMINATING) || transition.equals(LAUNCHING), "LifecycleTransition", transition);
        long seconds = heartbeatTimeout.toSeconds();
        require(seconds >= 30 && seconds <= 7200, "HeartbeatTimeout", seconds);
        require(defaultResult.matches("CONTINUE|ABANDON"), "DefaultResult", defaultResult);
        metadata.ifPresent(text -> require(text.matches("[\\t\\n\\r -~]{1,4000}"), "NotificationMetadata", text));
    }

    /** A termination hook that defaults to CONTINUE. */
    public static Hook terminating(String name, Duration heartbeatTimeout) {
        return new Hook(name, TERMINATING, heartbeatTimeout, "CONTINUE", Optional.empty());
    }

    /** The longest that the hook can hold an instance, whatever heartbeats it gets. */
    public Duration globalTimeout() {
        return Comparators.min(Duration.ofDays(2), heartbeatTimeout.multipliedBy(100));
    }

    private static void require(boolean valid, String name, Object value) {
        if (!valid) {
            throw new AwsError("ValidationError", "Value '" + value + "' at '" + name + "' is not valid");
        }
    }
}
