package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.NEVER;

/** What happens to an instance in one termination. Times are milliseconds from the start of the hold. */
final class Plan {
    /** When its work ends. */
    long work;

    /** The script's exit code if the work ends in time. */
    int exitCode;

    boolean mayCallAutoScaling = true;

    /** Until then the SSM agent is offline. */
    long agentBack = -NEVER;

    /** With the agent offline, SSM accepts commands and leaves them Pending, where it would otherwise refuse them. */
    boolean acceptsWhileOffline;

    /** SSM shows a command that it cannot deliver as in progress, where it would otherwise leave it Pending. */
    boolean inProgressWhileOffline;

    /** How long before the hold SSM last heard from an agent that is offline. */
    long silentFor = 60 * Timeline.MINUTE;

    /** How many scripts find no witness, and how many after those are killed. */
    int witnessless;

    int killed;

    /** The script never ends and never reports. */
    boolean hangs;

    /** Having released itself, the instance goes before its command reports. */
    boolean reportLost;

    /** When it is terminated through EC2. Negative: before the hook fires. */
    long dies = NEVER;

    long operatorReleases = NEVER;

    /** When the spot warning comes. EC2 takes the instance two minutes later. */
    long spotWarning = NEVER;

    /** Packets to CloudWatch Logs are dropped, so the agent stalls before each script whose output should go there. */
    boolean logsUnreachable;

    boolean toWarmPool;

    /** An instance refresh replaces the root volume, and the instance then goes back into service. */
    boolean replacesRootVolume;

    /** No scaling activity names the instance, which may be so when its root volume is replaced. */
    boolean noActivity;

    /** The instance's next termination, after it has gone back into service. */
    Plan next;

    static Plan busyFor(long work) {
        Plan plan = new Plan();
        plan.work = work;
        return plan;
    }
}
