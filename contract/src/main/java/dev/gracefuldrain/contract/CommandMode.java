package dev.gracefuldrain.contract;

import java.util.Locale;

/** Why the SSM document is run, which decides what the script takes as proof that its instance is going. */
public enum CommandMode {
    DRAIN,
    SPOT,
    PROBE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
