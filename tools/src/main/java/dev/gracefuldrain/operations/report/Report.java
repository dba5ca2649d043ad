package dev.gracefuldrain.operations.report;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which environments need a drain, and what the drains have done.
 *
 * @param ok false if anything is unknown
 * @param places each account and region that was read
 * @param environments the most exposed first, and before those the ones whose exposure is unknown
 */
public record Report(
        boolean ok,
        Instant since,
        Instant until,
        List<String> places,
        String method,
        Totals totals,
        List<Row> environments,
        List<String> unknown) {
    /** AWS keeps scaling activities and Beanstalk's events this long. */
    public static final Duration LONGEST = Duration.ofDays(42);

    /**
     * The sums over the environments of which each figure is known.
     *
     * @param incomplete the environments that these sums lack something of
     * @param measuredWork the exposure that rests on a queue or on drains
     * @param stopsWithUnknownWork the unprotected stops that the rest rests on
     */
    public record Totals(
            long environments,
            long incomplete,
            long exposed,
            Optional<Map<Cause, Long>> terminations,
            Optional<Long> deploysInPlace,
            Optional<Long> unprotectedStops,
            Optional<Long> measuredWork,
            long stopsWithUnknownWork,
            Optional<Map<String, Long>> drains,
            long drainsWithWork,
            long jobsFinished,
            long requestsFinished,
            long instanceSeconds) {}

    /** The failures are those of whole stacks, or of reads that belong to no one environment. */
    public static Report of(Instant since, Instant until, List<String> places, List<Row> rows, List<String> failures) {
        List<String> unknown = Stream.concat(failures.stream(), rows.stream().flatMap(row -> row.unknown().stream()))
                .distinct()
                .toList();
        Comparator<Row> mostExposed = Comparator.comparing((Row row) -> row.protection() == Row.Protection.UNSUITED)
                .thenComparing(row -> -row.exposure().map(Exposure::work).orElse(Double.MAX_VALUE))
                .thenComparing(row -> -row.drains().map(Drains::count).orElse(0L))
                .thenComparing(Row::name);
        return new Report(
                unknown.isEmpty(),
                since,
                until,
                places,
                Exposure.METHOD,
                totals(rows),
                rows.stream().sorted(mostExposed).toList(),
                unknown);
    }

    private static Totals totals(List<Row> rows) {
        List<Exposure> exposures = known(rows, Row::exposure);
        List<Drains> drains = known(rows, Row::drains);
        List<Drains.Program> programs =
                drains.stream().flatMap(each -> each.work().stream()).toList();
        Predicate<Exposure> assumed = each -> each.basis() == Exposure.Basis.ASSUMED;
        return new Totals(
                rows.size(),
                rows.stream().filter(row -> !row.unknown().isEmpty()).count(),
                exposures.stream().filter(each -> each.work() > 0).count(),
                merged(known(rows, Row::terminations)),
                known(rows, Row::deploysInPlace).stream().reduce(Long::sum),
                exposures.stream().map(Exposure::stops).reduce(Long::sum),
                exposures.stream()
                        .filter(assumed.negate())
                        .map(Exposure::work)
                        .reduce(Double::sum)
                        .map(Math::round),
                exposures.stream().filter(assumed).mapToLong(Exposure::stops).sum(),
                merged(drains.stream().map(Drains::outcomes).toList()),
                drains.stream().mapToLong(Drains::withWork).sum(),
                programs.stream().mapToLong(Drains.Program::jobsFinished).sum(),
                programs.stream().mapToLong(Drains.Program::requestsFinished).sum(),
                drains.stream().mapToLong(Drains::instanceSeconds).sum());
    }

    private static <T> List<T> known(List<Row> rows, Function<Row, Optional<T>> figure) {
        return rows.stream().flatMap(row -> figure.apply(row).stream()).toList();
    }

    private static <K extends Comparable<K>> Optional<Map<K, Long>> merged(List<Map<K, Long>> counts) {
        Map<K, Long> sums = new TreeMap<>();
        counts.forEach(each -> each.forEach((key, count) -> sums.merge(key, count, Long::sum)));
        return Optional.of(sums).filter(any -> !counts.isEmpty());
    }
}
