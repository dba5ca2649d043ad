package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Ascii;

/** What {@code doctor} looks at. */
public enum Check {
    CONFIG,
    GROUP,
    HOOK,
    RULE,
    TARGET,
    DISPATCHER,
    DOCUMENT,
    INSTANCES,
    INSTANCE_ROLE,
    DISPATCHER_ROLE,
    RETAIN,
    OTHER_HOOK,
    OTHER_RULE,
    STRAY_HOOK,
    WARM_POOL,
    SCALING_POLICY,
    SPOT,
    DEPLOY_POLICY,
    SQSD,
    PROBE,
    NOT_ENROLLED;

    /** As users read and type it. */
    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }
}
