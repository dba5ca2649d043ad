package dev.gracefuldrain.cli;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.operations.report.Drains;
import dev.gracefuldrain.operations.report.Exposure;
import dev.gracefuldrain.operations.report.Report;
import dev.gracefuldrain.operations.report.Row;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A report's figures in words, for the screen and the page alike. */
final class ReportText {
    static final String UNKNOWN = "?";
    static final String NOT_SHOWN = "-";
    static final String LEGEND =
            "A figure is " + UNKNOWN + " where it could not be read, and " + NOT_SHOWN + " where it does not apply.";

    private ReportText() {}

    static String period(Report report) {
        Duration length = Duration.between(report.since(), report.until());
        return "the last "
                + (length.equals(Duration.ofDays(length.toDays()))
                        ? Screen.count(length.toDays(), "day")
                        : Durations.format(length));
    }

    static String number(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    static String sum(Optional<? extends Map<?, Long>> counts) {
        return counts.map(known -> number(
                        known.values().stream().mapToLong(Long::longValue).sum()))
                .orElse(UNKNOWN);
    }

    static String deploys(Row row) {
        return row.deploysInPlace().map(ReportText::number).orElse(row.kind() == Row.Kind.GROUP ? NOT_SHOWN : UNKNOWN);
    }

    static String inFlight(Row row) {
        return row.messagesInFlight()
                .map(String::valueOf)
                .orElse(row.kind() == Row.Kind.WORKER || row.kind() == Row.Kind.BEANSTALK ? UNKNOWN : NOT_SHOWN);
    }

    /** A trace of exposure is rounded up, so that it does not read as none. */
    static String exposure(Row row) {
        return row.exposure()
                .map(known -> (known.basis() == Exposure.Basis.ASSUMED && known.work() > 0 ? "~" : "")
                        + number(known.work() > 0 ? Math.max(1, Math.round(known.work())) : 0))
                .orElse(row.protection() == Row.Protection.UNSUITED ? NOT_SHOWN : UNKNOWN);
    }

    /** Like {@code sidekiq (12 jobs), backup}. */
    static String work(Drains drains) {
        return drains.work().stream()
                .map(each -> each.name()
                        + (each.jobsFinished() > 0 ? " (" + Screen.count(each.jobsFinished(), "job") + ")" : "")
                        + (each.requestsFinished() > 0
                                ? " (" + Screen.count(each.requestsFinished(), "request") + ")"
                                : ""))
                .collect(joining(", "));
    }

    static String withWork(Drains drains) {
        return drains.withWork() + (drains.workUnknown() > 0 ? " (" + drains.workUnknown() + " unknown)" : "");
    }

    static String seconds(Optional<Long> seconds) {
        return seconds.map(Screen::seconds).orElse(UNKNOWN);
    }

    static List<Row> withDrains(Report report) {
        return report.environments().stream()
                .filter(row -> row.drains().filter(drains -> drains.count() > 0).isPresent())
                .sorted(Comparator.comparing(row -> -row.drains().orElseThrow().count()))
                .toList();
    }

    /** The findings, a sentence each. */
    static List<String> summary(Report report) {
        Report.Totals totals = report.totals();
        List<String> lines = new ArrayList<>();
        lines.add("Terminations: " + sum(totals.terminations())
                + totals.terminations()
                        .filter(causes -> !causes.isEmpty())
                        .map(causes -> " (" + Screen.counts(causes) + ")")
                        .orElse("")
                + ". Deploys in place: "
                + totals.deploysInPlace()
                        .map(ReportText::number)
                        .orElse(
                                report.environments().stream().allMatch(row -> row.kind() == Row.Kind.GROUP)
                                        ? NOT_SHOWN
                                        : UNKNOWN)
                + ".");
        totals.unprotectedStops()
                .ifPresent(stops -> lines.add(
                        "Exposed: " + totals.exposed() + " of " + Screen.count(totals.environments(), "environment")
                                + ", with " + number(stops) + " unprotected instance stops."
                                + totals.measuredWork()
                                        .map(work -> " About " + number(work)
                                                + " jobs or requests were in flight, where that shows.")
                                        .orElse("")
                                + (totals.stopsWithUnknownWork() > 0
                                        ? " At " + number(totals.stopsWithUnknownWork()) + " stops it does not show."
                                        : "")));
        totals.drains().filter(outcomes -> !outcomes.isEmpty()).ifPresent(outcomes -> {
            lines.add("Drains: " + Screen.counts(outcomes) + ". They held instances for "
                    + Screen.seconds(totals.instanceSeconds()) + " in all.");
            lines.add("Saved: " + Screen.count(totals.jobsFinished(), "job") + " and "
                    + Screen.count(totals.requestsFinished(), "request") + " were seen to finish. "
                    + Screen.count(totals.drainsWithWork(), "drain") + " had work in flight.");
        });
        withDrains(report).stream()
                .map(row -> row.drains().orElseThrow().since())
                .filter(report.since()::isBefore)
                .max(Comparator.naturalOrder())
                .ifPresent(kept -> lines.add(
                        "Drains before " + Screen.time(kept) + " may be missing, since their logs have expired."));
        if (totals.incomplete() > 0) {
            lines.add("These sums leave out what could not be read, in "
                    + Screen.count(totals.incomplete(), "environment") + ".");
        }
        return lines;
    }
}
