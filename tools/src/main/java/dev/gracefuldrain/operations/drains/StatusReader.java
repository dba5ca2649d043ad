package dev.gracefuldrain.operations.drains;

import com.google.common.collect.Comparators;
import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.operations.Entry;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.Once;
import dev.gracefuldrain.operations.Parallel;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import dev.gracefuldrain.operations.drains.Outcomes.Recorded;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import software.amazon.awssdk.services.autoscaling.model.LifecycleHook;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;

/** Reads a {@link Status}. */
public final class StatusReader {
    /** This leaves time for the script to report, and for a few sweeps to act on that. */
    private static final Duration SLACK = Duration.ofMinutes(5);

    /** By then the dispatcher has given up on an instance that takes no command, even after a load balancer's usual delay. */
    private static final Duration NO_COMMAND_FOR = Duration.ofMinutes(20);

    private final Fleet fleet;
    private final Parallel parallel;
    private final DrainLogs logs;
    private final int lines;
    private final Once<String, Reading<List<LifecycleHook>>> hooks;
    private final Set<String> unknown = ConcurrentHashMap.newKeySet();

    /** Keeps this many of each script's last lines. */
    public StatusReader(Fleet fleet, Parallel parallel, int lines) {
        this.fleet = fleet;
        this.parallel = parallel;
        this.lines = lines;
        logs = new DrainLogs(fleet.aws());
        hooks = new Once<>(fleet.aws()::hooks);
    }

    public Status read(List<Entry> entries, Duration window, int mostOutcomes) {
        fleet.gapsThatCount().forEach(gap -> unknown.add(gap.toString()));
        List<Status.Draining> draining = draining(entries, hold -> true);
        List<Recorded> recorded = new Outcomes(fleet.aws(), parallel)
                .since(Instant.now().minus(window), entries, (entry, failure) -> unread(failure));
        Map<String, Long> counts = recorded.stream()
                .collect(Collectors.groupingBy(each -> each.line().outcome(), TreeMap::new, Collectors.counting()));
        List<OutcomeRecord> shown = parallel.map(
                "outcomes read", recorded.stream().limit(mostOutcomes).toList(), this::withLastLines);
        List<Status.Quiet> quiet = parallel.flatMap(
                "quiets read",
                entries.stream()
                        .filter(entry -> entry.quietDocument().isPresent())
                        .toList(),
                new QuietReader(fleet.aws().commands(), this::unread)::of);
        return new Status(
                unknown.isEmpty()
                        && counts.keySet().stream().noneMatch(OutcomeRecord::raisesAlarm)
                        && draining.stream().noneMatch(drain -> drain.state() == Status.State.OVERDUE),
                draining,
                quiet,
                shown,
                counts,
                unknown());
    }

    List<Status.Draining> draining(List<Entry> entries, Predicate<Hold> wanted) {
        Holds holds = new Holds(fleet.aws(), this::unread);
        List<Hold> all = new ArrayList<>(holds.of(entries, parallel));
        all.addAll(holds.spot(entries, all));
        return parallel.map("drains read", all.stream().filter(wanted).toList(), this::describe);
    }

    List<String> unknown() {
        return unknown.stream().sorted().toList();
    }

    private Status.Draining describe(Hold listed) {
        Hold hold = listed.withCommands(listed.known().stream()
                .map(run -> withExitCode(run, listed.instance()))
                .toList());
        Instant now = Instant.now();
        Optional<String> command = hold.command().map(run -> run.command().id());
        List<String> terminationHooks = hooks.get(hold.group()).orReport(this::unread).stream()
                .flatMap(List::stream)
                .filter(hook -> Aws.TERMINATING.equals(hook.lifecycleTransition()))
                .map(LifecycleHook::lifecycleHookName)
                .sorted()
                .toList();
        List<String> others = terminationHooks.stream()
                .filter(name -> !name.equals(hold.entry().hook()))
                .toList();
        boolean isLeftToOthers = !others.isEmpty()
                && hold.known().stream().allMatch(CommandRun::over)
                && (others.equals(terminationHooks) || wasReleased(hold));
        return new Status.Draining(
                hold.entry().key(),
                hold.instance(),
                hold.group(),
                isLeftToOthers ? Status.State.OTHER_HOOK : state(hold, now),
                hold.start(),
                hold.start()
                        .map(start -> Math.max(0, Duration.between(start, now).toSeconds())),
                hold.deadline().filter(deadline -> !isLeftToOthers),
                command,
                others,
                lastLines(hold.entry(), command, hold.instance()));
    }

    /** Our action was completed by the script, by {@code release}, which cancels the script first, or by the dispatcher. */
    private boolean wasReleased(Hold hold) {
        return hasReleasedItself(hold)
                || hold.command()
                        .filter(last -> last.state() == CommandRun.State.CANCELLED)
                        .isPresent()
                || hold
                        .start()
                        .flatMap(start -> logs.dispatcher(
                                        hold.entry().dispatcherLogGroup(), "instance", hold.instance(), start)
                                .orReport(this::unread))
                        .stream()
                        .flatMap(List::stream)
                        .anyMatch(DrainLogs.Line::isRelease);
    }

    private static boolean hasReleasedItself(Hold hold) {
        return hold.command()
                .filter(last -> last.command().mode() == CommandMode.DRAIN)
                .flatMap(CommandRun::outcome)
                .filter(Outcome::releasesItself)
                .isPresent();
    }

    /** A listing shows no exit codes, and they decide whether a command that failed counts. */
    private CommandRun withExitCode(CommandRun run, String instance) {
        if (!run.over() || run.outcome().isPresent()) {
            return run;
        }
        int exitCode = fleet.aws()
                .commands()
                .invocation(run.command().id(), instance)
                .orReport(this::unread)
                .flatMap(found -> found.map(GetCommandInvocationResponse::responseCode))
                .filter(code -> code > 0)
                .orElse(-1);
        return new CommandRun(run.command(), run.state(), exitCode > 0, exitCode, "");
    }

    private static Status.State state(Hold hold, Instant now) {
        if (hold.commands().isEmpty()) {
            return Status.State.UNKNOWN;
        }
        Optional<CommandRun> command = hold.command();
        // A script that ended cleanly has completed our action, and an observed group has no hook of ours.
        boolean ours = hold.entry().enforced() && !hasReleasedItself(hold);
        Optional<Instant> due = hold.deadline()
                .map(deadline -> due(hold, deadline))
                .or(() -> hold.since().map(since -> since.plus(NO_COMMAND_FOR)));
        if (ours && due.filter(now::isAfter).isPresent()) {
            return Status.State.OVERDUE;
        }
        return command.map(run -> switch (run.state()) {
                    case PENDING -> Status.State.PENDING;
                    case RUNNING ->
                        run.command().mode() == CommandMode.SPOT ? Status.State.SPOT : Status.State.DRAINING;
                    case ENDED, CANCELLED -> Status.State.ENDED;
                })
                .orElse(Status.State.NO_COMMAND);
    }

    private static Instant due(Hold hold, Instant deadline) {
        HoldRules rules = Hold.rules(hold.entry());
        // A script that may have started late has longer to report.
        return hold.known().stream()
                .filter(CommandRun::running)
                .map(run -> rules.reportDue(run.command(), deadline).plus(Limits.REPORT))
                .reduce(deadline.plus(rules.grace()).plus(SLACK), Comparators::max);
    }

    private OutcomeRecord withLastLines(Recorded recorded) {
        LoggedOutcome line = recorded.line();
        return new OutcomeRecord(
                line.time(),
                recorded.entry().key(),
                line.instance(),
                line.outcome(),
                line.seconds(),
                line.reason(),
                line.commandId(),
                lastLines(recorded.entry(), line.commandId(), line.instance()));
    }

    private List<String> lastLines(Entry entry, Optional<String> command, String instance) {
        List<String> all = command.filter(id -> lines > 0)
                .flatMap(id -> logs.output(entry, id, instance).orReport(this::unread))
                .orElse(List.of());
        return List.copyOf(all.subList(Math.max(0, all.size() - lines), all.size()));
    }

    void unread(Failure failure) {
        unknown.add(failure.toString());
    }
}
