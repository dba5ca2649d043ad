package dev.gracefuldrain.rehearsal.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.monitoring.Alarm;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.monitoring.Metric;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private static final String LINE = """
            {"_aws": {"Timestamp": %d, "CloudWatchMetrics": [
              {"Namespace": "App", "Dimensions": [[], ["Stack"]], "Metrics": [{"Name": "Bad"}]}]},
             "Stack": "prod", "Bad": 1}""";

    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final String line = LINE.formatted(System.currentTimeMillis());

    @AfterEach
    void close() {
        aws.close();
    }

    @Test
    void anAlarmSeesOnlyItsOwnNamespaceNameAndDimensions() {
        watch("same", new Metric("App", "Bad", Map.of("Stack", "prod")));
        watch("namespace", new Metric("Other", "Bad", Map.of("Stack", "prod")));
        watch("name", new Metric("App", "Good", Map.of("Stack", "prod")));
        watch("value", new Metric("App", "Bad", Map.of("Stack", "dev")));
        watch("more", new Metric("App", "Bad", Map.of("Stack", "prod", "Outcome", "x")));

        log(line);

        assertThat(aws.cloudWatch().raisedBy(datum -> true))
                .extracting(Alarm::name)
                .containsExactly("same");
    }

    @Test
    void aLineThatIsNotBareJsonGivesNoMetric() {
        log("INFO " + line);
        log(line + " done");
        assertThat(aws.cloudWatch().data()).isEmpty();
    }

    @Test
    void aMalformedLineIsAProblem() {
        log(LINE.formatted(Instant.now().getEpochSecond()));
        log(line.replace("\"Bad\": 1", "\"Bad\": \"1\""));
        log(line.replace("\"prod\"", "7"));

        assertThat(aws.cloudWatch().data()).isEmpty();
        assertThat(aws.account().notices()).extracting(Notice::kind).hasSize(3).containsOnly(Notice.Kind.PROBLEM);
    }

    private void watch(String name, Metric metric) {
        aws.cloudWatch()
                .alarms()
                .put(name, new Alarm(name, List.of(metric), "Sum", "GreaterThanThreshold", 0, List.of()));
    }

    private void log(String message) {
        aws.logs().put(new Logs.Event(Instant.now(), "group", "stream", message));
    }
}
