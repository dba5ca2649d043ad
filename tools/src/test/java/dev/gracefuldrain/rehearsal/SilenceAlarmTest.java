package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.monitoring.Alarm;
import dev.gracefuldrain.rehearsal.aws.monitoring.Datum;
import org.junit.jupiter.api.Test;

class SilenceAlarmTest {
    @Test
    void aSweepEmitsTheMetricThatTheAlarmWatches() {
        RehearsedStack rehearsed = Rehearsals.worker(Scenario.SCALE_IN);
        try (LocalAws aws = LocalAws.start(rehearsed.stack())) {
            aws.eventBridge()
                    .fireSchedule(
                            Iterables.getOnlyElement(aws.eventBridge().rules().values()))
                    .join();

            Alarm silence = aws.cloudWatch().alarms().values().stream()
                    .filter(alarm -> alarm.name().endsWith("dispatcher-silent"))
                    .findFirst()
                    .orElseThrow();
            assertThat(aws.cloudWatch().data()).extracting(Datum::metric).containsExactlyElementsOf(silence.metrics());
        }
    }
}
