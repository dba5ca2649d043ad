package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One piece of work. Its record can be read until the instance is closed, even after a kill. */
public final class Job {
    private final LocalInstance instance;
    private final JobLog journal;
    private final Instant offeredAt = Instant.now();
    private final Delivery delivery;
    private @Nullable Instant foundLostAt;

    Job(LocalInstance instance, JobLog journal, Intake intake, Work work) {
        this.instance = instance;
        this.journal = journal;
        this.delivery = intake.offer(journal.id(), work);
    }

    /** Tells the job to finish now. */
    public void finish() {
        TextFiles.write(journal.finishFlag(), "");
    }

    /** Makes the caller of a request hang up. The application works on. */
    public void abandon() {
        delivery.abandon();
    }

    /** How many of its retries a Beanstalk worker's message has used. 1 for other jobs. */
    public int receives() {
        return delivery.receives();
    }

    /** How long it is until its queue shows it to a worker again. */
    public Duration hiddenFor() {
        return delivery.hiddenFor();
    }

    public JobState state() {
        return record().state();
    }

    /** Waits until it is in this state. */
    public JobRecord await(JobState wanted) {
        Await.until(() -> "a job to be " + wanted + ": " + record(), Await.PATIENCE, () -> state() == wanted);
        return record();
    }

    public synchronized JobRecord record() {
        // The process is checked before the log, so that a job that has just ended has written its last line.
        List<JobLog.Entry> before = journal.entries();
        boolean gone = !before.isEmpty() && !survives(last(before));
        List<JobLog.Entry> entries = journal.entries();
        Optional<Instant> finishedAt = times(entries, JobLog.FINISHED).findFirst();

        JobState journalled;
        if (entries.isEmpty()) {
            journalled = JobState.QUEUED;
        } else if (finishedAt.isPresent()) {
            journalled = JobState.FINISHED;
        } else if (last(entries).event().equals(JobLog.INTERRUPTED) || (gone && entries.equals(before))) {
            journalled = JobState.LOST;
        } else {
            journalled = JobState.RUNNING;
        }
        return new JobRecord(
                journal.id(),
                delivery.judge(journalled),
                offeredAt,
                times(entries, JobLog.STARTED).findFirst(),
                journalled == JobState.LOST ? Optional.of(cutOffAt(entries)) : finishedAt,
                (int) times(entries, JobLog.STARTED).count());
    }

    /** After a restart, the same pid is another process. */
    private boolean survives(JobLog.Entry entry) {
        return instance.isRunning(entry.pid()) && instance.bootedAt().isBefore(entry.at());
    }

    private Instant cutOffAt(List<JobLog.Entry> entries) {
        if (foundLostAt == null) {
            foundLostAt = instance.killedAt().orElseGet(Instant::now);
        }
        return times(entries, JobLog.INTERRUPTED).findFirst().orElse(foundLostAt);
    }

    private static JobLog.Entry last(List<JobLog.Entry> entries) {
        return entries.get(entries.size() - 1);
    }

    private static Stream<Instant> times(List<JobLog.Entry> entries, String event) {
        return entries.stream().filter(entry -> entry.event().equals(event)).map(JobLog.Entry::at);
    }
}
