package dev.gracefuldrain.rehearsal.aws.ssm;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one SendCommand asked for.
 *
 * @param given the parameters as sent
 * @param values those and the defaults
 * @param deliveryTimeout how long the command may take to start
 * @param logGroup where its output also goes
 */
record Order(
        String id,
        Document document,
        Map<String, List<String>> given,
        Map<String, List<String>> values,
        String comment,
        Duration deliveryTimeout,
        Optional<String> logGroup) {
    Duration stepTimeout() {
        return document.stepTimeout(values);
    }
}
