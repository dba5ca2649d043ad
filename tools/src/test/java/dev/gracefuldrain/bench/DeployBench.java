package dev.gracefuldrain.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.hooks.DeployHooks;
import dev.gracefuldrain.hooks.Deployer;
import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a deploy's hooks cost an idle instance, and what they save on a Beanstalk worker. */
public final class DeployBench {
    private static final int RUNS = 7;
    private static final int BYSTANDERS = 100;
    private static final DeployHooks HOOKS =
            new DeployHooks(Deployer.BEANSTALK, DrainSpec.of(DrainStep.auto()), Deployer.BEANSTALK.usualLimit());
    private static final DrainStep LIKE_CELERY = DrainStep.processMatching("^celery -A bench worker$");

    private DeployBench() {}

    public static void main(String[] arguments) {
        System.out.printf(
                "Seconds in both hooks: medians of %d deploys, with auto and %d other processes%n", RUNS, BYSTANDERS);
        boolean met = idle("a first deploy", List.of(), true);
        met &= idle("nginx and its application", List.of(DrainStep.nginx()), true);
        met &= idle("the same, and an idle worker", List.of(DrainStep.nginx(), LIKE_CELERY), true);
        met &= idle("an idle Sidekiq, with its title's refresh", List.of(DrainStep.sidekiq()), false);
        System.out.println(
                "\nA Beanstalk worker on the model of sqsd, with 2 jobs running and 3 that come in the deploy");
        workerTier(false);
        workerTier(true);
        System.exit(met ? 0 : 1);
    }

    private static boolean idle(String name, List<DrainStep> programs, boolean hasTarget) {
        double seconds = Quantiles.median()
                .compute(IntStream.range(0, RUNS)
                        .mapToDouble(run -> secondsInHooks(programs))
                        .toArray());
        boolean met = !hasTarget || seconds < 1;
        System.out.printf(
                Locale.ROOT,
                "%s %s: %.2f s%s%n",
                met ? "ok    " : "MISSED",
                name,
                seconds,
                hasTarget ? " (target 1)" : "");
        return met;
    }

    private static double secondsInHooks(List<DrainStep> programs) {
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults().withSystemd(true))) {
            machine.run(Command.shell("for _ in $(seq " + BYSTANDERS + "); do sleep 1h >/dev/null 2>&1 & done"))
                    .orThrow();
            Workloads.start(machine, programs, Supervision.ALL_IN_UNITS);
            InPlaceDeploy deploy = new InPlaceDeploy(machine);
            deploy.adoptUnits();
            deploy.stage(HOOKS.files());
            double before = secondsOf(deploy, "predeploy", "outcome: drained");
            deploy.stopApplication();
            deploy.startApplication();
            // Beanstalk waits for the new code to start before it runs the second hook.
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
            return before + secondsOf(deploy, "postdeploy", programs.size() > 1 ? "outcome: resumed" : "");
        }
    }

    /** Times a hook from inside the instance, so that the way into its namespaces does not count. */
    private static double secondsOf(InPlaceDeploy deploy, String stage, String wanted) {
        String folder =
                deploy.stagingFolder().resolve(".platform/hooks/" + stage).toString();
        String output = deploy.machine()
                .run(Command.shell(
                                "start=$EPOCHREALTIME; bash \"$1\"/*; echo $((${EPOCHREALTIME/./} - ${start/./}))",
                                folder)
                        .with("AWS_EC2_METADATA_DISABLED", "true"))
                .orThrow();
        checkState(output.contains(wanted), "the hook printed:\n%s", output);
        return Long.parseLong(Iterables.getLast(output.lines().toList())) / 1e6;
    }

    private static void workerTier(boolean withHooks) {
        try (LocalInstance machine = Instances.start(InstanceOptions.defaults().withSystemd(true))) {
            Workload worker = Workloads.start(machine, List.of(DrainStep.beanstalkWorker()), Supervision.ALL_IN_UNITS)
                    .get(0);
            List<Job> running = Stream.generate(() -> worker.start(Work.lasting(Duration.ofSeconds(15))))
                    .limit(2)
                    .toList();
            InPlaceDeploy deploy = new InPlaceDeploy(machine);
            deploy.adoptUnits();
            deploy.stage(HOOKS.files());
            deploy.stopSqsd();
            List<Job> later = Stream.generate(() -> worker.offer(Work.untilTold()))
                    .limit(3)
                    .toList();
            if (withHooks) {
                deploy.startHooks("predeploy").await().orThrow();
            }
            deploy.stopApplication();
            Await.until("the jobs to end", () -> count(running, JobState.RUNNING) == 0);
            System.out.printf(
                    "%s the hooks: %d cut short, %d finished, %d will run again, %d dead-lettered%n",
                    withHooks ? "With" : "Without",
                    count(running, JobState.LOST),
                    count(running, JobState.FINISHED) + count(running, JobState.UNACKNOWLEDGED),
                    running.size() - count(running, JobState.FINISHED),
                    count(later, JobState.DEAD_LETTERED));
        }
    }

    private static long count(List<Job> jobs, JobState state) {
        return jobs.stream().filter(job -> job.state() == state).count();
    }
}
