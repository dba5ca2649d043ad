package dev.gracefuldrain.rehearsal.aws.autoscaling;

/**
 * A way out of service, in the words that AWS shows for it.
 *
 * @param phase the lifecycle state, before {@code :Wait} or {@code :Proceed}
 * @param target the target lifecycle state in instance metadata
 * @param description the activity's, before the instance's id
 */
record Departure(String phase, String target, String origin, String destination, String description) {
    static final Departure TERMINATION =
            new Departure("Terminating", "Terminated", "AutoScalingGroup", "EC2", "Terminating EC2 instance:");
    static final Departure FROM_POOL = new Departure(
            "Warmed:Terminating", "Warmed:Terminated", "WarmPool", "EC2", "Terminating EC2 instance from warm pool:");

    /** AWS does not say what metadata shows during a root volume's replacement, so here it gives no sign of one. */
    static final Departure NEW_ROOT_VOLUME = new Departure(
            "ReplacingRootVolume", "InService", "AutoScalingGroup", "AutoScalingGroup", "Replacing the root volume of");

    static Departure into(WarmPool pool) {
        return new Departure(
                "Warmed:Pending",
                "Warmed:" + pool.state(),
                "AutoScalingGroup",
                "WarmPool",
                "Moving EC2 instance to warm pool:");
    }
}
