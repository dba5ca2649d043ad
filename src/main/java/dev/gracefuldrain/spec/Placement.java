package dev.gracefuldrain.spec;

/** Where the dispatcher runs. */
public enum Placement {
    /** Each environment has a rule, function and role that reach it alone. */
    PER_ENVIRONMENT,
    /** One rule, function and role serve every environment. */
    SHARED
}
