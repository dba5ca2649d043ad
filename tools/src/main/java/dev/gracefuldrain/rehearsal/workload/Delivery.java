package dev.gracefuldrain.rehearsal.workload;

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
}
