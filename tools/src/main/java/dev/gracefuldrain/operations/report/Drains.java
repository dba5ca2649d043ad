package dev.gracefuldrain.operations.report;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.math.Quantiles;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.Waited;
import dev.gracefuldrain.operations.drains.Outcomes.Recorded;
import dev.gracefuldrain.spec.Timing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What an environment's drains have done. Times are in seconds.
 *
 * @param since later than the report's own start where the logs are not kept that long
 * @param withWork the drains that had work in flight
 * @param workUnknown the drains whose script did not say
 * @param instanceSeconds how long instances were held, as far as that is known
 * @param suggestedTimeout twice the longest wait, and never less than today's, since unused time costs nothing
 */
public record Drains(
        Instant since,
        Map<String, Long> outcomes,
        long withWork,
        long workUnknown,
        List<Program> work,
        Optional<Long> medianWait,
        Optional<Long> longestWait,
        long timeout,
        Optional<Long> suggestedTimeout,
        long instanceSeconds) {

    /** One program that drains waited for. Its jobs and requests are counted where it shows them, in clean drains only. */
    public record Program(String name, long drains, long jobsFinished, long requestsFinished) {}

    static Drains of(Instant since, Timing timing, List<Recorded> records, Map<LoggedOutcome, Waited> waits) {
        Map<String, Program> programs = new TreeMap<>();
        List<Long> seconds = new ArrayList<>();
        long held = 0;
        for (Recorded record : records) {
            LoggedOutcome line = record.line();
            Optional<Waited> waited = Optional.ofNullable(waits.get(record.line()));
            long finished = Outcome.named(line.outcome())
                            .filter(Outcome::releasesItself)
                            .isPresent()
                    ? 1
                    : 0;
            waited.stream()
                    .flatMap(each -> each.work().stream())
                    .forEach(work -> programs.merge(
                            work.name(),
                            new Program(work.name(), 1, finished * work.jobs(), finished * work.requests()),
                            Drains::sum));
            // A line from SSM's history has only an upper limit for its time.
            Optional<Long> took = Optional.of(line.seconds()).filter(known -> !line.fromHistory());
            boolean ran = finished == 1 || line.outcome().equals(Outcome.TIMED_OUT.toString());
            waited.map(Waited::seconds).or(() -> took.filter(known -> ran)).ifPresent(seconds::add);
            held += took.or(() -> waited.map(Waited::seconds)).orElse(0L);
        }
        Optional<Long> longest = seconds.stream().max(Comparator.naturalOrder());
        return new Drains(
                since,
                records.stream().collect(groupingBy(each -> each.line().outcome(), TreeMap::new, counting())),
                records.stream()
                        .map(each -> waits.get(each.line()))
                        .filter(waited -> waited != null && !waited.work().isEmpty())
                        .count(),
                records.stream().filter(each -> !waits.containsKey(each.line())).count(),
                List.copyOf(programs.values()),
                longest.map(any -> Math.round(Quantiles.median().compute(seconds))),
                longest,
                timing.timeout().toSeconds(),
                longest.map(wait -> Math.max(
                        timing.timeout().toSeconds(),
                        timing.timeoutFor(Duration.ofSeconds(2 * wait)).toSeconds())),
                held);
    }

    public long count() {
        return outcomes.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The mean pieces of work in a drain. A program that shows no count is taken to have had one. */
    Optional<Double> workPerDrain() {
        long pieces = work.stream()
                .mapToLong(each -> Math.max(each.drains(), each.jobsFinished() + each.requestsFinished()))
                .sum();
        return Optional.of(count() - workUnknown).filter(known -> known > 0).map(known -> (double) pieces / known);
    }

    private static Program sum(Program one, Program other) {
        return new Program(
                one.name(),
                one.drains() + other.drains(),
                one.jobsFinished() + other.jobsFinished(),
                one.requestsFinished() + other.requestsFinished());
    }
}
