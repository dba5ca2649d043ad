package dev.gracefuldrain.rehearsal.aws.account;

import java.time.Instant;

/**
 * Something that happened in the account, other than an API call.
 *
 * @param subject an instance's id, or the name of a rule, function or queue
 */
public record Notice(Instant at, Kind kind, String subject, String text) {
    public enum Kind {
        HELD,
        RELEASED,
        POWERED_OFF,
        COMMAND_STARTED,
        /** A line that a command printed. */
        COMMAND_OUTPUT,
        COMMAND_ENDED,
        /** A function failed, and Lambda will try it again. */
        RETRYING,
        /** A failure that real AWS would tell no caller about, such as an event that cannot be delivered. */
        PROBLEM
    }
}
