package dev.gracefuldrain.spec;

/** A signal that asks a program to finish. KILL and STOP are absent: no program can finish its work after them. */
public enum Signal {
    TERM,
    QUIT,
    INT,
    HUP,
    USR1,
    USR2,
    WINCH,
    TSTP,
    TTIN,
    TTOU,
    ALRM,
    PWR,
    /** Sends nothing, for a process that ends by itself. Only a {@code process} step takes this. */
    NONE;

    /** The name in stack config and in the script. */
    @Override
    public String toString() {
        return this == NONE ? "none" : name();
    }

    /** Refuses {@link #NONE}, for a step whose work would never end without a signal. */
    void requireReal() {
        if (this == NONE) {
            throw new InvalidValueException(
                    "signal",
                    toString(),
                    "is for a process step only: give a signal, or use a process step to wait without one");
        }
    }
}
