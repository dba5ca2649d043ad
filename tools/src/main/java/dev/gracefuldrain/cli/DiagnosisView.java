package dev.gracefuldrain.cli;

import com.google.common.base.Strings;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Service;
import dev.gracefuldrain.operations.doctor.Severity;
import dev.gracefuldrain.operations.doctor.Work;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A diagnosis in full: a line for each environment, and under it each finding with its fix. */
record DiagnosisView(Screen screen, boolean namesStacks) {
    static final int WORD = 10;

    /** The worst environments come first. */
    void all(Diagnosis diagnosis) {
        environments(diagnosis.environments().stream()
                .sorted(Comparator.comparing(DiagnosisView::worst))
                .toList());
        if (!diagnosis.findings().isEmpty()) {
            screen.line("");
            screen.line("In the rest of the account:");
            diagnosis.findings().forEach(this::finding);
        }
        notEnrolled(diagnosis.notEnrolled(), Integer.MAX_VALUE);
        totals(diagnosis, Integer.MAX_VALUE);
    }

    void environments(List<Diagnosis.Result> results) {
        int width =
                results.stream().mapToInt(result -> result.key().length()).max().orElse(0);
        for (Diagnosis.Result result : results) {
            Screen.Colour colour =
                    switch (result.verdict()) {
                        case READY -> Screen.Colour.GREEN;
                        case BROKEN -> Screen.Colour.RED;
                        case AT_RISK, UNKNOWN -> Screen.Colour.YELLOW;
                        case OBSERVED, SKIPPED, OFF -> Screen.Colour.FAINT;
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

    /** Says which versions are deployed, at most so many of them, and how many environments have each verdict. */
    void totals(Diagnosis diagnosis, int mostVersions) {
        SetMultimap<String, String> keysByScript =
                TreeMultimap.create(Comparator.<String>reverseOrder(), Comparator.<String>naturalOrder());
        diagnosis
                .environments()
                .forEach(result -> result.script().ifPresent(script -> keysByScript.put(script, result.key())));
        screen.line("");
        keysByScript.asMap().entrySet().stream().limit(mostVersions).forEach(script -> {
            String line =
                    script.getKey() + ", in " + Screen.count(script.getValue().size(), "environment");
            screen.line(keysByScript.keySet().size() == 1 ? line : Screen.withNames(line + ": ", script.getValue()));
        });
        String counts = Screen.counts(diagnosis.environments().stream()
                .collect(Collectors.groupingBy(Diagnosis.Result::verdict, TreeMap::new, Collectors.counting())));
        screen.line(
                Screen.count(diagnosis.environments().size(), "environment") + (counts.isEmpty() ? "" : ": " + counts));
    }

    void linesToPaste(Optional<String> addStep, Optional<String> ignore) {
        addStep.ifPresent(step -> screen.line(" ".repeat(WORD) + "add to its steps:  - " + step));
        ignore.ifPresent(regex -> screen.line(" ".repeat(WORD) + "or leave it alone: ignore: [" + regex + "]"));
    }

    void finding(Finding finding) {
        screen.line("  " + Strings.padEnd(finding.severity().toString(), WORD - 2, ' ') + finding.check() + ": "
                + finding.text()
                + (finding.accepted() ? " (accepted)" : finding.mayBeAccepted() ? " [" + finding.name() + "]" : ""));
        finding.fix()
                .filter(fix -> !finding.accepted())
                .ifPresent(fix -> screen.line(" ".repeat(WORD) + "fix: " + fix));
    }

    void notEnrolled(List<Diagnosis.Unenrolled> environments, int most) {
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

    private static Severity worst(Diagnosis.Result result) {
        return result.findings().stream()
                .filter(Finding::isProblem)
                .map(Finding::severity)
                .min(Comparator.naturalOrder())
                .orElse(Severity.NOTE);
    }

    private void work(Work work) {
        screen.line("  " + Strings.padEnd("work", WORD - 2, ' ') + work.name() + ": "
                + work.coveredBy().map(step -> "covered by " + step).orElse("uncovered")
                + work.plan().map(plan -> "; " + plan).orElse("")
                + " (" + Screen.count(work.instances().size(), "instance") + ")");
        linesToPaste(work.addStep(), work.ignore());
    }

    private void service(Service service) {
        screen.line("  " + Strings.padEnd("service", WORD - 2, ' ') + service.name() + ": " + service.kind() + "; "
                + service.reason() + " (" + Screen.count(service.instances().size(), "instance") + ")");
        linesToPaste(service.addStep(), service.ignore());
    }
}
