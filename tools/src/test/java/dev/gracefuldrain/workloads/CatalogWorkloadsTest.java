package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each real program under {@code auto}, with a short job. {@code scripts/bench workloads} gives them long ones. */
@Execution(CONCURRENT)
class CatalogWorkloadsTest {
    /** Outlasts the stop timeout of the set-ups' units, and those that pm2 and Tomcat have of their own. */
    private static final Duration JOB = Duration.ofMillis(2500);

    static List<SetUp> firstOfEachWorkload() {
        Set<String> seen = new HashSet<>();
        return SetUps.ALL.stream().filter(setUp -> seen.add(setUp.workload())).toList();
    }

    static List<SetUp> otherSetUps() {
        List<SetUp> first = firstOfEachWorkload();
        return SetUps.ALL.stream().filter(setUp -> !first.contains(setUp)).toList();
    }

    @ParameterizedTest
    @MethodSource("otherSetUps")
    @Tag("large")
    void doesTheSameWhenStartedInAnotherWay(SetUp setUp) {
        finishesItsJobAndTakesNoOther(setUp);
    }

    @ParameterizedTest
    @MethodSource("firstOfEachWorkload")
    void finishesItsJobAndTakesNoOther(SetUp setUp) {
        AutoDrain drain = AutoDrain.of(setUp, JOB);

        assertThat(drain.faults()).as("%s: %s", setUp, drain.script()).isEmpty();
        assertThat(drain.outcome()).as("%s: %s", setUp, drain.script()).isEqualTo("drained");
        assertThat(drain.script().stderr()).isEmpty();
    }
}
