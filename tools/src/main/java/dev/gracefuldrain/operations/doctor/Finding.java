package dev.gracefuldrain.operations.doctor;

import java.util.Optional;
import java.util.Set;

/** One thing that a check found, and what to do about it. */
public record Finding(Severity severity, Check check, String text, Optional<String> fix) {
    /** A failure cannot be accepted. */
    public boolean isProblem(Set<Check> accepted) {
        return severity == Severity.FAIL || (severity != Severity.NOTE && !accepted.contains(check));
    }
}
