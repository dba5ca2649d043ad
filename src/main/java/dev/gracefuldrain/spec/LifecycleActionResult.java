package dev.gracefuldrain.spec;

/** How a lifecycle action is completed. Both let the instance go, but ABANDON cuts other hooks short. */
public enum LifecycleActionResult {
    CONTINUE,
    ABANDON
}
