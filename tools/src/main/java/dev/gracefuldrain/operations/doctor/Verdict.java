package dev.gracefuldrain.operations.doctor;

import com.google.common.base.Ascii;
import dev.gracefuldrain.operations.Entry;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What an environment's next scale-in will do. */
public enum Verdict {
    READY("will drain"),
    AT_RISK("will drain, with risks"),
    UNKNOWN("could not be checked in full"),
    BROKEN("will not drain as configured"),
    OBSERVED("will drain once its mode is enforce"),
    SKIPPED("was not found (onMissing: skip)"),
    OFF("will not drain (mode: off)");

    private final String meaning;

    Verdict(String meaning) {
        this.meaning = meaning;
    }

    public String meaning() {
        return meaning;
    }

    static Verdict of(Entry entry, List<Finding> findings) {
        Set<Severity> found = findings.stream()
                .filter(Finding::isProblem)
                .map(Finding::severity)
                .collect(Collectors.toSet());
        if (!entry.deployed()) {
            return entry.environment().isOff() ? OFF : SKIPPED;
        }
        if (found.contains(Severity.FAIL)) {
            return BROKEN;
        }
        // A check that was not made could hide a failure, so nothing may be promised.
        if (found.contains(Severity.UNKNOWN)) {
            return UNKNOWN;
        }
        if (!entry.enforced()) {
            return OBSERVED;
        }
        return found.contains(Severity.WARN) ? AT_RISK : READY;
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }
}
