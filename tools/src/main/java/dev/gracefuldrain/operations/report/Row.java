package dev.gracefuldrain.operations.report;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One Beanstalk environment or plain group in a {@link Report}. What is absent is unknown, and is never zero.
 *
 * @param stack the one that it is enrolled in
 * @param deploysInPlace AWS shows these for Beanstalk only
 * @param messagesInFlight the mean over the period, on a worker tier
 * @param runs what a probe found
 * @param unknown the reads that failed
 */
public record Row(
        String name,
        Kind kind,
        String account,
        String region,
        Protection protection,
        Optional<String> stack,
        int instances,
        Optional<Map<Cause, Long>> terminations,
        Optional<Long> deploysInPlace,
        Optional<Double> messagesInFlight,
        Optional<Exposure> exposure,
        Optional<Drains> drains,
        Optional<List<String>> runs,
        String nextAction,
        List<String> unknown) {

    /** What it is. A Beanstalk environment's tier may be unknown. */
    public enum Kind {
        WORKER,
        WEB,
        BEANSTALK,
        GROUP;

        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }

    /** What we do for it today. */
    public enum Protection {
        NONE,
        OBSERVED,
        ENFORCED,
        /** It is Windows, or another service's. */
        UNSUITED,
        UNKNOWN;

        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }
}
