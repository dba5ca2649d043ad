package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkState;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.spec.Signal;
import java.util.List;

/** The program that one step drains, and the way to give it work. */
public final class Workload {
    private final String name;
    private final WorkloadHome home;
    private final Service service;
    private final Intake intake;
    private final boolean refusesNewWork;

    Workload(String name, WorkloadHome home, Service service, Intake intake, boolean refusesNewWork) {
        this.name = name;
        this.home = home;
        this.service = service;
        this.intake = intake;
        this.refusesNewWork = refusesNewWork;
    }

    /** Returns a workload with the same jobs, for another program that they pass through. */
    Workload seenFrom(String otherName, Service other) {
        return new Workload(otherName, home, other, intake, refusesNewWork);
    }

    /** A word or two for a timeline, such as "nginx" or "port 8080". */
    public String name() {
        return name;
    }

    /** Gives it a job, and returns once that has started. */
    public Job start(Work work) {
        Job job = offer(work);
        Await.until(
                () -> name + " to start a job. It printed:\n" + service.output(),
                Await.PATIENCE,
                () -> job.state() != JobState.QUEUED);
        checkState(job.record().runs() > 0, "%s did not start a job: %s", name, job.record());
        return job;
    }

    /** Offers it a job, which it may start, refuse or leave queued. */
    public Job offer(Work work) {
        return new Job(home.instance(), home.newJournal(), intake, work);
    }

    /**
     * Whether a drain stops it taking work from the start. A {@code port} step stops nothing, and a worker that is listed
     * after a web server is signalled only once that is idle.
     */
    public boolean refusesNewWork() {
        return refusesNewWork;
    }

    /** Whether its work comes from callers who wait for an answer. */
    public boolean answersRequests() {
        return intake instanceof Requests;
    }

    public boolean isBehindSqsd() {
        return intake instanceof Sqsd;
    }

    /** Whether it has by now been told to take no more work. */
    public boolean isQuiet() {
        return intake.isClosed();
    }

    /** Its latest main process, inside the instance. */
    public long pid() {
        return service.pid();
    }

    /** Kills its main process and the jobs that run in its children, with no warning. */
    public void kill() {
        home.instance().signalIfAlive(-pid(), "KILL");
    }

    /** How many times it has been started: 1 unless a supervisor brought it back. */
    public int starts() {
        return service.starts();
    }

    /** The signals that it has logged, in order. */
    public List<Signal> signals() {
        return service.signals();
    }

    /** What it has printed. */
    public String output() {
        return service.output();
    }
}
