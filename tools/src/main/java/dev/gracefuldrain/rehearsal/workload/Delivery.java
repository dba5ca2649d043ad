package dev.gracefuldrain.rehearsal.workload;

import java.time.Duration;

/** What the caller or the queue that brought a job knows about it. */
interface Delivery {
    /** The job's state, given the one that its own journal shows: QUEUED, RUNNING, FINISHED or LOST. */
    JobState judge(JobState journalled);

    default int receives() {
        return 1;
    }

    default void abandon() {
        throw new UnsupportedOperationException("only a job that came as a request has a caller who can leave");
    }

    /** How long it is until its queue shows it to a worker again. */
    default Duration hiddenFor() {
        return Duration.ZERO;
    }
}
