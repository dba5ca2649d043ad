package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimap;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Service;
import dev.gracefuldrain.operations.doctor.Severity;
import dev.gracefuldrain.operations.doctor.Work;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A diagnosis in brief: problems first, and environments that are alike on one line.
 *
 * @param mostProblems the other sections grow with this. At 0, each section is only counted
 */
record FleetSummaryView(Screen screen, int mostProblems) {
    static final int MOST_PROBLEMS = 10;
    private static final String ACCOUNT = "the rest of the account";

    private record Kind(Severity severity, String name, String text) {}

    void show(Diagnosis diagnosis) {
        List<Diagnosis.Result> results = diagnosis.environments();
        int few = (mostProblems + 1) / 3;
        problems(diagnosis);
        accepted(results);
        section(
                "Work that no step covers",
                grouped(
                        results,
                        result -> result.work().stream()
                                .filter(work -> work.coveredBy().isEmpty())
                                .map(work -> work.on(List.of()))),
                few,
                (work, some) -> toPaste(work.name(), some, work.addStep(), work.ignore()));
        section(
                "Unknown services",
                grouped(
                        results,
                        result -> result.services().stream()
                                .filter(Service::unknown)
                                .map(service -> service.on(List.of()))),
                few,
                (service, some) -> toPaste(service.name(), some, service.addStep(), service.ignore()));
        inventory(results);
        full().notEnrolled(diagnosis.notEnrolled(), few);
        full().totals(diagnosis, few + 1);
        screen.line("--env KEY or --verbose shows each environment in full.");
    }

    private DiagnosisView full() {
        return new DiagnosisView(screen, false);
    }

    private void problems(Diagnosis diagnosis) {
        ListMultimap<Kind, String> keys = LinkedListMultimap.create();
        Map<Kind, Finding> examples = new HashMap<>();
        for (Diagnosis.Result result : diagnosis.environments()) {
            result.findings().stream().filter(Finding::isProblem).forEach(finding -> {
                Kind kind = new Kind(finding.severity(), finding.name(), inGeneral(finding.text(), result));
                if (!keys.containsEntry(kind, result.key())) {
                    keys.put(kind, result.key());
                }
                examples.putIfAbsent(kind, finding);
            });
        }
        diagnosis.findings().stream().filter(Finding::isProblem).forEach(finding -> {
            Kind kind = new Kind(finding.severity(), finding.name(), ACCOUNT);
            keys.put(kind, ACCOUNT);
            examples.putIfAbsent(kind, finding);
        });
        section(
                "Problems, each as its first environment has it",
                keys,
                Comparator.comparing(Kind::severity),
                mostProblems,
                (kind, some) -> {
                    full().finding(Objects.requireNonNull(examples.get(kind)));
                    String indent = " ".repeat(DiagnosisView.WORD);
                    screen.line(
                            kind.text().equals(ACCOUNT)
                                    ? indent + some.size() + " like this in " + ACCOUNT
                                    : Screen.withNames(indent + "in " + some.size() + ": ", some));
                });
    }

    private void accepted(List<Diagnosis.Result> results) {
        Multimap<String, String> keys = grouped(
                results,
                result -> result.findings().stream().filter(Finding::accepted).map(Finding::name));
        if (!keys.isEmpty()) {
            screen.line("");
            screen.line(Screen.withNames(
                    "Accepted: ",
                    keys.keySet().stream()
                            .map(name -> name + " in " + keys.get(name).size())
                            .toList()));
        }
    }

    private void toPaste(String name, Collection<String> keys, Optional<String> addStep, Optional<String> ignore) {
        screen.line(Screen.withNames("  " + name + ", in " + keys.size() + ": ", keys));
        full().linesToPaste(addStep, ignore);
    }

    /** A line for each mix of programs. Where there are too many mixes, a line for each program says more. */
    private void inventory(List<Diagnosis.Result> results) {
        Function<Diagnosis.Result, Stream<String>> programs =
                result -> result.work().stream().map(Work::brief).distinct().sorted();
        Multimap<String, String> mixes = grouped(
                results,
                result ->
                        Stream.of(programs.apply(result).collect(joining(", "))).filter(mix -> !mix.isEmpty()));
        section(
                "What runs there, and the step that covers it",
                mixes.keySet().size() <= mostProblems ? mixes : grouped(results, programs),
                mostProblems,
                (what, some) -> screen.line(
                        Screen.withNames(Strings.padStart(some.size() + "  ", 7, ' ') + what + ": ", some)));
    }

    private <T> void section(
            String heading, Multimap<T, String> keys, int most, BiConsumer<T, Collection<String>> show) {
        section(heading, keys, (unusedFirst, unusedSecond) -> 0, most, show);
    }

    /** Shows the first few groups, in the given order and then the largest first. */
    private <T> void section(
            String heading,
            Multimap<T, String> keys,
            Comparator<T> order,
            int most,
            BiConsumer<T, Collection<String>> show) {
        int count = keys.keySet().size();
        if (count == 0) {
            return;
        }
        if (most == 0) {
            screen.line(
                    heading.replaceFirst(",.*", "") + ": " + Screen.count(count, "kind") + ", which --verbose shows");
            return;
        }
        screen.line("");
        screen.line(heading + ":");
        keys.keySet().stream()
                .sorted(order.thenComparing(group -> -keys.get(group).size()))
                .limit(most)
                .forEach(group -> show.accept(group, keys.get(group)));
        if (count > most) {
            screen.line("  and " + (count - most) + " more, which --verbose shows");
        }
    }

    private static <T> Multimap<T, String> grouped(
            List<Diagnosis.Result> results, Function<Diagnosis.Result, Stream<T>> groupsOf) {
        Multimap<T, String> keys = LinkedHashMultimap.create();
        results.forEach(result -> groupsOf.apply(result).forEach(group -> keys.put(group, result.key())));
        return keys;
    }

    private static String inGeneral(String text, Diagnosis.Result result) {
        String ownNames = Stream.concat(result.groups().stream(), Stream.of(result.key()))
                .map(Pattern::quote)
                .collect(joining("|", "(?<![\\w-])(", ")(?![\\w-])"));
        return Finding.inGeneral(text.replaceAll(ownNames, "*"));
    }
}
