package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.shapes.ResumeTrial.Course;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A seeded sample of shapes, kill points and containers. {@code scripts/bench resume} runs more of it. */
@Execution(CONCURRENT)
class ResumePropertyTest {
    static Stream<ResumeTrial> sample() {
        return ResumeTrial.all().limit(12);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("sample")
    void theInstanceWorksAgainAsItWasOrNothingWasTouched(ResumeTrial trial) {
        Course course = trial.run();

        // A script that refused everything would keep the promise too.
        if (trial.mustBeAccepted()) {
            assertThat(course).isNotEqualTo(Course.REFUSED);
        }
    }
}
