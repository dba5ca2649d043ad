package dev.gracefuldrain.contract;

/** An instance in a group or its warm pool. The lifecycle state stays text, since AWS adds new ones. */
public record Member(String group, String instance, String state) {
    /** Says whether a termination hook holds the instance. It need not be ours. */
    public boolean waiting() {
        return state.equals("Terminating:Wait") || state.equals("Warmed:Terminating:Wait") || enteringWarmPool();
    }

    public boolean enteringWarmPool() {
        return state.equals("Warmed:Pending:Wait");
    }

    public boolean pastItsHooks() {
        return state.endsWith("Terminating:Proceed") || state.endsWith("Terminated") || state.endsWith("Retained");
    }
}
