package dev.gracefuldrain.operations.aws;

import static dev.gracefuldrain.query.QueryClient.all;
import static dev.gracefuldrain.query.QueryClient.text;

import dev.gracefuldrain.query.QueryClient;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Collectors;

/** The one read of CloudWatch. */
public final class QueueMetrics {
    private final QueryClient client;

    QueueMetrics(Clients clients) {
        client = clients.query("monitoring", "CloudWatch", "2010-08-01", "cloudwatch");
    }

    /**
     * Returns the mean number of a queue's messages in flight, by the hour's start. Six weeks of hours fit one reply. SQS
     * publishes nothing while a queue is idle.
     */
    public Reading<Map<Instant, Double>> inFlight(String queue, Instant since, Instant until) {
        Map<String, String> query = Map.of(
                "Namespace", "AWS/SQS",
                "MetricName", "ApproximateNumberOfMessagesNotVisible",
                "Dimensions.member.1.Name", "QueueName",
                "Dimensions.member.1.Value", queue,
                "StartTime", since.truncatedTo(ChronoUnit.HOURS).toString(),
                "EndTime", until.truncatedTo(ChronoUnit.SECONDS).toString(),
                "Period", "3600",
                "Statistics.member.1", "Average");
        return Reading.of(
                "cloudwatch:GetMetricStatistics",
                () ->
                        all(client.call("GetMetricStatistics", query), "GetMetricStatisticsResult/Datapoints/member")
                                .stream()
                                .collect(Collectors.toMap(
                                        point -> Instant.parse(text(point, "Timestamp")),
                                        point -> Double.valueOf(text(point, "Average")))));
    }
}
