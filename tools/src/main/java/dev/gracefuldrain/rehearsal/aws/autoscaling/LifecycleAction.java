package dev.gracefuldrain.rehearsal.aws.autoscaling;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/** One hook's lifecycle action for one instance. The account's lock guards it. */
final class LifecycleAction {
    private final Hook hook;
    private final String token = UUID.randomUUID().toString();
    private Instant started = Instant.now();
    private Instant lastHeartbeat = started;

    LifecycleAction(Hook hook) {
        this.hook = hook;
    }

    Hook hook() {
        return hook;
    }

    String token() {
        return token;
    }

    void heartbeat() {
        lastHeartbeat = Instant.now();
    }

    void age(Duration by) {
        started = started.minus(by);
        lastHeartbeat = lastHeartbeat.minus(by);
    }

    Optional<Release> expiry() {
        Instant now = Instant.now();
        if (now.isAfter(started.plus(hook.globalTimeout()))) {
            return Optional.of(Release.now(Release.Cause.GLOBAL_TIMEOUT, hook.defaultResult(), ""));
        }
        if (now.isAfter(lastHeartbeat.plus(hook.heartbeatTimeout()))) {
            return Optional.of(Release.now(Release.Cause.HEARTBEAT_TIMEOUT, hook.defaultResult(), ""));
        }
        return Optional.empty();
    }
}
