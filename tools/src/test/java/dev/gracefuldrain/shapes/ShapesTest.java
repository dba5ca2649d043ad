package dev.gracefuldrain.shapes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A sample of the matrix of launchers, supervisors, workers and steps. {@code scripts/bench shapes} runs more of it. */
@Execution(CONCURRENT)
class ShapesTest {
    static Stream<Shape> sample() {
        return Shape.all().limit(14);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("sample")
    void workFinishesOrTheOutcomeSaysThatItMayNotHave(Shape shape) {
        Trial trial = Trial.of(shape);

        assertThat(trial.verdict().passes)
                .as("%s: %s", trial.verdict().meaning, trial)
                .isTrue();
    }

    @Test
    void theSampleHoldsEveryValueAndTheBenchmarkEveryPair() {
        List<Shape> benchmark = Shape.all().limit(Shape.IN_THE_BENCHMARK).toList();
        List<Integer> sizes = Stream.of(
                        Launcher.values(),
                        Supervisor.values(),
                        Shape.Kind.values(),
                        Shape.Step.values(),
                        Shape.Load.values())
                .map(values -> values.length)
                .toList();
        int values = sizes.stream().mapToInt(size -> size).sum();
        int pairs = sizes.stream().mapToInt(size -> size * (values - size)).sum() / 2;

        assertThat(sample().flatMap(shape -> shape.combinations(1).stream()).distinct())
                .hasSize(values);
        assertThat(benchmark.stream()
                        .flatMap(shape -> shape.combinations(2).stream())
                        .distinct())
                .hasSize(pairs);
    }
}
