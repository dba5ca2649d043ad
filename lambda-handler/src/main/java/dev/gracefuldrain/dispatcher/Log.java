package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.LoggedOutcome;
import dev.gracefuldrain.contract.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One JSON object a line. CloudWatch takes the metrics out of the lines, so they cost no call. */
record Log(String scope, InstantSource clock, Consumer<String> out) {
    private static final List<String> BY_STACK = List.of(Metrics.STACK_DIMENSION);

    Line line(String event) {
        return new Line(event);
    }

    Line line(String event, EnrolledInstance enrolled) {
        return line(event).about(enrolled);
    }

    /** Only a failure that will not pass by itself counts towards the alarm. */
    Line failure(RuntimeException failure) {
        String message = failure instanceof AwsFailure ? String.valueOf(failure.getMessage()) : describeBug(failure);
        return AwsFailure.temporary(failure) ? line("deferred").with("message", message) : error(message);
    }

    Line error(String message) {
        return line("error").with("message", message).count(Metrics.DISPATCHER_ERRORS);
    }

    void outcome(EnrolledInstance enrolled, Ending ending, Optional<Instant> began, Duration took) {
        Line line = outcomeLine(enrolled, ending, began, took);
        line.with(Metrics.OUTCOME_DIMENSION, ending.outcome())
                .metric(Metrics.DRAINS, 1, "Count", List.of(Metrics.STACK_DIMENSION, Metrics.OUTCOME_DIMENSION));
        if (ending.command().filter(CommandRun::started).isPresent()) {
            line.metric(Metrics.DRAIN_SECONDS, seconds(took), "Seconds", BY_STACK);
        }
        if (ending.outcome().alarms()) {
            line.count(Metrics.UNCLEAN_DRAINS);
        }
        line.write();
    }

    /** The line has no metrics, because the drain has most often been counted already. */
    void fromHistory(EnrolledInstance enrolled, Ending ending, Optional<Instant> began, Duration took) {
        outcomeLine(enrolled, ending, began, took)
                .with(LoggedOutcome.SOURCE, LoggedOutcome.HISTORY)
                .write();
    }

    private Line outcomeLine(EnrolledInstance enrolled, Ending ending, Optional<Instant> began, Duration took) {
        Line line = line("outcome")
                .with("outcome", ending.outcome())
                .about(enrolled)
                .with("seconds", seconds(took));
        began.ifPresent(time -> line.with("began", time));
        ending.command().ifPresent(run -> line.with("commandId", run.command().id()));
        return line.with("reason", ending.reason());
    }

    private static long seconds(Duration took) {
        return Math.max(0, took.toSeconds());
    }

    private static String describeBug(RuntimeException bug) {
        return bug + " at " + Arrays.stream(bug.getStackTrace()).limit(5).toList();
    }

    final class Line {
        private final Instant time = clock.instant();
        private final Map<String, Object> fields = new LinkedHashMap<>();
        private final List<Map<String, Object>> metrics = new ArrayList<>();

        private Line(String event) {
            fields.put("event", event);
        }

        Line with(String name, Object value) {
            fields.put(name, value);
            return this;
        }

        Line about(EnrolledInstance enrolled) {
            return with("environment", enrolled.environment().key())
                    .with("instance", enrolled.instance())
                    .with("group", enrolled.group());
        }

        Line count(String metric) {
            return metric(metric, 1, "Count", BY_STACK);
        }

        void write() {
            with("time", time);
            if (!metrics.isEmpty()) {
                with(Metrics.STACK_DIMENSION, scope)
                        .with("_aws", Map.of("Timestamp", time.toEpochMilli(), "CloudWatchMetrics", metrics));
            }
            out.accept(Json.write(fields));
        }

        private Line metric(String name, long value, String unit, List<String> dimensions) {
            metrics.add(Map.of(
                    "Namespace",
                    Metrics.NAMESPACE,
                    "Dimensions",
                    List.of(dimensions),
                    "Metrics",
                    List.of(Map.of("Name", name, "Unit", unit))));
            return with(name, value);
        }
    }
}
