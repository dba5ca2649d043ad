package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Ascii;

/** How much a finding matters, worst first. */
public enum Severity {
    /** The next scale-in will not drain as configured. */
    FAIL,
    /** It will drain, but work or money is at risk. */
    WARN,
    /** The check could not be made. */
    UNKNOWN,
    /** Worth knowing, and no problem. */
    NOTE;

    @Override
    public String toString() {
        return Ascii.toLowerCase(name());
    }
}
