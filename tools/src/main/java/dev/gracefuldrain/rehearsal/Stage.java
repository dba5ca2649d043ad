package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.Isolation;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One environment's instance, with the moves that scenarios are made of. One thread drives it. */
final class Stage implements AutoCloseable {
    /** Only a fault takes this long, even on a loaded machine. */
    private static final Duration PATIENCE = Duration.ofSeconds(90);

    /** Long enough for a drain that does not wait for its jobs to show it. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private final LocalAws aws;
    private final Subject subject;
    private final Names names;
    private final Isolation isolation;
    private final Timeline timeline;
    private final Witness witness;
    private final Jobs jobs;
    private final Judge judge;
    private final Schedule schedule;
    private Group group;
    private @Nullable Instance instance;
    private @Nullable LocalInstance machine;
    private @Nullable Termination termination;

    Stage(LocalAws aws, Subject subject, Names names, Isolation isolation, Consumer<Moment> audience) {
        this.aws = aws;
        this.subject = subject;
        this.names = names;
        this.isolation = isolation;
        group = aws.autoScaling().group(names.group());
        timeline = new Timeline(audience);
        witness = new Witness(aws, names, timeline);
        jobs = new Jobs(timeline);
        schedule = new Schedule(aws.eventBridge(), names.rule());
        judge = new Judge(aws, witness, jobs);
        aws.lambda().find(names.function()).ifPresent(function -> function.setRetryPause(Schedule.MINUTE));
    }

    LocalAws aws() {
        return aws;
    }

    DrainSpec spec() {
        return subject.spec();
    }

    Names names() {
        return names;
    }

    Group group() {
        return group;
    }

    Instance instance() {
        return Objects.requireNonNull(instance);
    }

    Agent agent() {
        return aws.ssm().agent(instance());
    }

    Termination termination() {
        return Objects.requireNonNull(termination);
    }

    Witness witness() {
        return witness;
    }

    Jobs jobs() {
        return jobs;
    }

    Judge judge() {
        return judge;
    }

    void fault(String text) {
        timeline.add(Moment.Kind.FAULT, text);
    }

    void moveTo(Group successor) {
        group = successor;
    }

    /** Launches an instance, starts its workloads and gives each a job. */
    void launch() {
        instance = group.launch(names.instanceRole(aws));
        witness.follow(instance);
        machine = LocalInstance.start(InstanceOptions.defaults()
                .withIsolation(isolation)
                .withSystemd(Workloads.needSystemd(spec().steps()))
                .reaching(agent().ports()));
        agent().runOn(machine);
        jobs.startOn(Workloads.start(machine, subject.stagedSteps()).all());
    }

    /** Boots a stopped instance back into service, as busy as before. */
    void reboot() {
        jobs.settle();
        LocalInstance stopped = Objects.requireNonNull(machine);
        stopped.restart();
        group.putInService(instance());
        jobs.startOn(Workloads.start(stopped, subject.stagedSteps()).all());
    }

    void scaleIn() {
        leave("Auto Scaling picks " + instance().id() + " to scale in", group::scaleIn);
    }

    void leave(String text, Function<Instance, Termination> how) {
        if (termination != null) {
            witness.newHold();
        }
        timeline.add(Moment.Kind.SCALE_IN, text);
        termination = how.apply(instance());
    }

    /** Waits until the script runs and the workloads take no more, then offers them more. */
    void awaitQuiet() {
        agent().missingPermission().ifPresent(action -> {
            throw Stop.failed("the SSM agent cannot register: the role "
                    + instance().role().name() + " lacks " + action);
        });
        awaitWhileHeld("the drain script to start", () -> !witness.scriptLines().isEmpty());
        for (Workload workload : jobs.closable()) {
            awaitWhileHeld(workload.name() + " to stop taking work", workload::isQuiet);
            timeline.add(Moment.Kind.QUIET, workload.name() + " takes no new work");
        }
        jobs.offerMore();
    }

    /** Lets the jobs end one at a time, so that each must hold the instance by itself for a while. */
    void finishJobs() {
        for (Jobs.Given each : jobs.inFlight()) {
            linger();
            each.job().finish();
            await("a job to end", () -> each.job().record().endedAt().isPresent());
        }
    }

    void linger() {
        Instant until = Instant.now().plus(LINGER);
        awaitWhileHeld("a moment to pass", () -> Instant.now().isAfter(until));
    }

    /** Waits for the release, and for the instance to get where it was going. */
    Release awaitRelease() {
        await("the instance to be released", termination().released()::isDone);
        if (termination().released().join().cause() == Release.Cause.HEARTBEAT_TIMEOUT) {
            throw Stop.failed("the instance was let go because " + whyReleased());
        }
        await("the instance to shut down", termination().finished()::isDone);
        schedule.stop();
        return termination().released().join();
    }

    /** Waits until the dispatcher has said all that it has to say about this hold. */
    void awaitOutcome() {
        await("the dispatcher to record an outcome", () -> !witness.outcomes().isEmpty());
        // The function takes its events in order, so a sweep's end comes after theirs.
        await("the dispatcher to finish", schedule.fire()::isDone);
    }

    /** Fires the rule's schedule now, and waits for the dispatcher. */
    void sweep() {
        timeline.add(Moment.Kind.SWEEP, "the schedule fires a sweep (on AWS: once a minute)");
        await("a sweep to finish", schedule.fire()::isDone);
    }

    /** Fires the schedule every few seconds until the instance is released. */
    void keepSweeping() {
        timeline.add(
                Moment.Kind.SWEEP,
                "from here the schedule fires every " + Schedule.MINUTE.toSeconds() + " s, not every minute");
        schedule.start();
    }

    /** Ages the hold, and its commands too unless one is running against a real clock. Then it sweeps. */
    void skip(Duration time) {
        timeline.add(
                Moment.Kind.TIME_SKIPPED, Durations.format(time) + " later (the local AWS ages its records), a sweep");
        aws.lambda().find(names.function()).orElseThrow().betweenInvocations(() -> {
            termination().age(time);
            if (witness.scriptLines().isEmpty()) {
                agent().age(time, "Deadline");
            }
        });
        await("a sweep to finish", schedule.fire()::isDone);
    }

    /** How many commands have begun to run on the instance. */
    long commandsStarted() {
        return agent().invocations().stream()
                .filter(each -> each.progress().started().isPresent())
                .count();
    }

    /** Like {@link #await}, and fails if the instance is let go with a job unfinished. */
    void awaitWhileHeld(String what, BooleanSupplier condition) {
        await(what, () -> {
            if (wasReleasedEarly()) {
                throw Stop.failed("the instance was released with a job still running: " + whyReleased());
            }
            return condition.getAsBoolean();
        });
    }

    /** Keeps the timeline and the schedule going until the condition holds. Any problem ends the wait. */
    void await(String what, BooleanSupplier condition) {
        Instant giveUp = Instant.now().plus(PATIENCE).plus(spec().timing().afterTimeout());
        Await.until(() -> what, Duration.ofDays(1), () -> {
            jobs.look();
            timeline.show();
            stopOnProblem();
            schedule.fireIfDue();
            if (Instant.now().isAfter(giveUp)) {
                throw Stop.failed("gave up waiting for " + what + lastWords());
            }
            boolean done = condition.getAsBoolean();
            stopOnProblem();
            return done;
        });
    }

    EnvironmentResult result(Optional<Stop> stop) {
        witness.close();
        List<JobSpan> spans = jobs.settle();
        timeline.showAll();
        return judge.result(subject, stop, spans, timeline.moments());
    }

    private boolean wasReleasedEarly() {
        if (termination == null
                || !termination.released().isDone()
                || jobs.inFlight().isEmpty()) {
            return false;
        }
        Instant released = termination.released().join().at();
        return jobs.lastEnd().filter(end -> end.isBefore(released)).isEmpty();
    }

    private void stopOnProblem() {
        witness.problem().ifPresent(problem -> {
            throw Stop.failed(problem);
        });
    }

    private String whyReleased() {
        return switch (termination().released().join().cause()) {
            case NO_HOOK -> "its group has no lifecycle hook";
            case HEARTBEAT_TIMEOUT ->
                "the hook's heartbeatTimeout ran out between two heartbeats: raise it, or remove it";
            default ->
                witness.outcomes().stream()
                                .map(outcome -> outcome.name() + ". " + outcome.reason())
                                .findFirst()
                                .orElse("its lifecycle action was ended")
                        + lastWords();
        };
    }

    private String lastWords() {
        List<String> lines = witness.scriptLines();
        return lines.isEmpty() ? "" : " (the script's last line: " + lines.get(lines.size() - 1) + ")";
    }

    /** An instance that is still held dies, so that a shared dispatcher stops sending it commands. */
    @Override
    public void close() {
        witness.close();
        if (instance != null) {
            if (instance.hasPower()) {
                instance.crash();
            }
            instance.metadata().close();
        }
        if (machine != null) {
            machine.close();
        }
    }
}
