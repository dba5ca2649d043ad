package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.util.Optional;

/** Environments with a timeout of 10 minutes and a grace of 35 s. */
final class Environments {
    private Environments() {}

    static Environment plain(String key) {
        return of(key, Optional.empty(), Duration.ofMinutes(10), Duration.ofSeconds(35));
    }

    static Environment beanstalk(String key) {
        return of(key, Optional.of(key + "-prod"), Duration.ofMinutes(10), Duration.ofSeconds(35));
    }

    static Environment timed(Duration timeout, Duration grace) {
        return of("jobs", Optional.empty(), timeout, grace);
    }

    /** With the time limits that a stack has by default. */
    static Environment byDefault() {
        return of("jobs", Optional.empty(), Duration.ofMinutes(10), Duration.ofSeconds(35), Duration.ofMinutes(10));
    }

    static Environment with(Environment base, String document, boolean spot, boolean scriptLogs) {
        return new Environment(
                base.key(),
                base.hook(),
                document,
                base.libraryDocument(),
                base.group(),
                base.beanstalkEnvironment(),
                base.timeout(),
                base.grace(),
                base.heartbeatTimeout(),
                base.result(),
                spot,
                base.repair(),
                scriptLogs);
    }

    private static Environment of(String key, Optional<String> beanstalk, Duration timeout, Duration grace) {
        return of(key, beanstalk, timeout, grace, Duration.ofMinutes(5));
    }

    private static Environment of(
            String key, Optional<String> beanstalk, Duration timeout, Duration grace, Duration heartbeatTimeout) {
        return new Environment(
                key,
                key + "-hook",
                key + "-document",
                Optional.empty(),
                key + "-group",
                beanstalk,
                timeout,
                grace,
                heartbeatTimeout,
                "CONTINUE",
                true,
                beanstalk.isPresent(),
                true);
    }
}
