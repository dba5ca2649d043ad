package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.Isolation;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs the steps that scenarios are made of, for one environment. One thread drives it. */
final class ScenarioRunner implements AutoCloseable {
    /** Long enough for a drain that does not wait for its jobs to show it. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private final LocalAws aws;
    private final RehearsedEnvironment subject;
    private final DeployedNames names;
    private final RehearsedInstance instance;
    private final Waiter waiter;
    private final Timeline timeline;
    private final EventRecorder recorder;
    private final Jobs jobs;
    private final ScenarioChecks checks;
    private final Schedule schedule;
    private Group group;

    ScenarioRunner(
            LocalAws aws,
            RehearsedEnvironment subject,
            DeployedNames names,
            Isolation isolation,
            Consumer<Moment> listener) {
        this.aws = aws;
        this.subject = subject;
        this.names = names;
        instance = new RehearsedInstance(
                aws,
                InstanceOptions.defaults()
                        .withIsolation(isolation)
                        .withSystemd(Workloads.needSystemd(subject.spec().steps())));
        group = aws.autoScaling().group(names.group());
        timeline = new Timeline(listener);
        recorder = new EventRecorder(aws, names, timeline);
        jobs = new Jobs(timeline);
        schedule = new Schedule(aws.eventBridge(), names.rule());
        waiter = new Waiter(instance, jobs, recorder, timeline, schedule, subject.spec());
        checks = new ScenarioChecks(aws, recorder, jobs);
        aws.lambda().find(names.function()).ifPresent(function -> function.setRetryPause(Schedule.MINUTE));
    }

    LocalAws aws() {
        return aws;
    }

    DrainSpec spec() {
        return subject.spec();
    }

    DeployedNames names() {
        return names;
    }

    Group group() {
        return group;
    }

    Instance instance() {
        return instance.ec2();
    }

    Agent agent() {
        return instance.agent();
    }

    Termination termination() {
        return instance.termination();
    }

    EventRecorder recorder() {
        return recorder;
    }

    Waiter waiter() {
        return waiter;
    }

    Jobs jobs() {
        return jobs;
    }

    ScenarioChecks checks() {
        return checks;
    }

    void fault(String text) {
        timeline.add(Moment.Kind.FAULT, text);
    }

    void moveTo(Group successor) {
        group = successor;
    }

    /** Launches an instance, starts its workloads and gives each a job. */
    void launch() {
        Instance launched = group.launch(names.instanceRole(aws));
        recorder.follow(launched);
        LocalInstance machine = instance.boot(launched);
        jobs.startOn(Workloads.start(machine, subject.stepsWithWorkloads()).all());
    }

    /** Boots a stopped instance back into service, as busy as before. */
    void reboot() {
        jobs.settle();
        LocalInstance machine = instance.reboot();
        group.putInService(instance());
        jobs.startOn(Workloads.start(machine, subject.stepsWithWorkloads()).all());
    }

    void scaleIn() {
        leave("Auto Scaling picks " + instance().id() + " to scale in", group::scaleIn);
    }

    void leave(String text, Function<Instance, Termination> how) {
        if (instance.release().isPresent()) {
            recorder.newHold();
        }
        timeline.add(Moment.Kind.SCALE_IN, text);
        instance.leave(how);
    }

    /** Waits until the script runs and the workloads take no more, then offers them more. */
    void awaitQuiet() {
        agent().missingPermission().ifPresent(action -> {
            throw ScenarioStopped.failed("the SSM agent cannot register: the role "
                    + instance().role().name() + " lacks " + action);
        });
        waiter.whileHeld(
                "the drain script to start", () -> !recorder.scriptLines().isEmpty());
        List<Workload> closed = closedFirst();
        for (Workload workload : closed) {
            waiter.whileHeld(workload.name() + " to stop taking work", workload::isQuiet);
            timeline.add(Moment.Kind.QUIET, workload.name() + " takes no new work");
        }
        jobs.offerMore(closed);
    }

    /** Under {@code auto} the others stay open while Sidekiq works, since its jobs may need them. */
    private List<Workload> closedFirst() {
        List<Workload> sidekiq = jobs.closable().stream()
                .filter(each -> each.name().equals("Sidekiq"))
                .toList();
        return sidekiq.isEmpty() || !subject.spec().steps().contains(DrainStep.auto()) ? jobs.closable() : sidekiq;
    }

    /** Lets the jobs end one at a time, so that each must hold the instance by itself for a while. */
    void finishJobs() {
        finishJobs(jobs.inFlight());
    }

    void finishJobs(List<Jobs.Given> some) {
        for (Jobs.Given each : some) {
            linger();
            each.job().finish();
            waiter.until("a job to end", () -> each.job().record().endedAt().isPresent());
        }
    }

    void linger() {
        Instant until = Instant.now().plus(LINGER);
        waiter.whileHeld("a moment to pass", () -> Instant.now().isAfter(until));
    }

    /** Waits until the dispatcher has recorded an outcome, and has no event left to handle. */
    void awaitOutcome() {
        waiter.until(
                "the dispatcher to record an outcome",
                () -> !recorder.outcomes().isEmpty());
        // The function takes its events in order, so a sweep's end comes after theirs.
        waiter.until("the dispatcher to finish", schedule.fire()::isDone);
    }

    /** Fires the rule's schedule now, and waits for the dispatcher. */
    void sweep() {
        timeline.add(Moment.Kind.SWEEP, "the schedule fires a sweep (on AWS: once a minute)");
        waiter.until("a sweep to finish", schedule.fire()::isDone);
    }

    /** Fires the schedule every few seconds until the instance is released. */
    void keepSweeping() {
        timeline.add(
                Moment.Kind.SWEEP,
                "from here the schedule fires every " + Schedule.MINUTE.toSeconds() + " s, not every minute");
        schedule.start();
    }

    /** Moves the lifecycle action into the past, and its commands too unless a script has run. Then it sweeps. */
    void skip(Duration time) {
        timeline.add(
                Moment.Kind.TIME_SKIPPED, Durations.format(time) + " later (the local AWS ages its records), a sweep");
        aws.lambda().find(names.function()).orElseThrow().betweenInvocations(() -> {
            termination().age(time);
            if (recorder.scriptLines().isEmpty()) {
                agent().age(time, "Deadline");
            }
        });
        waiter.until("a sweep to finish", schedule.fire()::isDone);
    }

    /** How many commands have begun to run on the instance. */
    /** The library's command, which has no parameters, does not count. */
    long commandsStarted() {
        return agent().invocations().stream()
                .filter(each -> !each.parameters().isEmpty())
                .filter(each -> each.progress().started().isPresent())
                .count();
    }

    EnvironmentResult result(Optional<ScenarioStopped> stop) {
        recorder.close();
        List<JobSpan> spans = jobs.settle();
        timeline.showAll();
        return checks.result(subject, stop, spans, timeline.moments());
    }

    @Override
    public void close() {
        recorder.close();
        instance.close();
    }
}
