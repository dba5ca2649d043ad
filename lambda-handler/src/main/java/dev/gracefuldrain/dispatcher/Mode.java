package dev.gracefuldrain.dispatcher;

import java.util.Locale;

/** Why the document is run, which decides what the script takes as proof that its instance is going. */
enum Mode {
    DRAIN,
    SPOT;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
