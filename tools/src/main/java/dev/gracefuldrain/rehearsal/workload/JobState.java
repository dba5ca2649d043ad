package dev.gracefuldrain.rehearsal.workload;

/** What has become of a job. */
public enum JobState {
    /** Offered and not started. Another worker could take it. */
    QUEUED,
    /** Turned away unstarted, and its caller knows. */
    REFUSED,
    RUNNING,
    /** Ran to its end, and its caller has the answer or its message is deleted. */
    FINISHED,
    /** Ran to its end, but its message has not been deleted. If that stays so, it runs a second time. */
    UNACKNOWLEDGED,
    /** Interrupted, and put back on its queue. */
    REQUEUED,
    /** Never started, and its message has used up its retries. */
    DEAD_LETTERED,
    /** Cut off part-way, or its answer never reached a caller that was waiting. */
    LOST
}
