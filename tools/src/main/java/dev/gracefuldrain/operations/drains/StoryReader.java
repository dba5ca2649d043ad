package dev.gracefuldrain.operations.drains;

import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Gap;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.OperationException;
import dev.gracefuldrain.operations.aws.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.services.autoscaling.model.Activity;

/** Reads a {@link Story}. */
public final class StoryReader {
    private final Aws aws;
    private final Parallel parallel;
    private final String instance;
    private final Instant since;
    private final StatusReader status;
    private final DrainLogs logs;
    private final List<Gap> gaps;

    public StoryReader(Fleet fleet, Parallel parallel, String instance, Instant since) {
        aws = fleet.aws();
        this.parallel = parallel;
        this.instance = instance;
        this.since = since;
        status = new StatusReader(fleet, parallel, 0);
        logs = new DrainLogs(aws);
        gaps = fleet.gapsThatCount();
    }

    /** Returns nothing if none of the environments knows the instance, and throws if one that was not read might. */
    public Optional<Story> read(List<Entry> all) {
        List<Entry> entries = likeliest(all.stream().filter(Entry::deployed).toList());
        Map<String, List<DrainLogs.Line>> linesByLog = parallel.byItem(
                "logs read",
                entries.stream().map(Entry::dispatcherLogGroup).distinct().toList(),
                log -> logs.dispatcher(log, "instance", instance, since)
                        .orReport(status::unread)
                        .orElse(List.of()));
        Function<Entry, List<DrainLogs.Line>> linesOf =
                entry -> linesByLog.getOrDefault(entry.dispatcherLogGroup(), List.of()).stream()
                        .filter(line -> Entry.byLoggedKey(List.of(entry)).containsKey(line.text("environment")))
                        .toList();
        Optional<Entry> entry = entries.stream()
                .filter(each -> !linesOf.apply(each).isEmpty())
                .findFirst()
                .or(() -> entries.stream()
                        .filter(each -> lifecycleState(each).isPresent())
                        .max(Comparator.comparing(Entry::enforced)));
        if (entry.isEmpty() && !unknown().isEmpty()) {
            throw new OperationException(
                    instance + " was not found, but " + unknown().get(0));
        }
        return entry.map(found -> tell(found, linesOf.apply(found)));
    }

    /** A search of every dispatcher's log is slow, so the groups and SSM's history are asked first. */
    private List<Entry> likeliest(List<Entry> entries) {
        List<Entry> having = entries.stream()
                .filter(entry -> lifecycleState(entry).isPresent())
                .toList();
        if (!having.isEmpty() || entries.size() == 1) {
            return having.isEmpty() ? entries : having;
        }
        Set<String> hooks = aws.commands().since(instance, since).known().orElse(List.of()).stream()
                .map(listed -> listed.command().hook())
                .collect(Collectors.toSet());
        return hooks.isEmpty()
                ? entries
                : entries.stream().filter(entry -> hooks.contains(entry.hook())).toList();
    }

    private Story tell(Entry entry, List<DrainLogs.Line> lines) {
        Optional<Status.Draining> hold =
                status.draining(List.of(entry), each -> each.instance().equals(instance)).stream()
                        .findFirst();
        // An instance from a warm pool has the outcomes of its earlier holds too.
        Instant holdStart = hold.flatMap(Status.Draining::since).orElse(Instant.EPOCH);
        Optional<LoggedOutcome> outcome = Streams.findLast(LoggedOutcome.oneForEachTermination(lines.stream()
                                .filter(DrainLogs.Line::isOutcome)
                                .map(DrainLogs.Line::asOutcome)
                                .toList())
                        .stream())
                .filter(last -> !last.time().isBefore(holdStart));

        List<Event> timeline = new ArrayList<>(activities(entry, lines));
        Set<String> said = new HashSet<>();
        lines.forEach(line -> line.inWords()
                .filter(said::add)
                .ifPresent(text -> timeline.add(new Event(line.time(), "dispatcher", text))));
        List<DrainLogs.Output> outputs = Stream.concat(
                        lines.stream().flatMap(line -> line.commandId().stream()),
                        hold.flatMap(Status.Draining::commandId).stream())
                .distinct()
                .flatMap(command -> output(entry, command, lines).stream())
                .toList();
        outputs.forEach(output -> ScriptOutput.progress(output.lines())
                .forEach(text -> timeline.add(new Event(output.time(), "script", text))));
        timeline.sort(Comparator.comparing(Event::time));
        List<String> printed =
                outputs.stream().flatMap(output -> output.lines().stream()).toList();

        return new Story(
                unknown().isEmpty()
                        && outcome.filter(LoggedOutcome::alarms).isEmpty()
                        && hold.filter(held -> held.state() == Status.State.OVERDUE)
                                .isEmpty(),
                instance,
                entry.key(),
                lifecycleState(entry),
                hold,
                hold.map(held -> heldBy(entry, held)).orElse(List.of()),
                outcome.map(LoggedOutcome::outcome),
                outcome.map(LoggedOutcome::reason),
                timeline,
                ScriptOutput.services(printed),
                ScriptOutput.endings(printed),
                nextStep(entry, hold, outcome),
                unknown());
    }

    /** The log has the times. Lines that only SSM has are put at the last time that the dispatcher spoke of the command. */
    private List<DrainLogs.Output> output(Entry entry, String command, List<DrainLogs.Line> lines) {
        List<DrainLogs.Output> shipped =
                logs.script(entry, command, instance).orReport(status::unread).orElse(List.of());
        Set<String> seen =
                shipped.stream().flatMap(output -> output.lines().stream()).collect(Collectors.toSet());
        List<String> rest = logs.output(entry, command, instance).orReport(status::unread).orElse(List.of()).stream()
                .filter(line -> !seen.contains(line))
                .toList();
        Instant end = Streams.findLast(
                        lines.stream().filter(line -> line.commandId().equals(Optional.of(command))))
                .map(line -> line.isOutcome() ? line.time().minusMillis(1) : line.time())
                .orElseGet(Instant::now);
        return Stream.concat(shipped.stream(), Stream.of(new DrainLogs.Output(command, end, rest)))
                .toList();
    }

    /** The dispatcher's lines name the group, which Beanstalk may have replaced since. */
    private List<Event> activities(Entry entry, List<DrainLogs.Line> lines) {
        List<String> groups = lines.isEmpty()
                ? entry.groupNames()
                : lines.stream()
                        .map(line -> line.text("group"))
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .toList();
        return groups.stream()
                .flatMap(group -> Reading.listUnless(
                        "ValidationError",
                        "autoscaling:DescribeScalingActivities",
                        () -> aws.activities(group)
                                .takeWhile(each -> each.endTime() == null
                                        || !each.startTime().isBefore(since))
                                .filter(each -> Strings.nullToEmpty(each.description())
                                        .matches("(?s).*\\b" + instance + "\\b.*"))
                                .limit(1)
                                .toList())
                        .orReport(status::unread)
                        .stream())
                .flatMap(List::stream)
                .flatMap(StoryReader::events)
                .toList();
    }

    private static Stream<Event> events(Activity activity) {
        return Stream.concat(
                Stream.of(new Event(
                        activity.startTime(),
                        "group",
                        activity.description() + ". " + Strings.nullToEmpty(activity.cause()))),
                Stream.ofNullable(activity.endTime())
                        .map(end -> new Event(end, "group", "that activity ended: " + activity.statusCodeAsString())));
    }

    private static List<String> heldBy(Entry entry, Status.Draining hold) {
        return switch (hold.state()) {
            case SPOT -> List.of();
            case OTHER_HOOK -> hold.otherHooks();
            default ->
                Stream.concat(Stream.of(entry.hook()), hold.otherHooks().stream())
                        .toList();
        };
    }

    private String nextStep(Entry entry, Optional<Status.Draining> hold, Optional<LoggedOutcome> outcome) {
        Optional<String> afterOutcome =
                outcome.flatMap(line -> Outcome.named(line.outcome())).map(Outcome::nextStep);
        String release = "`release " + instance
                + "`, with this command's flags, lets it go now, and loses the work that is left.";
        return hold.map(held -> switch (held.state()) {
                    case OTHER_HOOK ->
                        "Only the tool that owns " + String.join(" or ", held.otherHooks())
                                + " can free it, or that hook's timeout."
                                + afterOutcome
                                        .filter(step -> outcome.get().alarms())
                                        .map(step -> " " + step)
                                        .orElse("");
                    case OVERDUE -> "Run `doctor` to see why it is still held. " + release;
                    default -> "Wait. " + release;
                })
                .or(() -> afterOutcome)
                .orElseGet(() -> entry.inService().contains(instance)
                        ? "Nothing to do: it is in service."
                        : "No outcome is recorded yet. Try again in two minutes, and then run `doctor`.");
    }

    private Optional<String> lifecycleState(Entry entry) {
        return entry.groups().stream()
                .flatMap(group -> group.instances().stream())
                .filter(member -> member.instanceId().equals(instance))
                .map(member -> member.lifecycleStateAsString())
                .findFirst();
    }

    private List<String> unknown() {
        return Stream.concat(gaps.stream().map(String::valueOf), status.unknown().stream())
                .toList();
    }
}
