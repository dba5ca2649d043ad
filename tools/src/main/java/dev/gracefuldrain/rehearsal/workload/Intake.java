package dev.gracefuldrain.rehearsal.workload;

/** The way by which jobs reach a workload. */
interface Intake {
    Delivery offer(String id, Work work);

    /** Whether the workload has been made to take no more. */
    boolean isClosed();
}
