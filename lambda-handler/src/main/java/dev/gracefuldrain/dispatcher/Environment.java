package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.HoldRules;
import dev.gracefuldrain.contract.ServedEnvironment;
import java.time.Duration;
import java.util.Optional;

/** The part of a {@link ServedEnvironment} that decides how it is drained. */
record Environment(
        String key,
        String hook,
        String document,
        Optional<String> libraryDocument,
        String group,
        Optional<String> beanstalkEnvironment,
        Duration timeout,
        Duration grace,
        Duration heartbeatTimeout,
        String result,
        boolean spot,
        boolean repair,
        boolean scriptLogs) {
    static Environment of(ServedEnvironment served) {
        return new Environment(
                served.key(),
                served.hook(),
                served.document(),
                served.libraryDocument(),
                served.group(),
                served.beanstalkEnvironment(),
                served.timeout(),
                served.grace(),
                served.heartbeatTimeout(),
                served.result(),
                served.spot(),
                served.repair(),
                served.scriptLogs());
    }

    HoldRules holdRules() {
        return new HoldRules(hook, timeout, grace, scriptLogs);
    }
}
