package dev.gracefuldrain.cli;

import com.google.common.base.Strings;
import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.operations.doctor.Check;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Severity;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A diagnosis as text: a line for each environment, and under it each finding with its fix. */
record DiagnosisView(Screen screen, Set<Check> accepted) {
    private static final int WORD = 10;

    void environments(List<Diagnosis.Result> results) {
        int width =
                results.stream().mapToInt(result -> result.key().length()).max().orElse(0);
        for (Diagnosis.Result result : results) {
            Colour colour =
                    switch (result.verdict()) {
                        case READY -> Colour.GREEN;
                        case BROKEN -> Colour.RED;
                        case AT_RISK, UNKNOWN -> Colour.YELLOW;
                        case OBSERVED, SKIPPED, OFF -> Colour.FAINT;
                    };
            screen.line(
                    colour,
                    result.verdict().toString(),
                    WORD,
                    Strings.padEnd(result.key(), width, ' ') + "  "
                            + result.verdict().meaning()
                            + (result.groups().isEmpty()
                                    ? ""
                                    : " (" + Screen.count(result.instances(), "instance") + ")"));
            result.findings().forEach(this::finding);
        }
    }

    void all(Diagnosis diagnosis) {
        environments(diagnosis.environments());
        if (!diagnosis.findings().isEmpty()) {
            screen.line("");
            screen.line("In the rest of the account:");
            diagnosis.findings().forEach(this::finding);
        }
        notEnrolled(diagnosis.notEnrolled());
        String counts = diagnosis.environments().stream()
                .collect(Collectors.groupingBy(Diagnosis.Result::verdict, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(Collectors.joining(", "));
        screen.line("");
        screen.line(
                Screen.count(diagnosis.environments().size(), "environment") + (counts.isEmpty() ? "" : ": " + counts));
    }

    private void finding(Finding finding) {
        boolean passed = finding.severity() != Severity.NOTE && !finding.isProblem(accepted);
        screen.line("  " + Strings.padEnd(finding.severity().toString(), WORD - 2, ' ') + finding.check() + ": "
                + finding.text() + (passed ? " (accepted)" : ""));
        finding.fix().filter(fix -> !passed).ifPresent(fix -> screen.line(" ".repeat(WORD) + "fix: " + fix));
    }

    private void notEnrolled(List<Diagnosis.Unenrolled> environments) {
        if (environments.isEmpty()) {
            return;
        }
        screen.line("");
        screen.line(
                "Beanstalk environments that are not enrolled, workers first. Paste under graceful-drain:environments,");
        screen.line("and add attachPolicyToRole unless your defaults have it:");
        environments.forEach(environment -> screen.line("    " + environment.config()));
    }
}
