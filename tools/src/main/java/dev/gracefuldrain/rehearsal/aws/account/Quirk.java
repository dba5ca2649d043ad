package dev.gracefuldrain.rehearsal.aws.account;

/** Behaviour that AWS does not document, or that differs between its sources. Each is off until a test turns it on. */
public enum Quirk {
    /** Lifecycle events name no Origin and Destination unless a warm pool is involved. */
    EVENTS_OMIT_ORIGIN,
    /** A held activity has the status that the API model lists, not the one seen in users' output. */
    MODELLED_ACTIVITY_STATUS,
    /** A group's hooks hold an instance one after another, not all at once. */
    HOOKS_RUN_IN_TURN,
    /** A DescribeAutoScalingGroups filter takes more than five values. */
    UNLIMITED_FILTER_VALUES,
    /** Instance metadata has no target lifecycle state. */
    NO_TARGET_LIFECYCLE_STATE,
    /** A released instance loses power at once, so that its command never reports. */
    INSTANCE_DIES_BEFORE_REPORT,
    /** EC2 no longer knows a terminated instance's id. */
    EC2_FORGETS_TERMINATED,
    /** Run Command's reads show what was true two seconds ago. */
    STALE_COMMAND_READS,
    /** Before each page of an SSM, EventBridge or CloudWatch Logs listing comes an empty one that has a next token. */
    EMPTY_PAGES,
    /** A command whose agent has lost its connection reads as InProgress, not Pending. */
    UNDELIVERED_SHOWS_IN_PROGRESS,
    /** A command's status event carries its parameters as one string. */
    EVENT_PARAMETERS_AS_TEXT,
    /** The agent has its credentials from Default Host Management, and points commands at its own file. */
    DEFAULT_HOST_MANAGEMENT,
    /** A spot warning's resource names the zone and no account. */
    SPOT_RESOURCE_NAMES_ZONE
}
