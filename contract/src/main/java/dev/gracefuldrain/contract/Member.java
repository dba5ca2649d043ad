package dev.gracefuldrain.contract;

import java.util.Set;

/** An instance in a group or its warm pool. The lifecycle state stays text, since AWS adds new ones. */
public record Member(String group, String instance, String state) {
    private static final Set<String> WAITING =
            Set.of("Terminating:Wait", "Warmed:Terminating:Wait", "Warmed:Pending:Wait", "ReplacingRootVolume:Wait");

    /** Says whether a termination hook holds an instance in this state. It need not be ours. */
    public static boolean isWaiting(String state) {
        return WAITING.contains(state);
    }

    public boolean waiting() {
        return isWaiting(state);
    }

    public boolean enteringWarmPool() {
        return state.equals("Warmed:Pending:Wait");
    }

    public boolean replacingRootVolume() {
        return state.startsWith("ReplacingRootVolume");
    }

    public boolean pastItsHooks() {
        return state.endsWith("Terminating:Proceed") || state.endsWith("Terminated") || state.endsWith("Retained");
    }
}
