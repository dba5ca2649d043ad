package dev.gracefuldrain.operations.doctor;

import dev.gracefuldrain.config.Check;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Collects one environment's findings, each once. */
final class Findings {
    static final String PULUMI_UP = "run `pulumi up`";

    /** Pulumi sees a change that was made outside it only with --refresh. */
    static final String PULUMI_REFRESH = "run `pulumi up --refresh`";

    private final Set<Finding> all = new LinkedHashSet<>();

    void fail(Check check, String text, String fix) {
        add(Severity.FAIL, check, text, fix);
    }

    /** Fails the check for a resource that is not as Pulumi deployed it. */
    void drifted(Check check, String text) {
        fail(check, text, PULUMI_REFRESH);
    }

    void warn(Check check, String text, String fix) {
        add(Severity.WARN, check, text, fix);
    }

    void unknown(Check check, String text, String fix) {
        add(Severity.UNKNOWN, check, text, fix);
    }

    void warn(Check check, String part, String text, String fix) {
        add(Severity.WARN, check, part, text, Optional.of(fix));
    }

    void add(Severity severity, Check check, String text, String fix) {
        all.add(new Finding(severity, check, check.toString(), text, Optional.of(fix), false));
    }

    /** For a check with several findings, each of which can be accepted alone. */
    void add(Severity severity, Check check, String part, String text, Optional<String> fix) {
        all.add(new Finding(severity, check, check.finding(part), text, fix, false));
    }

    /** For a finding that needs no fix, or that carries its own. */
    void add(Severity severity, Check check, String text) {
        all.add(new Finding(severity, check, check.toString(), text, Optional.empty(), false));
    }

    /** Returns the answer. If the call failed, the check becomes unknown. */
    <T> Optional<T> read(Check check, Reading<T> reading) {
        return reading.orReport(
                failure -> add(Severity.UNKNOWN, check, Check.UNREAD, failure.problem(), Optional.of(failure.fix())));
    }

    /** Like {@link #read}, for a resource of the stack. If it is not there, the check fails. */
    <T> Optional<T> deployed(Check check, String resource, Reading<Optional<T>> reading) {
        Optional<Optional<T>> read = read(check, reading);
        if (read.filter(Optional::isEmpty).isPresent()) {
            drifted(check, resource + " does not exist");
        }
        return read.flatMap(found -> found);
    }

    boolean failed(Check check) {
        return all.stream().anyMatch(finding -> finding.check() == check && finding.severity() == Severity.FAIL);
    }

    /** Worst first. */
    List<Finding> list() {
        return all.stream().sorted(Comparator.comparing(Finding::severity)).toList();
    }

    /** The first few, so that a group of 500 still fits a line. */
    static String some(List<String> names) {
        int shown = 3;
        return names.stream().limit(shown).collect(Collectors.joining(", "))
                + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
    }
}
