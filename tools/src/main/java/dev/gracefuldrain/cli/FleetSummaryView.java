package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.gracefuldrain.operations.doctor.Check;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Finding;
import dev.gracefuldrain.operations.doctor.Service;
import dev.gracefuldrain.operations.doctor.Severity;
import dev.gracefuldrain.operations.doctor.Work;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A probe of many environments on one screen: problems first, and environments that are alike on one line. */
record FleetSummaryView(Screen screen, Set<Check> accepted) {
    private static final int MOST_PROBLEMS = 8;
    private static final int MOST_UNCOVERED = 3;
    private static final int MOST_MIXES = 10;
    private static final int WIDTH = 110;

    /** What differs between two environments with the same problem, their own names aside. */
    private static final Pattern PARTICULARS =
            Pattern.compile("(i-\\p{XDigit}+(, )?)+( and \\d+ more)?|graceful-drain-[\\w.-]+|arn:\\S+|\\d+");

    private record Kind(Severity severity, Check check, String text) {}

    void show(List<Diagnosis.Result> results) {
        problems(results);
        uncovered(results);
        unknown(results);
        inventory(results);
    }

    private void problems(List<Diagnosis.Result> results) {
        SetMultimap<Kind, String> keys = LinkedHashMultimap.create();
        Map<Kind, Finding> examples = new HashMap<>();
        for (Diagnosis.Result result : results) {
            for (Finding finding : result.findings()) {
                if (finding.severity() != Severity.NOTE) {
                    Kind kind = new Kind(finding.severity(), finding.check(), inGeneral(finding.text(), result));
                    keys.put(kind, result.key());
                    examples.putIfAbsent(kind, finding);
                }
            }
        }
        Comparator<Kind> worstFirst = Comparator.comparing(
                        (Kind kind) -> kind.severity() != Severity.FAIL && accepted.contains(kind.check()))
                .thenComparing(Kind::severity);
        section("Problems, each as its first environment has it:", keys, worstFirst, MOST_PROBLEMS, (kind, some) -> {
            new DiagnosisView(screen, accepted, false).finding(Objects.requireNonNull(examples.get(kind)));
            screen.line(named(" ".repeat(DiagnosisView.WORD) + "in " + some.size() + ": ", some));
        });
    }

    private void uncovered(List<Diagnosis.Result> results) {
        SetMultimap<Work, String> keys = grouped(
                results,
                result -> result.work().stream()
                        .filter(work -> work.coveredBy().isEmpty())
                        .map(work -> work.on(List.of())));
        section("Work that no step covers:", keys, (unusedFirst, unusedSecond) -> 0, MOST_UNCOVERED, (work, some) -> {
            screen.line(named("  " + work.name() + ", in " + some.size() + ": ", some));
            new DiagnosisView(screen, accepted, false).linesToPaste(work.addStep(), work.ignore());
        });
    }

    private void unknown(List<Diagnosis.Result> results) {
        SetMultimap<Service, String> keys = grouped(
                results,
                result -> result.services().stream().filter(Service::unknown).map(service -> service.on(List.of())));
        section("Unknown services:", keys, (unusedFirst, unusedSecond) -> 0, MOST_UNCOVERED, (service, some) -> {
            screen.line(named("  " + service.name() + ", in " + some.size() + ": ", some));
            new DiagnosisView(screen, accepted, false).linesToPaste(service.addStep(), service.ignore());
        });
    }

    /** A line for each mix of programs. Where there are too many mixes, a line for each program says more. */
    private void inventory(List<Diagnosis.Result> results) {
        Function<Diagnosis.Result, Stream<String>> programs =
                result -> result.work().stream().map(Work::brief).distinct().sorted();
        SetMultimap<String, String> mixes = grouped(
                results,
                result ->
                        Stream.of(programs.apply(result).collect(joining(", "))).filter(mix -> !mix.isEmpty()));
        section(
                "What runs there, and the step that covers it:",
                mixes.keySet().size() <= MOST_MIXES ? mixes : grouped(results, programs),
                (unusedFirst, unusedSecond) -> 0,
                MOST_MIXES,
                (what, some) -> screen.line(named(Strings.padStart(some.size() + "  ", 7, ' ') + what + ": ", some)));
    }

    /** Shows the first few groups, in the given order and then the largest first. */
    private <T> void section(
            String heading,
            SetMultimap<T, String> keys,
            Comparator<T> order,
            int most,
            BiConsumer<T, Collection<String>> show) {
        if (keys.isEmpty()) {
            return;
        }
        screen.line("");
        screen.line(heading);
        keys.keySet().stream()
                .sorted(order.thenComparing(group -> -keys.get(group).size()))
                .limit(most)
                .forEach(group -> show.accept(group, keys.get(group)));
        if (keys.keySet().size() > most) {
            screen.line("  and " + (keys.keySet().size() - most) + " more, which --verbose shows");
        }
    }

    private static <T> SetMultimap<T, String> grouped(
            List<Diagnosis.Result> results, Function<Diagnosis.Result, Stream<T>> groupsOf) {
        SetMultimap<T, String> keys = LinkedHashMultimap.create();
        results.forEach(result -> groupsOf.apply(result).forEach(group -> keys.put(group, result.key())));
        return keys;
    }

    private static String inGeneral(String text, Diagnosis.Result result) {
        String ownNames = Stream.concat(result.groups().stream(), Stream.of(result.key()))
                .map(Pattern::quote)
                .collect(joining("|", "(?<![\\w-])(", ")(?![\\w-])"));
        return PARTICULARS.matcher(text.replaceAll(ownNames, "*")).replaceAll("*");
    }

    /** The start of a line, and then as many keys as fit. */
    private static String named(String start, Collection<String> keys) {
        List<String> shown = new ArrayList<>();
        int length = start.length() + " and 999 more".length();
        for (String key : keys) {
            length += key.length() + 2;
            if (length > WIDTH && !shown.isEmpty()) {
                return start + String.join(", ", shown) + " and " + (keys.size() - shown.size()) + " more";
            }
            shown.add(key);
        }
        return start + String.join(", ", shown);
    }
}
