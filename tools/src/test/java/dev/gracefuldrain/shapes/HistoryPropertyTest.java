package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A seeded sample of histories. {@code scripts/bench resume} runs more of them. */
@Execution(CONCURRENT)
class HistoryPropertyTest {
    static Stream<HistoryTrial> sample() {
        return HistoryTrial.all(1).limit(WorkerHome.values().length);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("sample")
    void theSiteAnswersNoJobIsCutOrBegunWhileQuietAndTheInstanceEndsAsItWas(HistoryTrial trial) {
        List<History> kept = new ArrayList<>();

        trial.run((history, course) -> kept.add(history));

        assertThat(kept).isEqualTo(trial.histories());
    }
}
