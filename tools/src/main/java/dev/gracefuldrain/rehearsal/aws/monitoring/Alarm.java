package dev.gracefuldrain.rehearsal.aws.monitoring;

import java.util.Collection;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * A metric alarm, without its periods.
 *
 * @param statistic empty for an alarm on metric math, which is never raised here
 * @param comparison like {@code GreaterThanThreshold}
 */
public record Alarm(
        String name,
        List<Metric> metrics,
        String statistic,
        String comparison,
        double threshold,
        List<String> actions) {
    public Alarm {
        metrics = List.copyOf(metrics);
        actions = List.copyOf(actions);
    }

    /** Whether these values, all in one period, would raise it. Missing data never does. */
    public boolean isRaisedBy(Collection<Datum> data) {
        DoubleSummaryStatistics seen = data.stream()
                .filter(datum -> metrics.contains(datum.metric()))
                .mapToDouble(Datum::value)
                .summaryStatistics();
        double value =
                switch (statistic) {
                    case "Sum" -> seen.getSum();
                    case "Maximum" -> seen.getMax();
                    case "Minimum" -> seen.getMin();
                    case "Average" -> seen.getAverage();
                    case "SampleCount" -> (double) seen.getCount();
                    default -> Double.NaN;
                };
        return seen.getCount() > 0
                && switch (comparison) {
                    case "GreaterThanThreshold" -> value > threshold;
                    case "GreaterThanOrEqualToThreshold" -> value >= threshold;
                    case "LessThanThreshold" -> value < threshold;
                    case "LessThanOrEqualToThreshold" -> value <= threshold;
                    default -> false;
                };
    }
}
