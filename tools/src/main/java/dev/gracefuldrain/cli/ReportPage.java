package dev.gracefuldrain.cli;

import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.html.Markup;
import dev.gracefuldrain.operations.report.Drains;
import dev.gracefuldrain.operations.report.Exposure;
import dev.gracefuldrain.operations.report.Report;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The page that {@code report --html} writes. It has no script, and loads nothing. */
final class ReportPage {
    private static final int MOST_BARS = 12;

    /** One bar of a chart. The tone is a class of the style sheet. */
    private record Bar(String label, double size, String value, String tone) {}

    private ReportPage() {}

    static String of(Report report) {
        return Markup.of(
                        """
                        <!DOCTYPE html>
                        <html lang="en">
                        <meta charset="utf-8">
                        <meta name="viewport" content="width=device-width, initial-scale=1">
                        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                        <title>graceful-drain report</title>
                        <style>%s</style>
                        <h1>Work at risk when instances stop</h1>
                        <p class="faint">%s, up to %s, in %s</p>
                        <div class="cards">%s</div>
                        %s
                        <div class="charts">%s</div>
                        <section><h2>In short</h2>%s<p class="faint">%s %s</p></section>
                        %s
                        %s
                        </html>
                        """,
                        new Markup(TextFiles.resource(ReportPage.class, "report-page.css")),
                        StringUtils.capitalize(ReportText.period(report)),
                        Screen.time(report.until()),
                        String.join("; ", report.places()),
                        cards(report.totals()),
                        report.unknown().isEmpty()
                                ? Markup.NONE
                                : Markup.of(
                                        "<section class=\"unknown\"><h2>Could not be read</h2>%s</section>",
                                        paragraphs(report.unknown())),
                        charts(report),
                        paragraphs(ReportText.summary(report)),
                        report.method(),
                        ReportText.LEGEND,
                        drains(report),
                        environments(report))
                .html();
    }

    private static Markup cards(Report.Totals totals) {
        return Markup.join(Stream.of(
                card(
                        totals.unprotectedStops().map(any -> totals.exposed() + " of " + totals.environments()),
                        "environments are exposed",
                        "bad"),
                card(totals.unprotectedStops().map(ReportText::number), "instance stops with no protection", "bad"),
                card(
                        totals.measuredWork().map(ReportText::number),
                        "jobs or requests cut off, where that shows (estimate)",
                        "bad"),
                totals.drains().isEmpty()
                        ? Markup.NONE
                        : card(
                                Optional.of(ReportText.number(totals.jobsFinished() + totals.requestsFinished())),
                                "jobs and requests finished by drains, for " + Screen.seconds(totals.instanceSeconds())
                                        + " of instance time",
                                "good")));
    }

    private static Markup card(Optional<String> figure, String meaning, String tone) {
        return Markup.of(
                "<section><strong class=\"%s\">%s</strong>%s</section>",
                figure.isPresent() ? tone : "faint", figure.orElse("unknown"), meaning);
    }

    private static Markup charts(Report report) {
        Stream<Bar> exposed = report.environments().stream()
                .flatMap(row -> row.exposure().stream()
                        .filter(exposure -> exposure.work() > 0)
                        .map(exposure -> new Bar(
                                row.name(),
                                exposure.work(),
                                ReportText.exposure(row),
                                exposure.basis() == Exposure.Basis.ASSUMED ? "assumed" : "bad")));
        return Markup.of(
                "%s<div>%s%s</div>",
                chart("Most exposed: jobs or requests cut off (estimate)", exposed),
                chart("Why instances were terminated", bars(report.totals().terminations(), cause -> "plain")),
                chart("How drains ended", bars(report.totals().drains(), ReportPage::toneOfOutcome)));
    }

    private static <K> Stream<Bar> bars(Optional<Map<K, Long>> counts, Function<K, String> tone) {
        return counts.stream()
                .flatMap(known -> known.entrySet().stream())
                .map(each -> new Bar(
                        each.getKey().toString(),
                        each.getValue(),
                        ReportText.number(each.getValue()),
                        tone.apply(each.getKey())));
    }

    private static String toneOfOutcome(String name) {
        return Outcome.named(name)
                .map(outcome -> outcome.alarms() ? "bad" : outcome == Outcome.DRAINED ? "good" : "plain")
                .orElse("plain");
    }

    private static Markup chart(String title, Stream<Bar> all) {
        List<Bar> bars = all.sorted(Comparator.comparing(bar -> -bar.size()))
                .limit(MOST_BARS)
                .toList();
        return bars.isEmpty()
                ? Markup.NONE
                : Markup.of(
                        "<section><h2>%s</h2><div class=\"bars\">%s</div></section>",
                        title,
                        Markup.join(bars.stream()
                                .map(bar -> Markup.of(
                                        "<span title=\"%s\">%s</span><div><i class=\"%s\" style=\"width:%.1f%%\"></i>%s</div>",
                                        bar.label(),
                                        bar.label(),
                                        bar.tone(),
                                        82 * bar.size() / bars.get(0).size(),
                                        bar.value()))));
    }

    private static Markup drains(Report report) {
        return table(
                "What the drains did",
                List.of(
                        "Environment",
                        "Outcomes",
                        "With work",
                        "Waited for",
                        "Median wait",
                        "Longest",
                        "Timeout",
                        "Suggested",
                        "Instance time"),
                ReportText.withDrains(report).stream().map(row -> {
                    Drains drains = row.drains().orElseThrow();
                    return List.of(
                            row.name(),
                            Screen.counts(drains.outcomes()),
                            ReportText.withWork(drains),
                            ReportText.work(drains),
                            ReportText.seconds(drains.medianWait()),
                            ReportText.seconds(drains.longestWait()),
                            Screen.seconds(drains.timeout()),
                            ReportText.seconds(drains.suggestedTimeout()),
                            Screen.seconds(drains.instanceSeconds()));
                }));
    }

    private static Markup environments(Report report) {
        return table(
                "Every environment, the most exposed first",
                List.of(
                        "Environment",
                        "Kind",
                        "Drain",
                        "Terminations",
                        "Deploys in place",
                        "Messages in flight",
                        "Exposure",
                        "Next action"),
                report.environments().stream()
                        .map(row -> List.of(
                                row.name()
                                        + (report.places().size() > 1
                                                ? " (" + row.account() + ", " + row.region() + ")"
                                                : ""),
                                row.kind()
                                        + row.runs()
                                                .map(runs -> ": " + String.join(", ", runs))
                                                .orElse(""),
                                row.protection().toString(),
                                ReportText.sum(row.terminations()),
                                ReportText.deploys(row),
                                ReportText.inFlight(row),
                                ReportText.exposure(row),
                                row.nextAction().replace("`", ""))));
    }

    private static Markup table(String title, List<String> headings, Stream<List<String>> cells) {
        List<Markup> rows = cells.map(row ->
                        Markup.of("<tr>%s</tr>", Markup.join(row.stream().map(cell -> Markup.of("<td>%s</td>", cell)))))
                .toList();
        return rows.isEmpty()
                ? Markup.NONE
                : Markup.of(
                        "<section><h2>%s</h2><table><tr>%s</tr>%s</table></section>",
                        title,
                        Markup.join(headings.stream().map(heading -> Markup.of("<th>%s</th>", heading))),
                        Markup.join(rows.stream()));
    }

    private static Markup paragraphs(List<String> texts) {
        return Markup.join(texts.stream().map(text -> Markup.of("<p>%s</p>", text)));
    }
}
