package dev.gracefuldrain.contract;

import java.time.Duration;

/** The limits that do not depend on an environment's settings. */
public final class Limits {
    /** Sidekiq gives its jobs 25 s after TERM, and only then puts them back on the queue. */
    public static final Duration LAST_CALL = Duration.ofSeconds(35);

    /** SSM drops a command that has not started by then, though it may go on showing it as Pending for hours. */
    public static final Duration START = Duration.ofMinutes(2);

    /** Trying to deliver a command for this long outlasts an agent's restart. */
    public static final Duration DELIVERY = Duration.ofMinutes(5);

    /**
     * An agent whose packets to CloudWatch Logs are dropped tries for 364 s before it starts a script whose output
     * should go there. SSM shows the command as in progress all the while.
     */
    public static final Duration LOG_STALL = Duration.ofSeconds(370);

    /** A script that has used all of its time gets this much more to report. */
    public static final Duration REPORT = Duration.ofMinutes(1);

    /** The dispatcher heartbeats once a minute, and a sweep can be lost, so its heartbeats keep no shorter hold alive. */
    public static final Duration SHORTEST_BACKSTOPPED_HEARTBEAT = Duration.ofMinutes(3);

    /** EC2 takes a spot instance this long after the warning. */
    public static final Duration SPOT_NOTICE = Duration.ofMinutes(2);

    /** A spot drain ends this much earlier still, because EC2's two minutes are approximate. */
    public static final Duration SPOT_SLACK = Duration.ofSeconds(5);

    /** The hook also has to cover the tries to deliver a command, and the sweep that releases the instance. */
    public static final Duration HOLD_MARGIN = Duration.ofMinutes(15);

    /** AWS ends a lifecycle action after this long. */
    public static final Duration LONGEST_HOLD = Duration.ofDays(2);

    /** AWS allows a load balancer no longer deregistration delay than this. */
    public static final Duration LONGEST_DEREGISTRATION = Duration.ofHours(1);

    private Limits() {}
}
