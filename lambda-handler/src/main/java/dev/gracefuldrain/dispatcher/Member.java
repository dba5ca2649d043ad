package dev.gracefuldrain.dispatcher;

/** An instance in a group or its warm pool. The state stays text, since AWS adds new ones. */
record Member(String group, String instance, String state) {
    /** Some hook holds it, though not necessarily ours. */
    boolean waiting() {
        return state.equals("Terminating:Wait") || state.equals("Warmed:Terminating:Wait") || enteringWarmPool();
    }

    boolean enteringWarmPool() {
        return state.equals("Warmed:Pending:Wait");
    }

    boolean pastItsHooks() {
        return state.endsWith("Terminating:Proceed") || state.endsWith("Terminated") || state.endsWith("Retained");
    }
}
