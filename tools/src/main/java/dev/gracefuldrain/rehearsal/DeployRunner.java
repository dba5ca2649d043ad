package dev.gracefuldrain.rehearsal;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.OutcomeLine;
import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.result.Check;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.result.Moment.Kind;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Deploys in place once, on a busy local instance of one environment. It needs no AWS, since the hooks need none. */
final class DeployRunner {
    /** Longer than a unit's own stop would wait. */
    private static final Duration LONG_JOB = Duration.ofSeconds(4);

    /** The second hook prints nothing if the first has changed nothing. */
    private static final String NOTHING_TO_UNDO = "nothing to undo";

    private final RehearsedEnvironment subject;
    private final DeployHooks hooks;
    private final Timeline timeline;
    private final Jobs jobs;
    private final List<Check> checks = new ArrayList<>();
    private final List<String> outcomes = new ArrayList<>();
    private Runnable showOutput = () -> {};

    private DeployRunner(RehearsedEnvironment subject, Consumer<Moment> listener) {
        this.subject = subject;
        hooks = new DeployHooks(Deployer.BEANSTALK, subject.spec(), Deployer.BEANSTALK.usualLimit());
        timeline = new Timeline(listener);
        jobs = new Jobs(timeline);
    }

    static EnvironmentResult run(RehearsedEnvironment subject, boolean withHooks, Consumer<Moment> listener) {
        try (LocalInstance machine =
                LocalInstance.start(InstanceOptions.defaults().withSystemd(true))) {
            List<Workload> all = Workloads.start(machine, subject.stepsWithWorkloads(), Supervision.ALL_IN_UNITS)
                    .all();
            if (all.stream().allMatch(Workload::answersRequests)) {
                throw ScenarioStopped.skipped(
                        "its steps give it no background worker, and the hooks leave web servers alone");
            }
            return new DeployRunner(subject, listener).deploy(new InPlaceDeploy(machine), all, withHooks);
        }
    }

    private EnvironmentResult deploy(InPlaceDeploy deploy, List<Workload> all, boolean withHooks) {
        deploy.adoptUnits();
        deploy.stage(hooks.files());
        jobs.startOn(all.stream().filter(each -> !each.answersRequests()).toList());
        pass(Duration.ofSeconds(1), () -> false);
        timeline.add(Kind.DEPLOY, "Beanstalk begins a deploy in place");
        deploy.stopSqsd();
        if (withHooks) {
            predeploy(deploy, all.stream().filter(Workload::answersRequests).toList());
        }
        for (Jobs.Given each : jobs.offered()) {
            check(each.job().record().runs() == 0, "the old " + each.workload().name() + " took no new job");
        }
        timeline.add(Kind.RESTART, "Beanstalk stops the application, and starts the new code");
        deploy.stopApplication();
        List<JobState> fates =
                jobs.inFlight().stream().map(each -> each.job().state()).toList();
        long cut = fates.stream()
                .filter(state -> state != JobState.FINISHED && state != JobState.UNACKNOWLEDGED)
                .count();
        if (!withHooks) {
            return result("without the hooks, the deploy cut " + cut + " of " + fates.size() + " running jobs short");
        }
        jobs.inFlight().forEach(this::checkFinished);
        deploy.startApplication();
        awaitHook(follow(deploy.startHooks("postdeploy")), "postdeploy");
        jobs.workloads().forEach(this::checkTakesJobs);
        return result(
                "the running jobs finished before the deploy stopped their workers, and the new code took the next");
    }

    private void predeploy(InPlaceDeploy deploy, List<Workload> servers) {
        timeline.add(Kind.HELD, "the predeploy hook starts");
        RunningCommand hook = follow(deploy.startHooks("predeploy"));
        until("the hook to wait", () -> !hook.isAlive() || hook.stdout().contains("waiting for"));
        for (Workload workload : jobs.closable()) {
            until(
                    workload.name() + " to stop taking work",
                    () -> !hook.isAlive() || workload.isBehindSqsd() || workload.isQuiet());
        }
        if (hook.isAlive()) {
            timeline.add(Kind.QUIET, "the workers take no new work");
            jobs.offerMore(jobs.closable());
        }
        pass(LONG_JOB, () -> !hook.isAlive());
        for (Workload server : servers) {
            Job request = server.offer(Work.lasting(Duration.ZERO));
            until("a request to end", () -> request.state() != JobState.QUEUED && request.state() != JobState.RUNNING);
            check(request.state() == JobState.FINISHED, server.name() + " answered a request while the hook waited");
        }
        if (hook.isAlive()) {
            jobs.inFlight().forEach(each -> each.job().finish());
        }
        awaitHook(hook, "predeploy");
    }

    private void checkFinished(Jobs.Given each) {
        String job = "the " + each.workload().name() + " job finished";
        if (each.workload().isBehindSqsd()) {
            check(
                    each.job().state() == JobState.UNACKNOWLEDGED,
                    job + ", but will run again, since Beanstalk stops sqsd before any hook");
        } else {
            check(each.job().state() == JobState.FINISHED && each.job().record().runs() == 1, job + ", once");
        }
    }

    private void checkTakesJobs(Workload workload) {
        List<Job> next = jobs.offered().stream()
                .filter(each -> each.workload() == workload)
                .map(Jobs.Given::job)
                .collect(toCollection(ArrayList::new));
        next.forEach(Job::finish);
        BooleanSupplier taken =
                () -> next.stream().anyMatch(job -> job.record().endedAt().isPresent());
        pass(Await.PATIENCE, () -> {
            // Each poll that the old sqsd has left open hides a message, so the new one needs more.
            if (next.isEmpty()
                    || (workload.isBehindSqsd() && next.get(next.size() - 1).receives() > 0)) {
                next.add(workload.offer(Work.lasting(Duration.ZERO)));
            }
            return taken.getAsBoolean();
        });
        check(taken.getAsBoolean(), "the new " + workload.name() + " took the next job");
    }

    /** Puts a hook's lines on the timeline as they come. */
    private RunningCommand follow(RunningCommand hook) {
        List<String> shown = new ArrayList<>();
        showOutput = () -> {
            String output = hook.stdout();
            for (String line : output.substring(0, output.lastIndexOf('\n') + 1)
                    .lines()
                    .skip(shown.size())
                    .toList()) {
                shown.add(line);
                timeline.add(Kind.SCRIPT, line);
                // What a clean drain waited for is on the timeline already.
                OutcomeLine.endOf(line)
                        .ifPresent(last -> outcomes.add(
                                last.detail().isEmpty()
                                                || Outcome.named(last.name())
                                                        .filter(Outcome::releasesItself)
                                                        .isPresent()
                                        ? last.name()
                                        : last.name() + ": " + last.detail()));
            }
        };
        return hook;
    }

    private void awaitHook(RunningCommand hook, String name) {
        until("the " + name + " hook to end", () -> !hook.isAlive());
        int exitCode = hook.await().exitCode();
        showOutput.run();
        String last = hook.stdout().isEmpty() ? NOTHING_TO_UNDO : Iterables.getLast(outcomes, "no outcome");
        check(
                exitCode == 0 && List.of("drained", "resumed", NOTHING_TO_UNDO).contains(last),
                "the " + name + " hook ended clean (" + last + ")");
    }

    private void pass(Duration time, BooleanSupplier orUntil) {
        Instant end = Instant.now().plus(time);
        until("time to pass", () -> orUntil.getAsBoolean() || Instant.now().isAfter(end));
    }

    private void until(String what, BooleanSupplier condition) {
        Await.until(() -> what, Await.PATIENCE.multipliedBy(2), () -> {
            showOutput.run();
            jobs.recordEnds();
            timeline.show();
            return condition.getAsBoolean();
        });
    }

    private void check(boolean passed, String promise) {
        checks.add(new Check(passed, promise));
    }

    private EnvironmentResult result(String success) {
        List<JobSpan> spans = jobs.settle();
        timeline.showAll();
        var broken = checks.stream().filter(check -> !check.passed()).findFirst();
        return new EnvironmentResult(
                subject.key(),
                broken.isPresent() ? Verdict.FAILED : Verdict.PASSED,
                broken.map(check -> "it is not so that " + check.text()).orElse(success),
                outcomes.stream().map(line -> line.replaceFirst(":.*", "")).toList(),
                List.of(),
                null,
                checks,
                spans,
                timeline.moments(),
                subject.notes(),
                null);
    }
}
