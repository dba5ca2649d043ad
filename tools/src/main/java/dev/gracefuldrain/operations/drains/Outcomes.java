package dev.gracefuldrain.operations.drains;

import com.google.common.collect.Lists;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.contract.Waited;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Reads the outcomes that dispatchers have logged. */
public record Outcomes(Aws aws, Parallel parallel) {

    /** One termination's outcome. */
    public record Recorded(Entry entry, LoggedOutcome line) {}

    /** Returns one record for each termination, newest first, and tells of each entry whose log could not be read. */
    public List<Recorded> since(Instant since, List<Entry> entries, BiConsumer<Entry, Failure> unread) {
        Map<String, List<Entry>> byLogGroup = entries.stream()
                .filter(Entry::deployed)
                .collect(Collectors.groupingBy(Entry::dispatcherLogGroup, TreeMap::new, Collectors.toList()));
        List<Recorded> all = parallel.flatMap(
                "logs read",
                List.copyOf(byLogGroup.entrySet()),
                log -> recorded(log.getKey(), log.getValue(), since, unread));
        return Lists.reverse(all.stream()
                .sorted(Comparator.comparing(each -> each.line().time()))
                .toList());
    }

    /**
     * Returns what each drain waited for, where that is known. A dispatcher often records a clean drain before SSM has its
     * last line, which the scripts' own log then supplies.
     */
    public Map<LoggedOutcome, Waited> waits(List<Recorded> records, Instant since) {
        DrainLogs logs = new DrainLogs(aws);
        Once<String, Map<String, OutcomeLine>> lastLines =
                new Once<>(logGroup -> logs.lastLines(logGroup, since).known().orElse(Map.of()));
        Map<LoggedOutcome, Waited> waits = new HashMap<>();
        for (Recorded each : records) {
            Waited.in(each.line().reason())
                    .or(() -> each.line()
                            .commandId()
                            .flatMap(id -> each.entry()
                                    .scriptLogGroup()
                                    .map(logGroup -> lastLines.get(logGroup).get(id)))
                            .flatMap(last -> Waited.in(last.detail())))
                    .ifPresent(waited -> waits.put(each.line(), waited));
        }
        return waits;
    }

    /** Each dispatcher's log is read by itself, since two stacks may have the same key. */
    private List<Recorded> recorded(
            String logGroup, List<Entry> served, Instant since, BiConsumer<Entry, Failure> unread) {
        Map<String, Entry> byKey = Entry.byLoggedKey(served);
        // A sweep can repeat an older drain's record within the window, which only the first record shows to be old.
        Duration repeats = served.stream()
                .map(entry -> entry.spec().timing().longestHold().plus(Limits.HOLD_MARGIN))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
        List<LoggedOutcome> logged = new DrainLogs(aws)
                        .dispatcher(logGroup, "event", "outcome", since.minus(repeats))
                        .orReport(failure -> served.forEach(entry -> unread.accept(entry, failure)))
                        .stream()
                        .flatMap(List::stream)
                        .map(DrainLogs.Line::asOutcome)
                        .toList();
        List<Recorded> found = new ArrayList<>();
        for (LoggedOutcome line : LoggedOutcome.oneForEachTermination(logged)) {
            Entry entry = byKey.get(line.environment());
            if (entry != null && !line.time().isBefore(since)) {
                found.add(new Recorded(entry, line));
            }
        }
        return found;
    }
}
