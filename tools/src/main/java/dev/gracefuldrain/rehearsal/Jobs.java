package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobRecord;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The jobs that an instance is given. None ends by itself, so no result depends on the machine's speed. */
final class Jobs {
    /** A job, and the workload that has it. */
    record Given(Workload workload, Job job, boolean inFlight) {}

    private final Timeline timeline;
    private final List<JobSpan> past = new ArrayList<>();
    private final List<Given> given = new ArrayList<>();
    private final Set<Given> ended = new HashSet<>();
    private List<Workload> workloads = List.of();

    Jobs(Timeline timeline) {
        this.timeline = timeline;
    }

    void startOn(List<Workload> fresh) {
        workloads = fresh;
        timeline.begin();
        for (Workload workload : workloads) {
            Job job = workload.start(Work.untilTold());
            given.add(new Given(workload, job, true));
            timeline.add(
                    job.record().startedAt().orElseThrow(), Moment.Kind.JOB_STARTED, workload.name() + " starts a job");
        }
    }

    /** Offers a job to each workload that a drain should have closed. */
    void offerMore(List<Workload> closed) {
        for (Workload workload : closed) {
            given.add(new Given(workload, workload.offer(Work.untilTold()), false));
            timeline.add(Moment.Kind.JOB_OFFERED, workload.name() + " is offered a new job");
        }
    }

    List<Workload> workloads() {
        return workloads;
    }

    List<Workload> closable() {
        return workloads.stream().filter(Workload::refusesNewWork).toList();
    }

    List<Given> inFlight() {
        return given.stream().filter(Given::inFlight).toList();
    }

    List<Given> offered() {
        return given.stream().filter(each -> !each.inFlight()).toList();
    }

    /** When the last job in flight ended, if all have. */
    Optional<Instant> lastEnd() {
        List<Instant> ends = inFlight().stream()
                .flatMap(each -> each.job().record().endedAt().stream())
                .toList();
        return ends.stream()
                .max(Comparator.naturalOrder())
                .filter(last -> ends.size() == inFlight().size());
    }

    /** Adds the jobs that have just ended to the timeline. */
    void recordEnds() {
        for (Given each : inFlight()) {
            if (!ended.contains(each)) {
                JobRecord record = each.job().record();
                if (record.endedAt().isPresent() && record.state() != JobState.RUNNING) {
                    ended.add(each);
                    boolean whole = record.state() == JobState.FINISHED || record.state() == JobState.UNACKNOWLEDGED;
                    timeline.add(
                            record.endedAt().get(),
                            Moment.Kind.JOB_ENDED,
                            "the " + each.workload().name() + " job " + (whole ? "finishes" : "is cut off"));
                }
            }
        }
    }

    /** Returns the spans of all jobs so far, and forgets the present ones, whose instance is about to restart or go. */
    List<JobSpan> settle() {
        recordEnds();
        for (Given each : given) {
            JobRecord record = each.job().record();
            past.add(new JobSpan(
                    each.workload().name(),
                    each.inFlight(),
                    record.state(),
                    timeline.seconds(record.offeredAt()),
                    record.startedAt().map(timeline::seconds).orElse(null),
                    record.endedAt().map(timeline::seconds).orElse(null),
                    record.runs()));
        }
        given.clear();
        return List.copyOf(past);
    }
}
