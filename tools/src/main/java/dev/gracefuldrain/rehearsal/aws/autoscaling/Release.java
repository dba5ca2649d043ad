package dev.gracefuldrain.rehearsal.aws.autoscaling;

import java.time.Instant;

/**
 * The end of a lifecycle action.
 *
 * @param result CONTINUE or ABANDON
 * @param by who completed the action: an instance's id, a function's name or another session's. Else empty
 */
public record Release(Instant at, Cause cause, String result, String by) {
    public enum Cause {
        COMPLETED,
        HEARTBEAT_TIMEOUT,
        GLOBAL_TIMEOUT,
        HOOK_DELETED,
        GROUP_DELETED,
        NO_HOOK
    }

    static Release now(Cause cause, String result, String by) {
        return new Release(Instant.now(), cause, result, by);
    }

    String describe() {
        return switch (cause) {
            case COMPLETED -> "released (" + result + ")";
            case HEARTBEAT_TIMEOUT -> "released by the hook's heartbeat timeout";
            case GLOBAL_TIMEOUT -> "released by the hook's global timeout";
            case HOOK_DELETED -> "released because the hook was deleted";
            case GROUP_DELETED -> "released because the group was deleted";
            case NO_HOOK -> "released at once: no hook holds it";
        };
    }
}
