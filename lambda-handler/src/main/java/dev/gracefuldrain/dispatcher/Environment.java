package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.HoldRules;
import java.time.Duration;
import java.util.Optional;

/**
 * One environment's settings.
 *
 * @param group the group that Pulumi deployed to; Beanstalk may since have replaced it
 * @param grace how long the script may run past its deadline
 * @param result how an action is completed: CONTINUE or ABANDON
 * @param repair whether the hook is attached to the Beanstalk environment's other groups
 * @param scriptLogs whether the script's output goes to CloudWatch Logs
 */
record Environment(
        String key,
        String hook,
        String document,
        String group,
        Optional<String> beanstalkEnvironment,
        Duration timeout,
        Duration grace,
        Duration heartbeatTimeout,
        String result,
        boolean spot,
        boolean repair,
        boolean scriptLogs) {
    HoldRules holdRules() {
        return new HoldRules(hook, timeout, grace, scriptLogs);
    }
}
