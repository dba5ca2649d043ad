package dev.gracefuldrain.cli;

import com.google.common.base.Strings;
import dev.gracefuldrain.cli.Screen.Colour;
import dev.gracefuldrain.operations.doctor.Check;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Service;
import dev.gracefuldrain.operations.doctor.Severity;
import dev.gracefuldrain.operations.doctor.Work;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A diagnosis as text: a line for each environment, and under it each finding with its fix. */
record DiagnosisView(Screen screen, Set<Check> accepted, boolean namesStacks) {
    static final int WORD = 10;

    /** A probe of more environments than this is summed up. */
    private static final int MOST_IN_DETAIL = 10;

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
                                    : " (" + Screen.count(result.instances(), "instance") + ")")
                            + (namesStacks ? ", in stack " + result.stack() : ""));
            result.findings().forEach(this::finding);
            result.work().forEach(this::work);
            result.services().stream().filter(Service::unknown).forEach(this::service);
        }
    }

    void all(Diagnosis diagnosis) {
        environments(diagnosis.environments());
        restOfAccount(diagnosis, Integer.MAX_VALUE);
    }

    /** With each environment's work, and the worst environments first. */
    void inventory(Diagnosis diagnosis, boolean verbose) {
        List<Diagnosis.Result> results = diagnosis.environments();
        if (verbose || results.size() <= MOST_IN_DETAIL) {
            environments(results.stream()
                    .sorted(Comparator.comparing(DiagnosisView::worst))
                    .toList());
            restOfAccount(diagnosis, Integer.MAX_VALUE);
        } else {
            new FleetSummaryView(screen, accepted).show(results);
            restOfAccount(diagnosis, 3);
            screen.line("--env KEY or --verbose shows each environment in full.");
        }
    }

    private static Severity worst(Diagnosis.Result result) {
        return result.findings().stream()
                .map(Finding::severity)
                .min(Comparator.naturalOrder())
                .orElse(Severity.NOTE);
    }

    private void restOfAccount(Diagnosis diagnosis, int mostToPaste) {
        if (!diagnosis.findings().isEmpty()) {
            screen.line("");
            screen.line("In the rest of the account:");
            diagnosis.findings().forEach(this::finding);
        }
        notEnrolled(diagnosis.notEnrolled(), mostToPaste);
        String counts = diagnosis.environments().stream()
                .collect(Collectors.groupingBy(Diagnosis.Result::verdict, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(Collectors.joining(", "));
        screen.line("");
        diagnosis.environments().stream()
                .flatMap(result -> result.script().stream())
                .collect(Collectors.groupingBy(script -> script, TreeMap::new, Collectors.counting()))
                .forEach((script, count) -> screen.line(script + ", in " + Screen.count(count, "environment")));
        screen.line(
                Screen.count(diagnosis.environments().size(), "environment") + (counts.isEmpty() ? "" : ": " + counts));
    }

    private void work(Work work) {
        screen.line("  " + Strings.padEnd("work", WORD - 2, ' ') + work.name() + ": "
                + work.coveredBy().map(step -> "covered by " + step).orElse("uncovered")
                + work.plan().map(plan -> "; " + plan).orElse("") + " ("
                + Screen.count(work.instances().size(), "instance") + ")");
        linesToPaste(work.addStep(), work.ignore());
    }

    private void service(Service service) {
        screen.line("  " + Strings.padEnd("service", WORD - 2, ' ') + service.name() + ": " + service.kind() + "; "
                + service.reason() + " (" + Screen.count(service.instances().size(), "instance") + ")");
        linesToPaste(service.addStep(), service.ignore());
    }

    void linesToPaste(Optional<String> addStep, Optional<String> ignore) {
        addStep.ifPresent(step -> screen.line(" ".repeat(WORD) + "add to its steps:  - " + step));
        ignore.ifPresent(regex -> screen.line(" ".repeat(WORD) + "or leave it alone: ignore: [" + regex + "]"));
    }

    void finding(Finding finding) {
        boolean passed = finding.severity() != Severity.NOTE && !finding.isProblem(accepted);
        screen.line("  " + Strings.padEnd(finding.severity().toString(), WORD - 2, ' ') + finding.check() + ": "
                + finding.text() + (passed ? " (accepted)" : ""));
        finding.fix().filter(fix -> !passed).ifPresent(fix -> screen.line(" ".repeat(WORD) + "fix: " + fix));
    }

    private void notEnrolled(List<Diagnosis.Unenrolled> environments, int most) {
        if (environments.isEmpty()) {
            return;
        }
        screen.line("");
        screen.line(
                "Beanstalk environments that are not enrolled, workers first. Paste under graceful-drain:environments,");
        screen.line("and add attachPolicyToRole unless your defaults have it:");
        environments.stream().limit(most).forEach(environment -> screen.line("    " + environment.config()));
        if (environments.size() > most) {
            screen.line("  and " + (environments.size() - most) + " more, which --verbose shows");
        }
    }
}
