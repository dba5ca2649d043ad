package dev.gracefuldrain.spec;

/** What to do when an environment's group is not found. A look-up that errs always fails. */
public enum OnMissing {
    FAIL,
    SKIP
}
