package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.gracefuldrain.operations.report.Drains;
import dev.gracefuldrain.operations.report.Report;
import dev.gracefuldrain.operations.report.Row;
import dev.gracefuldrain.spec.Text;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/** A report on one screen. Each of its lists has at most so many rows. */
record ReportView(Screen screen, Report report, int mostRows) {
    private static final int WIDTH = 120;

    static void show(Screen screen, Report report) {
        screen.firstThatFits(
                Screen.HEIGHT,
                IntStream.iterate(Screen.HEIGHT, most -> most > 0, most -> most - 1)
                        .<Consumer<Screen>>mapToObj(most -> any -> new ReportView(any, report, most).show())
                        .toList());
    }

    private void show() {
        screen.line(Screen.withNames(
                "In " + ReportText.period(report) + ", in ",
                report.places().stream().map(place -> place.replace(",", "")).toList()));
        ReportText.summary(report).forEach(this::paragraph);
        int few = Math.max(1, mostRows / 3);
        boolean namesPlaces = report.places().size() > 1;
        table(
                List.of(
                        "environment",
                        "kind",
                        "drain",
                        "terminations",
                        "deploys",
                        "in flight",
                        "exposure",
                        "next action"),
                report.environments(),
                mostRows,
                row -> List.of(
                        (namesPlaces ? row.account() + "/" + row.region() + "/" : "") + Text.show(row.name()),
                        row.kind().toString(),
                        row.protection().toString(),
                        ReportText.sum(row.terminations()),
                        ReportText.deploys(row),
                        ReportText.inFlight(row),
                        ReportText.exposure(row),
                        row.nextAction()));
        table(
                List.of(
                        "drained in",
                        "drains",
                        "with work",
                        "median",
                        "longest",
                        "timeout",
                        "suggested",
                        "held",
                        "waited for"),
                ReportText.withDrains(report),
                few,
                row -> drains(row, row.drains().orElseThrow()));
        table(
                List.of("probed", "runs"),
                report.environments().stream()
                        .filter(row -> row.runs().isPresent())
                        .toList(),
                few,
                row -> List.of(
                        Text.show(row.name()), String.join(", ", row.runs().orElseThrow())));
        table(List.of("unknown"), report.unknown(), few, List::of);
        screen.line("");
        paragraph(report.method() + " " + ReportText.LEGEND);
    }

    private static List<String> drains(Row row, Drains drains) {
        return List.of(
                Text.show(row.name()),
                ReportText.number(drains.count()),
                ReportText.withWork(drains),
                ReportText.seconds(drains.medianWait()),
                ReportText.seconds(drains.longestWait()),
                Screen.seconds(drains.timeout()),
                ReportText.seconds(drains.suggestedTimeout()),
                Screen.seconds(drains.instanceSeconds()),
                ReportText.work(drains));
    }

    private <T> void table(List<String> headings, List<T> items, int most, Function<T, List<String>> cells) {
        if (items.isEmpty()) {
            return;
        }
        List<List<String>> rows = Stream.concat(
                        Stream.of(headings), items.stream().limit(most).map(cells))
                .toList();
        screen.line("");
        for (List<String> row : rows) {
            screen.line(IntStream.range(0, headings.size())
                    .mapToObj(column -> Strings.padEnd(
                            row.get(column),
                            rows.stream()
                                    .mapToInt(each -> each.get(column).length())
                                    .max()
                                    .orElse(0),
                            ' '))
                    .collect(joining("  "))
                    .stripTrailing());
        }
        if (items.size() > most) {
            screen.line("and " + (items.size() - most) + " more, which --html and --json show");
        }
    }

    private void paragraph(String text) {
        WordUtils.wrap(text, WIDTH).lines().forEach(screen::line);
    }
}
