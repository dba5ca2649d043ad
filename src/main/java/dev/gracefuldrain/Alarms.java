package dev.gracefuldrain;

import com.pulumi.aws.cloudwatch.Dashboard;
import com.pulumi.aws.cloudwatch.DashboardArgs;
import com.pulumi.aws.cloudwatch.MetricAlarm;
import com.pulumi.aws.cloudwatch.MetricAlarmArgs;
import com.pulumi.aws.cloudwatch.inputs.MetricAlarmMetricQueryArgs;
import com.pulumi.aws.cloudwatch.inputs.MetricAlarmMetricQueryMetricArgs;
import com.pulumi.core.Output;
import dev.gracefuldrain.codegen.DashboardBody;
import dev.gracefuldrain.contract.Metrics;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Creates the stack's alarms. Their number does not grow with the fleet. */
final class Alarms {
    /** Long enough that one silent dispatcher among hundreds stands out from the jitter of their schedules. */
    private static final int SILENCE_MINUTES = 15;

    private final ResourceContext context;
    private final MonitoringResources monitoring;

    private Alarms(ResourceContext context, MonitoringResources monitoring) {
        this.context = context;
        this.monitoring = monitoring;
    }

    static List<MetricAlarm> create(
            ResourceContext context, MonitoringResources monitoring, List<DispatcherResources> dispatchers) {
        Alarms alarms = new Alarms(context, monitoring);
        return List.of(
                alarms.create(
                        "unclean-drain",
                        "A drain ended unclean, and work may be lost. `graceful-drain status` shows which and why, and what to add for a worker that no step covers.",
                        alarms.anyOf(Metrics.UNCLEAN_DRAINS)),
                alarms.create(
                        "dispatcher-failing",
                        "A dispatcher is failing, so drains may not start. Read its log, and run `graceful-drain doctor`.",
                        alarms.anyOf(Metrics.DISPATCHER_ERRORS)),
                alarms.create(
                        "dispatcher-silent",
                        "A dispatcher has stopped sweeping. `graceful-drain doctor` names the environment.",
                        alarms.missedSweeps(dispatchers)),
                alarms.create(
                        "dead-letters",
                        "An event could not be delivered or handled. Read the dead-letter queue, then purge it.",
                        aboveZero("AWS/SQS", "ApproximateNumberOfMessagesVisible", "Maximum")
                                .dimensions(monitoring
                                        .deadLetters()
                                        .name()
                                        .applyValue(name -> Map.of("QueueName", name)))));
    }

    static Dashboard dashboard(ResourceContext context, List<MetricAlarm> alarms) {
        return new Dashboard(
                context.name("dashboard"),
                DashboardArgs.builder()
                        // Dashboard names are global to the account.
                        .dashboardName(context.layout().scope() + "-"
                                + context.account().region())
                        .dashboardBody(Output.all(
                                        alarms.stream().map(MetricAlarm::arn).toList())
                                .applyValue(arns -> DashboardBody.of(context.account(), context.layout(), arns)))
                        .build(),
                context.child());
    }

    private MetricAlarm create(String part, String description, MetricAlarmArgs.Builder args) {
        return new MetricAlarm(
                context.name(part),
                args.name(context.layout().scope() + "-" + part)
                        .alarmDescription(description)
                        .comparisonOperator("GreaterThanThreshold")
                        .alarmActions(monitoring.alarmTopic().applyValue(List::of))
                        .tags(context.tags())
                        .build(),
                context.child());
    }

    private MetricAlarmArgs.Builder anyOf(String metric) {
        return aboveZero(Metrics.NAMESPACE, metric, "Sum").dimensions(dimensions());
    }

    private static MetricAlarmArgs.Builder aboveZero(String namespace, String metric, String statistic) {
        return MetricAlarmArgs.builder()
                .namespace(namespace)
                .metricName(metric)
                .statistic(statistic)
                .period(300)
                .evaluationPeriods(1)
                .threshold(0.0)
                .treatMissingData("notBreaching");
    }

    /** Periods before the newest function was deployed count as full, or each new one would raise the alarm. */
    private MetricAlarmArgs.Builder missedSweeps(List<DispatcherResources> dispatchers) {
        int expected = dispatchers.size() * SILENCE_MINUTES;
        Output<String> missed = Output.all(
                        dispatchers.stream().map(Alarms::deployedAt).toList())
                .applyValue(
                        times -> times.stream().mapToLong(Long::longValue).max().orElseThrow())
                .applyValue(since -> "IF(EPOCH(filled) > " + since + ", " + expected + " - filled, 0)");
        MetricAlarmMetricQueryMetricArgs sweeps = MetricAlarmMetricQueryMetricArgs.builder()
                .namespace(Metrics.NAMESPACE)
                .metricName(Metrics.SWEEPS)
                .dimensions(dimensions())
                .stat("Sum")
                .period(SILENCE_MINUTES * 60)
                .build();
        return MetricAlarmArgs.builder()
                .metricQueries(
                        MetricAlarmMetricQueryArgs.builder()
                                .id("sweeps")
                                .metric(sweeps)
                                .build(),
                        MetricAlarmMetricQueryArgs.builder()
                                .id("filled")
                                .expression("FILL(sweeps, 0)")
                                .build(),
                        MetricAlarmMetricQueryArgs.builder()
                                .id("missed")
                                .label("Missed sweeps")
                                .expression(missed)
                                .returnData(true)
                                .build())
                // A late sweep makes only one period short, while a silent dispatcher makes every period short.
                .evaluationPeriods(2)
                .threshold(SILENCE_MINUTES / 2.0)
                .treatMissingData("breaching");
    }

    /** Lambda gives the time in UTC, with an offset that is not ISO's. Users' own mocks often leave it out. */
    private static Output<Long> deployedAt(DispatcherResources dispatcher) {
        return dispatcher
                .function()
                .lastModified()
                .applyValue(time -> time == null
                        ? 0L
                        : LocalDateTime.parse(time.substring(0, "2026-01-01T00:00:00".length()))
                                .toEpochSecond(ZoneOffset.UTC));
    }

    private Map<String, String> dimensions() {
        return Map.of(Metrics.STACK_DIMENSION, context.layout().scope());
    }
}
