package dev.gracefuldrain.operations.report;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Waited;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.doctor.Diagnosis;
import dev.gracefuldrain.operations.doctor.Doctor;
import dev.gracefuldrain.operations.doctor.Work;
import dev.gracefuldrain.operations.drains.Outcomes;
import dev.gracefuldrain.operations.drains.Outcomes.Recorded;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What we have deployed in a region, whatever program did it, and what its drains have done. */
final class Deployed {
    /**
     * One enrolled environment.
     *
     * @param alarms the outcomes that alarmed, newest first
     */
    record Enrolled(
            Entry entry,
            String stack,
            Optional<Drains> drains,
            List<LoggedOutcome> alarms,
            Optional<List<String>> runs,
            List<String> unknown) {}

    private Deployed() {}

    static List<Enrolled> read(Fleet fleet, List<Entry> entries, Instant since, boolean probe, Parallel parallel) {
        SetMultimap<String, String> unread = Multimaps.synchronizedSetMultimap(HashMultimap.create());
        Outcomes outcomes = new Outcomes(fleet.aws(), parallel);
        List<Recorded> records =
                outcomes.since(since, entries, (entry, failure) -> unread.put(entry.key(), failure.toString()));
        Map<LoggedOutcome, Waited> waits = outcomes.waits(records, since);
        ListMultimap<String, Recorded> byKey =
                Multimaps.index(records, each -> each.entry().key());
        Map<String, Instant> keptSince = keptSince(fleet.aws());
        Map<String, Diagnosis.Result> probed = probe
                ? Maps.uniqueIndex(
                        new Doctor(fleet, entries, new Doctor.Request(true, List.of()), parallel)
                                .examine()
                                .environments(),
                        Diagnosis.Result::key)
                : Map.of();
        return entries.stream()
                .map(entry -> {
                    List<Recorded> own = byKey.get(entry.key());
                    Instant from = Comparators.max(since, keptSince.getOrDefault(entry.dispatcherLogGroup(), since));
                    Optional<Diagnosis.Result> result = Optional.ofNullable(probed.get(entry.key()));
                    Optional<List<String>> runs = result.flatMap(Deployed::runs);
                    return new Enrolled(
                            entry,
                            fleet.stackOf(entry),
                            Optional.of(Drains.of(from, entry.spec().timing(), own, waits))
                                    .filter(any -> !unread.containsKey(entry.key())),
                            own.stream()
                                    .map(Recorded::line)
                                    .filter(LoggedOutcome::alarms)
                                    .toList(),
                            runs,
                            Stream.concat(
                                            unread.get(entry.key()).stream(),
                                            result
                                                    .filter(any -> runs.isEmpty())
                                                    .map(any -> "a probe gave no answer: run `doctor --probe`")
                                                    .stream())
                                    .toList());
                })
                .toList();
    }

    /** A probe that ran has said something, if only that it found nothing. */
    private static Optional<List<String>> runs(Diagnosis.Result result) {
        boolean answered = !result.work().isEmpty() || !result.services().isEmpty();
        return Optional.of(Stream.concat(
                                result.work().stream().map(Work::name),
                                result.services().stream()
                                        .filter(each -> each.unknown())
                                        .map(each -> each.name()))
                        .distinct()
                        .sorted()
                        .toList())
                .filter(any -> answered);
    }

    private static Map<String, Instant> keptSince(Aws aws) {
        return aws.logGroups(Layout.FUNCTION_LOGS + Layout.NAME_PREFIX).known().orElse(List.of()).stream()
                .filter(group -> group.retentionInDays() != null)
                .collect(Collectors.toMap(
                        group -> group.logGroupName(),
                        group -> Instant.now().minus(Duration.ofDays(group.retentionInDays()))));
    }
}
