package dev.gracefuldrain.rehearsal.workload;

import java.time.Duration;
import java.util.Set;

/**
 * The settings of the stand-in for Beanstalk's sqsd and its queue, under Beanstalk's names.
 *
 * @param returnTime how long SQS takes to answer the call that gives a message back
 * @param quirks which of the things that nobody has confirmed about sqsd are taken to be true
 */
public record SqsdModel(
        int httpConnections,
        Duration visibilityTimeout,
        Duration inactivityTimeout,
        Duration errorVisibilityTimeout,
        Duration returnTime,
        Set<Quirk> quirks) {

    /** Without any, the model is the likeliest reading of sqsd. */
    public enum Quirk {
        /** On INT it waits for its open requests, and deletes their messages. Else it waits only for its polls. */
        STOP_WAITS_FOR_JOBS,
        /** It deletes a message as soon as it has the 200. Else deletes wait for a 2 s timer. */
        DELETES_AT_ONCE,
        /** After a pause it notices that the inactivity timeout has passed before it reads a waiting answer. */
        TIMEOUT_BEATS_ANSWER,
        /** SQS answers with an error when sqsd gives a message back. */
        RETURNS_FAIL
    }

    public SqsdModel {
        quirks = Set.copyOf(quirks);
    }

    /** Beanstalk's defaults. */
    public static SqsdModel defaults() {
        return new SqsdModel(
                50,
                Duration.ofSeconds(300),
                Duration.ofSeconds(299),
                Duration.ofSeconds(2),
                Duration.ofMillis(20),
                Set.of());
    }

    public SqsdModel withTimeouts(Duration visibility, Duration inactivity, Duration errorVisibility) {
        return new SqsdModel(httpConnections, visibility, inactivity, errorVisibility, returnTime, quirks);
    }

    public SqsdModel withReturnTime(Duration time) {
        return new SqsdModel(
                httpConnections, visibilityTimeout, inactivityTimeout, errorVisibilityTimeout, time, quirks);
    }

    public SqsdModel withQuirks(Set<Quirk> others) {
        return new SqsdModel(
                httpConnections, visibilityTimeout, inactivityTimeout, errorVisibilityTimeout, returnTime, others);
    }
}
