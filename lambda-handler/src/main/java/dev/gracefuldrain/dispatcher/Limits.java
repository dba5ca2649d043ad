package dev.gracefuldrain.dispatcher;

import java.time.Duration;

/** The dispatcher's own time limits. Each is measured from a time that AWS reports. */
final class Limits {
    /** SSM drops a command that has not started by then, though it may go on showing it as Pending for hours. */
    static final Duration START = Duration.ofMinutes(2);

    /** Outlasts an agent's restart, and leaves most of the hook's margin for the release. */
    static final Duration DELIVERY = Duration.ofMinutes(5);

    /** The agent pings every five minutes. One that has been silent for longer had gone by then. */
    static final Duration PING = Duration.ofMinutes(6);

    /** Lets a script that has run to its very end report before it is given up. */
    static final Duration REPORT = Duration.ofMinutes(1);

    /** Keeps a script that fails at once from using up its tries within seconds. */
    static final Duration BETWEEN_TRIES = Duration.ofSeconds(30);

    /** Lambda's recursion detection does not see a loop through SSM and EventBridge. */
    static final int MOST_COMMANDS = 10;

    /** How long after a spot warning EC2 takes the instance. */
    static final Duration SPOT_NOTICE = Duration.ofMinutes(2);

    /** What the hook allows beyond an environment's timeout and grace. */
    static final Duration HOLD_MARGIN = Duration.ofMinutes(15);

    /** AWS's limit on a lifecycle action. */
    static final Duration LONGEST_HOLD = Duration.ofDays(2);

    /** AWS's limit on a load balancer's deregistration delay. */
    static final Duration LONGEST_DEREGISTRATION = Duration.ofHours(1);

    private Limits() {}
}
