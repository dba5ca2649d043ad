package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;
import dev.gracefuldrain.contract.Limits;
import dev.gracefuldrain.contract.ListedCommand;
import dev.gracefuldrain.contract.Member;
import dev.gracefuldrain.contract.ScalingActivity;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import software.amazon.awssdk.utils.Lazy;

/** Reads the facts about an instance from AWS. */
final class FactReader {
    /** The agent pings every five minutes, so one that has been silent for longer than this had gone. */
    private static final Duration PING = Duration.ofMinutes(6);

    private final Aws aws;
    private final InstantSource clock;
    private final Log log;
    private final CommandSearch commands;
    private final ActivitySearch activities;

    FactReader(Aws aws, InstantSource clock, Log log) {
        this.aws = aws;
        this.clock = clock;
        this.log = log;
        commands = new CommandSearch(aws.runCommand(), clock);
        activities = new ActivitySearch(aws.autoScaling());
    }

    CommandSearch commands() {
        return commands;
    }

    ActivitySearch activities() {
        return activities;
    }

    /**
     * Says whether our hook holds the instance, which no read can tell. The heartbeat also keeps the hold alive for a
     * script that may not call Auto Scaling.
     */
    boolean heartbeat(EnrolledInstance enrolled) {
        try {
            return aws.autoScaling().heartbeat(enrolled);
        } catch (AwsFailure failure) {
            // IAM knows a Beanstalk group by its tag, so a late event for a deleted group is denied.
            if (failure.kind() == AwsFailure.Kind.PERMANENT
                    && aws.autoScaling().group(enrolled.group()).isEmpty()) {
                return false;
            }
            throw failure;
        }
    }

    Facts.Held held(EnrolledInstance enrolled, LazyFacts lazy) {
        // The clock is read first, so that slow reads cannot make a command look older than it was.
        Instant now = clock.instant();
        // An earlier listing may lack a command, so it is never the ground for another try, or for giving up on one.
        Drain drain = lazy.listed()
                .map(listed -> drain(enrolled, listed, lazy, now))
                .filter(known -> known.isEmpty()
                        ? !known.partial()
                        : known.result().isPresent() || known.any(CommandRun::running))
                .orElseGet(() -> drain(enrolled, lazy.search().get(), lazy, now));
        Destination destination = drain.isEmpty() ? lazy.destination().get() : Destination.PROCESSES_END;
        boolean over = drain.result().isPresent() && !drain.any(CommandRun::running);
        boolean dead = !over && lazy.dead().getAsBoolean();
        // The timeout counts from the first command, so slow reads must not use it up.
        return new Facts.Held(drain.isEmpty() ? clock.instant() : now, drain, dead, destination, Optional.empty());
    }

    Facts.NotHeld notHeld(EnrolledInstance enrolled, List<ListedCommand> listed, CommandRun ended, Instant eventTime) {
        Instant now = clock.instant();
        Environment environment = enrolled.environment();
        boolean wasHeld = listed.stream()
                .map(ListedCommand::command)
                .anyMatch(
                        each -> each.mode() == CommandMode.DRAIN && each.hook().equals(environment.hook()));
        boolean hookToCome = ended.command().mode() == CommandMode.SPOT
                && aws.autoScaling()
                        .member(enrolled.instance())
                        // Another tool's hook can hold an instance that ours has drained and released.
                        .filter(member -> !member.pastItsHooks() && !(member.waiting() && wasHeld))
                        .isPresent();
        boolean plain = listed.size() == 1 && ended.outcome().isPresent();
        Optional<ScalingActivity> activity = plain || hookToCome ? Optional.empty() : activities.ofOne(enrolled);
        Instant requested = ended.command().requested();
        // An activity that ended before the command was sent is an earlier one, and this hold's does not show.
        Optional<ScalingActivity> own = activity.filter(
                latest -> latest.end().filter(requested::isAfter).isEmpty());
        List<ListedCommand> siblings = hookToCome
                ? spotDrains(enrolled, listed, requested)
                : environment
                        .holdRules()
                        .select(listed, own.map(ScalingActivity::reopened).or(() -> activity), requested);
        if (siblings.stream().noneMatch(each -> each.command().equals(ended.command()))) {
            // The command is from an earlier hold.
            return new Facts.NotHeld(
                    now, new Drain(environment, List.of(ended)), ended, eventTime, Optional.empty(), hookToCome);
        }
        Drain drain = new Drain(environment, runs(enrolled, siblings, Optional.of(ended)));
        Instant left = own.flatMap(ScalingActivity::end).orElse(now);
        return new Facts.NotHeld(now, drain, ended, eventTime, Optional.of(left), hookToCome);
    }

    Facts.Warned warned(EnrolledInstance enrolled, Trigger.SpotWarning warning) {
        List<ListedCommand> recent = spotDrains(
                enrolled,
                commands.since(enrolled.instance(), warning.time().minus(Limits.SPOT_NOTICE)),
                warning.time());
        Drain drain = new Drain(enrolled.environment(), runs(enrolled, recent, Optional.empty()));
        return new Facts.Warned(clock.instant(), drain, warning.time(), warning.action());
    }

    /** Returns the commands of one spot warning. Older ones do not count, because an instance can go back into service. */
    private static List<ListedCommand> spotDrains(
            EnrolledInstance enrolled, List<ListedCommand> listed, Instant around) {
        return listed.stream()
                .filter(each -> each.command().mode() == CommandMode.SPOT)
                .filter(each ->
                        each.command().hook().equals(enrolled.environment().hook()))
                .filter(each -> each.command().requested().isAfter(around.minus(Limits.SPOT_NOTICE)))
                .toList();
    }

    /** The hold begins when the load balancers have deregistered the instance, which is after the activity starts. */
    Optional<Instant> heldSince(EnrolledInstance enrolled, ScalingActivity activity) {
        if (!activity.open()) {
            return Optional.empty();
        }
        Duration age = Duration.between(activity.start(), clock.instant());
        if (age.compareTo(Limits.DELIVERY) < 0
                || age.compareTo(Limits.DELIVERY.plus(Limits.LONGEST_DEREGISTRATION)) > 0) {
            return Optional.of(activity.start()); // No delay could change the decision.
        }
        return aws.autoScaling()
                .group(enrolled.group())
                .map(aws.loadBalancers()::deregistrationDelay)
                .map(activity.start()::plus);
    }

    LazyFacts onLifecycleAction(EnrolledInstance enrolled, Trigger.LifecycleAction event) {
        Supplier<Optional<ScalingActivity>> activity = activityOnce(enrolled);
        return new LazyFacts(
                () -> event.toWarmPool() ? destination(enrolled) : Destination.PROCESSES_END,
                activity,
                () -> isDead(enrolled),
                Optional.empty(),
                () -> commands.ofNewHold(enrolled, activity),
                Optional.empty(),
                listed -> event.rootVolumeHeld()
                        .map(time -> RootVolumeHolds.sinceEvent(listed, time))
                        .orElse(listed));
    }

    LazyFacts onCommandEnded(EnrolledInstance enrolled, List<ListedCommand> ofItsDocument, CommandRun ended) {
        Supplier<Optional<ScalingActivity>> activity = activityOnce(enrolled);
        return new LazyFacts(
                () -> destination(enrolled),
                activity,
                () -> isDead(enrolled),
                Optional.of(new CommandSearch.Found(ofItsDocument, false)),
                () -> commands.ofHold(enrolled, activity.get()),
                Optional.of(ended),
                UnaryOperator.identity());
    }

    /** Reads the pool's state afresh, because a sweep's listing can be older than the hold. */
    Destination destination(Member member) {
        return Destination.of(
                member, () -> aws.autoScaling().group(member.group()).flatMap(Group::warmPoolState));
    }

    /** A drain must not wait for EC2's API, so an instance is alive unless EC2 says otherwise. */
    Set<String> dead(Set<String> instances) {
        try {
            return aws.ec2().dead(instances);
        } catch (AwsFailure failure) {
            log.failure(failure).write();
            return Set.of();
        }
    }

    List<CommandRun> runs(EnrolledInstance enrolled, List<ListedCommand> listed, Optional<CommandRun> ended) {
        return listed.stream()
                .map(each -> ended.filter(run -> run.command().equals(each.command()))
                        .orElseGet(() -> run(enrolled, each)))
                .toList();
    }

    /** The listing tells enough about a command that succeeded, and about one that is long past its delivery. */
    private CommandRun run(EnrolledInstance enrolled, ListedCommand listed) {
        boolean longRunning = listed.instances().size() == 1
                && listed.run().running()
                && pastDelivery(listed.command(), clock.instant());
        return listed.succeeded() || longRunning
                ? listed.run()
                : aws.runCommand().run(listed.command(), enrolled.instance());
    }

    private Drain drain(EnrolledInstance enrolled, CommandSearch.Found found, LazyFacts lazy, Instant now) {
        Optional<ScalingActivity> activity =
                found.commands().isEmpty() ? Optional.empty() : lazy.activity().get();
        List<ListedCommand> selected = enrolled.environment().holdRules().select(found.commands(), activity, now);
        boolean dated = activity.filter(ScalingActivity::open).isPresent();
        if (!dated) {
            selected = lazy.undated().apply(selected);
        }
        return delivered(
                enrolled,
                new Drain(enrolled.environment(), runs(enrolled, selected, lazy.ended()), !found.complete(), dated),
                now);
    }

    /**
     * SSM can show a command as in progress while it is only trying to send it. Such a command is pending if its agent had
     * gone before it was sent. With any doubt it stays running, since a script outlives its agent.
     */
    private Drain delivered(EnrolledInstance enrolled, Drain drain, Instant now) {
        if (!drain.any(run -> run.running() && !pastDelivery(run.command(), now))
                || now.isBefore(drain.first().command().requested().plus(Limits.START))) {
            return drain;
        }
        Instant gone;
        try {
            gone = aws.runCommand().lostSince(enrolled.instance()).orElse(now).plus(PING);
        } catch (AwsFailure failure) {
            if (failure.unanswered()) {
                throw failure;
            }
            log.failure(failure).about(enrolled).write();
            return drain;
        }
        return new Drain(
                drain.environment(),
                drain.runs().stream()
                        .map(run -> run.running() && run.command().requested().isAfter(gone)
                                ? CommandRun.pending(run.command())
                                : run)
                        .toList(),
                drain.partial(),
                drain.dated());
    }

    /** By then, earlier checks have found out whether the command reached its instance. */
    private static boolean pastDelivery(DrainCommand command, Instant now) {
        return now.isAfter(command.requested().plus(Limits.HOLD_MARGIN));
    }

    private boolean isDead(EnrolledInstance enrolled) {
        return !dead(Set.of(enrolled.instance())).isEmpty();
    }

    private Destination destination(EnrolledInstance enrolled) {
        return aws.autoScaling()
                .member(enrolled.instance())
                .map(this::destination)
                .orElse(Destination.UNKNOWN);
    }

    private Supplier<Optional<ScalingActivity>> activityOnce(EnrolledInstance enrolled) {
        return new Lazy<>(() -> activities.ofOne(enrolled))::getValue;
    }
}
