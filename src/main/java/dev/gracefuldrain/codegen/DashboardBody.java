package dev.gracefuldrain.codegen;

import dev.gracefuldrain.contract.Metrics;
import dev.gracefuldrain.contract.Outcome;
import dev.gracefuldrain.contract.OutcomeLine;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A fleet's dashboard. It is the same size for any number of environments. */
public final class DashboardBody {
    private DashboardBody() {}

    public static String of(Account account, Layout layout, List<String> alarmArns) {
        String region = account.region();
        List<Object> byOutcome = Arrays.stream(Outcome.values())
                .map(Outcome::toString)
                .<Object>map(outcome ->
                        metric(layout, Metrics.DRAINS, Metrics.OUTCOME_DIMENSION, outcome, Map.of("label", outcome)))
                .toList();
        List<Object> durations = Stream.of("p50", "p95", "Maximum")
                .<Object>map(stat -> metric(layout, Metrics.DRAIN_SECONDS, Map.of("stat", stat, "label", stat)))
                .toList();
        String scripts = "SOURCE '" + layout.scriptLogGroup()
                + "' | filter @message like /" + OutcomeLine.START + "/ | fields @timestamp, @logStream, @message"
                + " | sort @timestamp desc | limit 50";
        return JsonText.of(Map.of(
                "widgets",
                List.of(
                        widget("alarm", 24, 3, "Alarms", Map.of("alarms", alarmArns)),
                        graph(region, "Drains by outcome", byOutcome),
                        graph(region, "Seconds to drain", durations),
                        graph(region, "Sweeps", List.of(metric(layout, Metrics.SWEEPS))),
                        graph(
                                region,
                                "Repaired hooks and dispatcher errors",
                                List.of(
                                        metric(layout, Metrics.HOOKS_REPAIRED),
                                        metric(layout, Metrics.DISPATCHER_ERRORS))),
                        widget(
                                "log",
                                24,
                                6,
                                "How the last scripts ended",
                                Map.of("region", region, "query", scripts)))));
    }

    private static List<Object> metric(Layout layout, String name, Object... more) {
        return Stream.concat(
                        Stream.of(Metrics.NAMESPACE, name, Metrics.STACK_DIMENSION, layout.scope()), Stream.of(more))
                .toList();
    }

    private static Map<String, Object> graph(String region, String title, List<Object> metrics) {
        return widget(
                "metric", 12, 6, title, Map.of("region", region, "stat", "Sum", "period", 300, "metrics", metrics));
    }

    private static Map<String, Object> widget(
            String type, int width, int height, String title, Map<String, Object> properties) {
        Map<String, Object> titled = new HashMap<>(properties);
        titled.put("title", title);
        return Map.of("type", type, "width", width, "height", height, "properties", titled);
    }
}
