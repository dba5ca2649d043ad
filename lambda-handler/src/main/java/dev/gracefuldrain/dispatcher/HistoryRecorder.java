package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/**
 * Records, from SSM's history, the drains that ended without the dispatcher. An instance that releases itself is gone
 * before a sweep sees it, and the event for its command can be lost, throttled or hours late.
 */
record HistoryRecorder(
        Settings settings,
        FactReader reader,
        ActionRunner actions,
        RecordedCommands recorded,
        InstantSource clock,
        Log log) {
    /** With more documents than this, one listing of the whole account is cheaper than one for each. */
    private static final int MOST_DOCUMENTS = 5;

    /** A hold is judged only until this long after its grace, while all of its commands are still in the listing. */
    private static final Duration PATIENCE = Duration.ofMinutes(25);

    /** @param members the instances that this sweep has seen, by id */
    void run(Map<String, Member> members, Instant stop) {
        Map<EnrolledInstance, List<ListedCommand>> byInstance = new LinkedHashMap<>();
        boolean partial = false;
        for (CommandQuery query : queries()) {
            CommandListing listing = reader.commands().ofAccount(query);
            partial |= !listing.complete();
            for (ListedCommand listed : listing.drains()) {
                settings.withHook(listed.command().hook())
                        .filter(environment -> listed.instances().size() == 1)
                        .map(environment -> new EnrolledInstance(
                                environment,
                                listed.command().group(),
                                listed.instances().get(0)))
                        .ifPresent(enrolled -> byInstance
                                .computeIfAbsent(enrolled, key -> new ArrayList<>())
                                .add(listed));
            }
        }
        Map<String, Map<EnrolledInstance, List<ListedCommand>>> unclearByGroup = new TreeMap<>();
        byInstance.forEach((enrolled, listed) -> {
            Optional<Member> member = Optional.ofNullable(members.get(enrolled.instance()));
            recordSuccesses(enrolled, listed, member);
            List<ListedCommand> ours = inTime(enrolled, listed);
            if (ours.stream().anyMatch(each -> !recorded.has(each.command())) && mayBeOver(enrolled, member, ours)) {
                unclearByGroup
                        .computeIfAbsent(enrolled.group(), group -> new LinkedHashMap<>())
                        .put(enrolled, ours);
            }
        });
        for (Map.Entry<String, Map<EnrolledInstance, List<ListedCommand>>> group : unclearByGroup.entrySet()) {
            if (clock.instant().isBefore(stop)) {
                recordGroup(group.getKey(), group.getValue(), partial, stop);
            }
        }
    }

    private List<CommandQuery> queries() {
        Instant now = clock.instant();
        Map<String, Instant> byDocument = new TreeMap<>();
        settings.environments()
                .forEach(environment -> byDocument.merge(
                        environment.document(),
                        environment.holdRules().earliestRequest(Optional.empty(), now),
                        BinaryOperator.minBy(Instant::compareTo)));
        if (byDocument.size() > MOST_DOCUMENTS) {
            return List.of(CommandQuery.ofAccount(Collections.min(byDocument.values())));
        }
        return byDocument.entrySet().stream()
                .map(each -> CommandQuery.ofAccount(each.getValue()).named(each.getKey()))
                .toList();
    }

    /** A success costs no further call. While the instance waits, a release may yet record it, unless that is long due. */
    private void recordSuccesses(EnrolledInstance enrolled, List<ListedCommand> listed, Optional<Member> member) {
        boolean waiting = member.filter(Member::waiting).isPresent();
        for (ListedCommand each : listed) {
            if (each.succeeded()
                    && !recorded.has(each.command())
                    && !mayHaveJoined(enrolled, each, listed)
                    && (!waiting || releaseIsLongDue(enrolled, each))) {
                actions.act(
                        enrolled,
                        new Facts.Past(
                                clock.instant(),
                                new Drain(enrolled.environment(), List.of(each.run())),
                                Optional.empty()));
            }
        }
    }

    /**
     * A spot drain can join a drain at any time, and only the scaling activity tells that from a later termination. Once
     * it is old, the drain that it joined may have left the listing.
     */
    private boolean mayHaveJoined(EnrolledInstance enrolled, ListedCommand success, List<ListedCommand> listed) {
        Instant earlier = success.command().requested().minus(LoggedOutcome.RACE);
        return success.command().mode() == CommandMode.SPOT
                && (listed.stream().anyMatch(each -> !each.command().requested().isAfter(earlier))
                        || inTime(enrolled, List.of(success)).isEmpty());
    }

    /** Leaves out commands sent by hand, which have no deadline, and every command of a hold that is too old. */
    private List<ListedCommand> inTime(EnrolledInstance enrolled, List<ListedCommand> listed) {
        Instant oldest = clock.instant().minus(enrolled.environment().grace()).minus(PATIENCE);
        // The deadlines of one hold can differ a little, and a part of a hold would be misread.
        Instant earliest = listed.stream()
                .flatMap(each -> each.command().deadline().stream())
                .filter(deadline -> !deadline.isAfter(oldest))
                .map(deadline -> deadline.plus(Limits.START))
                .reduce(oldest, BinaryOperator.maxBy(Instant::compareTo));
        return listed.stream()
                .filter(each ->
                        each.command().deadline().filter(earliest::isBefore).isPresent())
                .toList();
    }

    /** An instance that waits long after a command has ended is held by another tool, or is in its next hold. */
    private boolean mayBeOver(EnrolledInstance enrolled, Optional<Member> member, List<ListedCommand> listed) {
        return member.isEmpty()
                || (!member.get().waiting() && allOver(listed))
                || listed.stream().anyMatch(each -> each.run().over() && releaseIsLongDue(enrolled, each));
    }

    private boolean releaseIsLongDue(EnrolledInstance enrolled, ListedCommand listed) {
        Instant now = clock.instant();
        Instant deadline = new Drain(enrolled.environment(), List.of(listed.run())).deadline(now);
        return now.isAfter(deadline.plus(enrolled.environment().grace()).plus(Limits.DELIVERY));
    }

    private void recordGroup(
            String group, Map<EnrolledInstance, List<ListedCommand>> unclear, boolean partial, Instant stop) {
        Map<String, ScalingActivity> activities = reader.activities()
                .ofInstances(
                        group,
                        unclear.keySet().stream()
                                .map(EnrolledInstance::instance)
                                .collect(Collectors.toSet()));
        for (EnrolledInstance enrolled : Rotation.of(unclear.keySet(), EnrolledInstance::instance, clock.instant())) {
            Optional<ScalingActivity> activity = Optional.ofNullable(activities.get(enrolled.instance()));
            if (clock.instant().isBefore(stop)) {
                try {
                    recordInstance(enrolled, unclear.getOrDefault(enrolled, List.of()), activity, partial);
                } catch (AwsFailure failure) {
                    log.failure(failure).about(enrolled).write();
                }
            }
        }
    }

    private void recordInstance(
            EnrolledInstance enrolled,
            List<ListedCommand> listed,
            Optional<ScalingActivity> activity,
            boolean partial) {
        List<ListedCommand> latest = new ArrayList<>(enrolled.environment()
                .holdRules()
                .select(listed, activity.map(ScalingActivity::reopened), clock.instant()));
        List<ListedCommand> earlier =
                listed.stream().filter(each -> !latest.contains(each)).toList();
        Optional<Instant> end = activity.flatMap(ScalingActivity::end);
        List<ListedCommand> later = latest.stream()
                .filter(each -> end.filter(each.command().requested()::isAfter).isPresent())
                .toList();
        latest.removeAll(later);
        recordHold(enrolled, earlier, activity.map(ScalingActivity::start), partial);
        // While the activity is open, more commands may follow.
        recordHold(
                enrolled,
                latest,
                end,
                partial || activity.filter(ScalingActivity::open).isPresent());
        recordHold(enrolled, later, Optional.empty(), partial);
    }

    private void recordHold(
            EnrolledInstance enrolled, List<ListedCommand> listed, Optional<Instant> left, boolean partial) {
        Instant now = clock.instant();
        boolean mayYetReport = !allOver(listed)
                && left.filter(now.minus(Limits.REPORT)::isAfter).isEmpty();
        if (mayYetReport || listed.stream().allMatch(each -> recorded.has(each.command()))) {
            return;
        }
        Drain drain =
                new Drain(enrolled.environment(), reader.runs(enrolled, listed, Optional.empty()), partial, false);
        if (allOver(listed) && drain.any(run -> !run.over())) {
            return; // A read was stale.
        }
        if (drain.result()
                .flatMap(Ending::command)
                .filter(run -> recorded.has(run.command()))
                .isEmpty()) {
            actions.act(enrolled, new Facts.Past(now, drain, left));
        }
        if (!partial) {
            listed.forEach(each -> recorded.add(each.command()));
        }
    }

    private static boolean allOver(List<ListedCommand> listed) {
        return listed.stream().allMatch(each -> each.run().over());
    }
}
