package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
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

/** Reads the facts about an instance from AWS. */
final class FactReader {
    /** The agent pings every five minutes, so one that has been silent for longer than this had gone. */
    private static final Duration PING = Duration.ofMinutes(6);

    private final Aws aws;
    private final InstantSource clock;
    private final Log log;

    FactReader(Aws aws, InstantSource clock, Log log) {
        this.aws = aws;
        this.clock = clock;
        this.log = log;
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

    Facts.Held held(EnrolledInstance enrolled, LazyFacts lazyFacts) {
        // The clock is read first, so that slow reads cannot make a command look older than it was.
        Instant now = clock.instant();
        List<ListedCommand> commands = commands(enrolled.instance());

        Optional<ScalingActivity> activity =
                commands.isEmpty() ? Optional.empty() : lazyFacts.activity().get();
        Drain drain = delivered(
                enrolled, drain(enrolled, enrolled.environment().holdRules().select(commands, activity, now)), now);
        Destination destination = drain.isEmpty() ? lazyFacts.destination().get() : Destination.PROCESSES_END;
        return new Facts.Held(now, drain, lazyFacts.dead().getAsBoolean(), destination, Optional.empty());
    }

    Facts.NotHeld notHeld(
            EnrolledInstance enrolled, List<ListedCommand> commands, CommandRun ended, Instant eventTime) {
        Instant now = clock.instant();
        Environment environment = enrolled.environment();
        boolean hookToCome = ended.command().mode() == CommandMode.SPOT
                && aws.autoScaling()
                        .member(enrolled.instance())
                        .filter(member -> !member.pastItsHooks())
                        .isPresent();
        boolean plain = commands.size() == 1 && ended.outcome().isPresent();
        Optional<ScalingActivity> activity = plain || hookToCome ? Optional.empty() : activity(enrolled);
        List<ListedCommand> siblings = environment
                .holdRules()
                .select(
                        commands,
                        activity.map(ScalingActivity::reopened),
                        ended.command().requested());
        boolean earlierHold = siblings.stream().noneMatch(each -> each.command().equals(ended.command()));
        if (earlierHold) {
            return new Facts.NotHeld(
                    now, new Drain(environment, List.of(ended)), ended, eventTime, Optional.empty(), hookToCome);
        }
        List<CommandRun> runs = siblings.stream()
                .map(ListedCommand::command)
                .map(command -> command.equals(ended.command())
                        ? ended
                        : aws.runCommand().run(command, enrolled.instance()))
                .toList();
        Instant left = activity.flatMap(ScalingActivity::end).orElse(now);
        return new Facts.NotHeld(now, new Drain(environment, runs), ended, eventTime, Optional.of(left), hookToCome);
    }

    Facts.Warned warned(EnrolledInstance enrolled, Trigger.SpotWarning warning) {
        // Older spot drains do not count, because a stopped instance can be started and warned again.
        List<ListedCommand> recent = commands(enrolled.instance()).stream()
                .filter(each -> each.command().mode() == CommandMode.SPOT)
                .filter(each ->
                        each.command().hook().equals(enrolled.environment().hook()))
                .filter(each ->
                        each.command().requested().isAfter(warning.time().minus(Limits.SPOT_NOTICE)))
                .toList();
        return new Facts.Warned(clock.instant(), drain(enrolled, recent), warning.time(), warning.action());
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

    List<ListedCommand> commands(String instance) {
        return aws.runCommand()
                .commands(instance, clock.instant().minus(Limits.LONGEST_HOLD).minus(Limits.HOLD_MARGIN));
    }

    /** @param mayEnterWarmPool false if the trigger has said that the instance is being terminated */
    LazyFacts lazyFacts(EnrolledInstance enrolled, boolean mayEnterWarmPool) {
        return new LazyFacts(
                () -> mayEnterWarmPool ? destination(enrolled) : Destination.PROCESSES_END,
                () -> activity(enrolled),
                () -> !dead(Set.of(enrolled.instance())).isEmpty());
    }

    /** Reads the pool's state afresh: a sweep's listing can be older than the hold, and neither choice can be undone. */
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

    /**
     * SSM can show a command as in progress while it is only trying to send it. Such a command is pending if its agent had
     * gone before it was sent. With any doubt it stays running, since a script outlives its agent.
     */
    private Drain delivered(EnrolledInstance enrolled, Drain drain, Instant now) {
        if (!drain.any(CommandRun::running)
                || now.isBefore(drain.first().command().requested().plus(Limits.START))) {
            return drain;
        }
        Instant gone;
        try {
            gone = aws.runCommand().lostSince(enrolled.instance()).orElse(now).plus(PING);
        } catch (AwsFailure failure) {
            if (failure.kind() == AwsFailure.Kind.TEMPORARY) {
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
                        .toList());
    }

    private Destination destination(EnrolledInstance enrolled) {
        return aws.autoScaling()
                .member(enrolled.instance())
                .map(this::destination)
                .orElse(Destination.UNKNOWN);
    }

    private Optional<ScalingActivity> activity(EnrolledInstance enrolled) {
        return Optional.ofNullable(aws.autoScaling()
                .latestActivities(enrolled.group(), Set.of(enrolled.instance()))
                .get(enrolled.instance()));
    }

    private Drain drain(EnrolledInstance enrolled, List<ListedCommand> commands) {
        return new Drain(
                enrolled.environment(),
                commands.stream()
                        .map(ListedCommand::command)
                        .map(command -> aws.runCommand().run(command, enrolled.instance()))
                        .toList());
    }
}
