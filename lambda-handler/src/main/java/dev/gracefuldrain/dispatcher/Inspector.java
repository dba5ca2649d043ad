package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the facts about an instance from AWS. */
final class Inspector {
    private final Aws aws;
    private final InstantSource clock;
    private final Log log;

    Inspector(Aws aws, InstantSource clock, Log log) {
        this.aws = aws;
        this.clock = clock;
        this.log = log;
    }

    /** No read says which hook holds an instance. A heartbeat does, and is the backstop for a script that may not send one. */
    boolean heartbeat(Target target) {
        try {
            return aws.autoScaling().heartbeat(target);
        } catch (AwsFailure failure) {
            // IAM knows a Beanstalk group by its tag, so a late event for a deleted group is denied.
            if (failure.kind() == AwsFailure.Kind.LASTING
                    && aws.autoScaling().group(target.group()).isEmpty()) {
                return false;
            }
            throw failure;
        }
    }

    Facts.Held held(Target target, Survey survey) {
        // Taken first, so that slow reads cannot make a command look older than it was when they saw it.
        Instant now = clock.instant();
        List<Command> commands = commands(target.instance());
        // An activity that has ended is an earlier one: this hold's is not shown yet.
        Optional<Instant> since = commands.isEmpty()
                ? Optional.empty()
                : survey.activity().get().map(activity -> activity.end().orElse(activity.start()));
        Drain drain =
                delivered(target, drain(target, Drain.ofThisHold(target.environment(), commands, since, now)), now);
        Destination destination = drain.isEmpty() ? survey.destination().get() : Destination.PROCESSES_END;
        return new Facts.Held(now, drain, survey.dead().getAsBoolean(), destination, Optional.empty());
    }

    Facts.NotHeld notHeld(Target target, List<Command> commands, Run ended, Instant eventTime) {
        Instant now = clock.instant();
        Environment environment = target.environment();
        boolean hookToCome = ended.command().mode() == Mode.SPOT
                && aws.autoScaling()
                        .member(target.instance())
                        .filter(member -> !member.pastItsHooks())
                        .isPresent();
        boolean plain = commands.size() == 1 && ended.verdict().isPresent();
        Optional<Activity> activity = plain || hookToCome ? Optional.empty() : activity(target);
        List<Command> siblings = Drain.ofThisHold(
                environment,
                commands,
                activity.map(Activity::start),
                ended.command().requested());
        boolean earlierHold = !siblings.contains(ended.command());
        if (earlierHold) {
            return new Facts.NotHeld(
                    now, new Drain(environment, List.of(ended)), ended, eventTime, Optional.empty(), hookToCome);
        }
        List<Run> runs = siblings.stream()
                .map(command -> command.equals(ended.command())
                        ? ended
                        : aws.runCommand().run(command, target.instance()))
                .toList();
        Instant left = activity.flatMap(Activity::end).orElse(now);
        return new Facts.NotHeld(now, new Drain(environment, runs), ended, eventTime, Optional.of(left), hookToCome);
    }

    Facts.Warned warned(Target target, Trigger.SpotWarning warning) {
        // The bound is tight, since a stopped instance can be started and warned again.
        List<Command> recent = commands(target.instance()).stream()
                .filter(command -> command.mode() == Mode.SPOT)
                .filter(command -> command.hook().equals(target.environment().hook()))
                .filter(command -> command.requested().isAfter(warning.time().minus(Limits.SPOT_NOTICE)))
                .toList();
        return new Facts.Warned(clock.instant(), drain(target, recent), warning.time(), warning.action());
    }

    /** The activity starts before any load balancer lets go, and only then does the hold begin. */
    Optional<Instant> heldSince(Target target, Activity activity) {
        if (!activity.open()) {
            return Optional.empty();
        }
        Duration age = Duration.between(activity.start(), clock.instant());
        if (age.compareTo(Limits.DELIVERY) < 0
                || age.compareTo(Limits.DELIVERY.plus(Limits.LONGEST_DEREGISTRATION)) > 0) {
            return Optional.of(activity.start()); // No delay could change the decision.
        }
        return aws.autoScaling()
                .group(target.group())
                .map(aws.loadBalancers()::deregistrationDelay)
                .map(activity.start()::plus);
    }

    List<Command> commands(String instance) {
        return aws.runCommand()
                .commands(instance, clock.instant().minus(Limits.LONGEST_HOLD).minus(Limits.HOLD_MARGIN));
    }

    /** @param mayEnterWarmPool false if the trigger has said that the instance is being terminated */
    Survey survey(Target target, boolean mayEnterWarmPool) {
        return new Survey(
                () -> mayEnterWarmPool ? destination(target) : Destination.PROCESSES_END,
                () -> activity(target),
                () -> !dead(Set.of(target.instance())).isEmpty());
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
    private Drain delivered(Target target, Drain drain, Instant now) {
        if (!drain.any(run -> run.state() == Run.State.RUNNING)
                || now.isBefore(drain.first().command().requested().plus(Limits.START))) {
            return drain;
        }
        Instant gone;
        try {
            gone = aws.runCommand().lostSince(target.instance()).orElse(now).plus(Limits.PING);
        } catch (AwsFailure failure) {
            if (failure.kind() == AwsFailure.Kind.PASSING) {
                throw failure;
            }
            log.failure(failure).about(target).write();
            return drain;
        }
        return new Drain(
                drain.environment(),
                drain.runs().stream()
                        .map(run -> run.state() == Run.State.RUNNING
                                        && run.command().requested().isAfter(gone)
                                ? Run.pending(run.command())
                                : run)
                        .toList());
    }

    private Destination destination(Target target) {
        return aws.autoScaling()
                .member(target.instance())
                .map(this::destination)
                .orElse(Destination.UNKNOWN);
    }

    private Optional<Activity> activity(Target target) {
        return Optional.ofNullable(aws.autoScaling()
                .latestActivities(target.group(), Set.of(target.instance()))
                .get(target.instance()));
    }

    private Drain drain(Target target, List<Command> commands) {
        return new Drain(
                target.environment(),
                commands.stream()
                        .map(command -> aws.runCommand().run(command, target.instance()))
                        .toList());
    }
}
