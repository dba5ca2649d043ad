package dev.gracefuldrain.instances;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.instances.Load.Job;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * One drain of a typical instance, and the shutdown after it, judged by the outcome and by the jobs' own records.
 *
 * @param outcome the name on the script's last line, or "held" if it was still waiting when the trial gave up
 * @param begun every job that began, the first ones too
 * @param lost the jobs that had not finished at the release, or began after it
 * @param faults each promise that the drain broke, in words
 */
public record InstanceTrial(String outcome, List<String> begun, Set<String> lost, List<String> faults, String log) {
    static final DrainSpec AUTO = Scene.spec(DrainStep.auto());

    /** A shorter wait makes a run against a faulty script cheaper. */
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("drain.patience", 60));

    /** This is well short of the 90 s that systemd gives a unit that does not stop. */
    private static final Duration SHUTDOWN = Duration.ofSeconds(30);

    static final String HELD = "held";
    private static final Map<String, Integer> WITHOUT_ALARM = Map.of("drained", 0, "unverified", 19);
    private static final Pattern OUTCOME = Pattern.compile("(?m)^outcome: ([a-z-]+)");

    public static InstanceTrial busy(TypicalInstance instance) {
        return busy(instance, AUTO, machine -> {});
    }

    /** The last argument acts on the instance just before each job is told to finish. */
    static InstanceTrial busy(TypicalInstance instance, DrainSpec spec, Consumer<Machine> meanwhile) {
        try (Machine machine = new Machine(instance.platform)) {
            List<Job> jobs = begin(instance, machine);
            jobs.forEach(job -> job.queueMore().run());
            RunningCommand script = machine.drain(spec);
            within(PATIENCE, () -> !script.isAlive() || script.stdout().contains("waiting for"));

            // The jobs end one by one, so that a drain that waits only for the first is caught.
            for (Job job : jobs) {
                boolean ended = endsWithin(instance.jobLength, script);
                meanwhile.accept(machine);
                if (!ended) {
                    job.finish().run();
                }
            }
            return judge(instance, instance.whenBusy, machine, script, jobs);
        }
    }

    /** The instance has done one job, which shows that it works, and has no other. */
    public static InstanceTrial idle(TypicalInstance instance) {
        try (Machine machine = new Machine(instance.platform)) {
            for (Job job : begin(instance, machine)) {
                job.finish().run();
                Await.until(
                        job.name() + " to finish", () -> job.finishedAt().get().isPresent());
            }
            Scene.letTimePass();
            return judge(instance, instance.whenIdle, machine, machine.drain(AUTO), List.of());
        }
    }

    static List<Job> begin(TypicalInstance instance, Machine machine) {
        instance.start.accept(machine);
        List<Job> jobs = new ArrayList<>();
        for (Load load : instance.loads) {
            jobs.add(load.begin(machine, "job-" + (jobs.size() + 1)));
        }
        return jobs;
    }

    private static InstanceTrial judge(
            TypicalInstance instance, Set<String> allowed, Machine machine, RunningCommand script, List<Job> jobs) {
        boolean ended = endsWithin(PATIENCE, script);
        String log = script.stdout() + script.stderr();
        List<String> faults = new ArrayList<>();
        machine.harmToTheSystem().forEach(harm -> faults.add("a service of the system's was signalled: " + harm));
        if (!ended) {
            if (!allowed.contains(HELD)) {
                faults.add("the instance was held with no work left");
            }
            return new InstanceTrial(HELD, machine.records.started(), Set.of(), faults, log);
        }
        String outcome = OUTCOME.matcher(log)
                .results()
                .map(found -> found.group(1))
                .findFirst()
                .orElse("none");
        int exitCode = script.await().exitCode();
        if (!allowed.contains(outcome)) {
            faults.add("the outcome is " + outcome + ", and not one of " + new TreeSet<>(allowed));
        }
        if (WITHOUT_ALARM.getOrDefault(outcome, exitCode) != exitCode
                || !script.stderr().isEmpty()) {
            faults.add("the script exited " + exitCode + ", and its stderr has: " + script.stderr());
        }
        Instant release = machine.scene.calls(Scene.COMPLETE).stream()
                .filter(Call::succeeded)
                .map(Call::at)
                .findFirst()
                .orElseGet(Instant::now);

        machine.records.offer("short-after-release");
        Uninterruptibles.sleepUninterruptibly(instance.afterlife);
        faults.addAll(faultsOfTheShutdown(machine));
        Set<String> lost = new TreeSet<>(machine.records.unfinishedAt(release));
        for (Job job : jobs) {
            if (job.finishedAt().get().filter(end -> !end.isAfter(release)).isEmpty()) {
                lost.add(job.name());
            }
        }
        if (!lost.isEmpty() && outcome.equals("drained") && instance.whyUnseen().isEmpty()) {
            faults.add("it said drained, and lost " + lost);
        } else if (jobs.stream().anyMatch(job -> lost.contains(job.name())) && plainStopFinishes(instance)) {
            faults.add("it lost " + lost + ", and a plain stop loses nothing");
        }
        return new InstanceTrial(outcome, machine.records.started(), lost, faults, log);
    }

    private static List<String> faultsOfTheShutdown(Machine machine) {
        RunningCommand shutdown = machine.shutDown();
        if (!endsWithin(SHUTDOWN, shutdown)) {
            return List.of("the shutdown hung on: " + machine.app.run("systemctl list-jobs --no-legend"));
        }
        return shutdown.stdout()
                .lines()
                .map(unit -> "the shutdown hung until it killed " + unit)
                .toList();
    }

    /** Whether jobs of the same length finish when the same instance is shut down with no drain. */
    private static boolean plainStopFinishes(TypicalInstance instance) {
        try (Machine machine = new Machine(instance.platform)) {
            List<Job> jobs = begin(instance, machine);
            RunningCommand shutdown = machine.shutDown();
            if (endsWithin(instance.jobLength, shutdown)) {
                return false;
            }
            jobs.forEach(job -> job.finish().run());
            endsWithin(SHUTDOWN, shutdown);
            return jobs.stream().allMatch(job -> job.finishedAt().get().isPresent());
        }
    }

    private static boolean endsWithin(Duration limit, RunningCommand command) {
        return within(limit, () -> !command.isAlive());
    }

    private static boolean within(Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean() && System.nanoTime() - start < limit.toNanos()) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
        return condition.getAsBoolean();
    }
}
