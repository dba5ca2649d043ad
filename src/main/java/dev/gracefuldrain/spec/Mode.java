package dev.gracefuldrain.spec;

/** How much is deployed for an environment. */
public enum Mode {
    /** Everything. */
    ENFORCE,
    /** All but the hook, so that the drain can be probed before it holds any instance. */
    OBSERVE,
    /** Nothing. */
    OFF
}
