package dev.gracefuldrain.instances;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** A way to give an instance a job or a request. */
interface Load {
    /**
     * A job that runs until it is told to finish.
     *
     * @param queueMore puts more work behind it, where there is a queue
     * @param finishedAt by the job's own record
     */
    record Job(String name, Runnable queueMore, Runnable finish, Supplier<Optional<Instant>> finishedAt) {}

    /** The folder of files that the pollers take their jobs from. */
    Load QUEUE = (machine, name) -> {
        machine.records.offer(name);
        return started(machine, name, machine.records::offerBacklog);
    };

    Load SIDEKIQ = broker((machine, name) -> machine.app.enqueueForSidekiq(name));
    Load CELERY = enqueuedBy("python3 -c 'import sys, tasks; tasks.run.delay(sys.argv[1])' ");
    Load RQ = enqueuedBy("rq enqueue --timeout 1h jobs.run records/");
    Load LARAVEL = enqueuedBy("php artisan dispatch records/");
    Load DELAYED_JOB = enqueuedBy("ruby -r ./delayed -e 'Delayed::Job.enqueue Job.new(ARGV[0])' records/");
    Load BULLMQ = enqueuedBy("node bull-worker.js ");
    Load REQUEST = request(80);

    /** Starts the rehearsal's sqsd, nginx and application, and sends them a message. */
    Load SQSD = (machine, name) -> {
        var job = Workloads.start(machine.scene.machine, List.of(DrainStep.beanstalkWorker()), Supervision.SYSTEMD)
                .get(0)
                .start(Work.untilTold());
        return new Job(
                name,
                () -> {},
                job::finish,
                () -> job.record().endedAt().filter(at -> job.state() == JobState.FINISHED));
    };

    /** Returns once the job has started. */
    Job begin(Machine machine, String name);

    /** A job that is a process of its own, which a scheduler or a person starts. */
    static Load startedBy(BiConsumer<Machine, String> start) {
        return (machine, name) -> {
            start.accept(machine, name);
            return started(machine, name, () -> {});
        };
    }

    /** A request counts as finished only if its caller gets the reply. */
    static Load request(int port) {
        return (machine, name) -> {
            machine.app.awaitPort(port);
            RunningCommand caller = machine.app.begin("exec curl -s http://127.0.0.1:" + port + "/records/" + name);
            Job job = started(machine, name, () -> {});
            return new Job(
                    name,
                    job.queueMore(),
                    job.finish(),
                    () -> job.finishedAt()
                            .get()
                            .filter(at -> caller.await().stdout().equals("done")));
        };
    }

    private static Load enqueuedBy(String line) {
        return broker((machine, name) -> machine.app.run(line + name));
    }

    /** These workers run one job at a time, so the next one begins only if a drain lets it. */
    private static Load broker(BiConsumer<Machine, String> enqueue) {
        return (machine, name) -> {
            enqueue.accept(machine, name);
            return started(machine, name, () -> enqueue.accept(machine, "after-" + name));
        };
    }

    private static Job started(Machine machine, String name, Runnable queueMore) {
        Await.until(
                () -> name + " to start. The units printed:\n" + machine.output(),
                Await.PATIENCE,
                () -> machine.records.started().contains(name));
        return new Job(name, queueMore, () -> machine.records.finish(name), () -> machine.records.finishedAt(name));
    }
}
