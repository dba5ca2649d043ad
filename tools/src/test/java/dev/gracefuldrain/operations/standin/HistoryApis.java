package dev.gracefuldrain.operations.standin;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.iam.Access;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An account's past, as Auto Scaling and CloudWatch show it. It takes the place of the groups' own activities. */
public final class HistoryApis {
    private static final Service MONITORING = new Service("monitoring", Protocol.QUERY, "2010-08-01");
    private static final int MOST_POINTS = 1440;

    public record Activity(Instant start, String description, String cause, String status) {}

    /** By group, newest first. A group that Auto Scaling does not have is one that was deleted. */
    public final Map<String, List<Activity>> activities = new ConcurrentHashMap<>();

    /** The messages in flight by queue, and by the hour's start. */
    public final Map<String, Map<Instant, Double>> inFlight = new ConcurrentHashMap<>();

    private final LocalAws aws;

    public HistoryApis(LocalAws aws) {
        this.aws = aws;
        aws.api().add(Service.AUTO_SCALING, "DescribeScalingActivities", this::activities);
        aws.api().addScoped(MONITORING, "GetMetricStatistics", this::statistics);
    }

    private Fields activities(Request request) {
        String group = request.text("AutoScalingGroupName");
        boolean withDeleted = request.optional("IncludeDeletedGroups").equals(Optional.of("true"));
        if (aws.autoScaling().find(group).isEmpty() && !(withDeleted && activities.containsKey(group))) {
            throw request.invalid("AutoScalingGroup name not found");
        }
        return request.page(
                "Activities",
                activities.getOrDefault(group, List.of()),
                request.number("MaxRecords", 1, 100).orElse(100),
                each -> Fields.of("Description", each.description())
                        .and("Cause", each.cause())
                        .and("StartTime", each.start())
                        .and("EndTime", each.start().plusSeconds(60))
                        .and("StatusCode", each.status()));
    }

    /** CloudWatch signs as monitoring, and IAM calls it cloudwatch. */
    private Fields statistics(Request request) {
        request.needsNoPermission();
        if (!request.caller().role().allows(Access.to("cloudwatch:GetMetricStatistics", "*"))) {
            throw new AwsError(403, "AccessDenied", "not authorized to perform: cloudwatch:GetMetricStatistics");
        }
        request.text("Namespace", "AWS/SQS");
        request.text("MetricName", "ApproximateNumberOfMessagesNotVisible");
        Instant start = Instant.parse(request.text("StartTime"));
        Instant end = Instant.parse(request.text("EndTime"));
        if (Duration.between(start, end).toSeconds()
                        / request.number("Period", 3600, 3600).orElseThrow()
                > MOST_POINTS) {
            throw new AwsError("InvalidParameterCombination", "You have requested too many datapoints.");
        }
        String queue = request.items("Dimensions").get(0).path("Value").asText();
        return Fields.of(
                "Datapoints",
                inFlight.getOrDefault(queue, Map.of()).entrySet().stream()
                        .filter(point -> !point.getKey().isBefore(start)
                                && point.getKey().isBefore(end))
                        .map(point -> Fields.of("Timestamp", point.getKey()).and("Average", point.getValue()))
                        .toList());
    }
}
