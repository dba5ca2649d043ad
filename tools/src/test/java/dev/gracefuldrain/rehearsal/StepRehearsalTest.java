package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.spec.StepType;
import dev.gracefuldrain.testing.Stacks;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type of step can be rehearsed. */
@Execution(ExecutionMode.CONCURRENT)
class StepRehearsalTest {
    /** The tests of the rehearse command run these, with the sample stack. */
    private static final Set<String> IN_THE_SAMPLE = Set.of("beanstalkWorker", "sidekiq", "process");

    static Stream<String> stacks() {
        return Stream.concat(
                StepType.all().stream()
                        .filter(type -> !IN_THE_SAMPLE.contains(type.name()))
                        .map(type -> "steps: [" + type.description().example() + "], after: ['false']"),
                Stream.of(
                        "ignore: [sidekiq, nginx]",
                        "steps: [auto, {type: docker, service: exporter, signal: USR1}]",
                        "steps: [{type: process, match: 'celery .*worker', signal: QUIT}, nginx, {type: systemd, unit: app.service}]"));
    }

    @ParameterizedTest
    @CsvSource({"shared, SCALE_IN", "perEnvironment, DUPLICATE_EVENT"})
    void theDispatcherSendsTheLibraryToAnInstanceWhoseLinesAreVeryLong(String placement, Scenario scenario) {
        String stack =
                "dispatcher: %s\nenvironments: {worker: {steps: [{type: process, pidFile: /run/worker.pid}], after: [%s]}}";
        RehearsedStack rehearsed = RehearsedStack.of(
                "test", Stacks.raw(stack.formatted(placement, Stacks.noise(16 * 1024))), scenario, true);
        assertThat(rehearsed.stack().ofType("aws:ssm/document:Document")).hasSize(2);

        EnvironmentResult result =
                Rehearsals.run(rehearsed, rehearsed.stack(), scenario).get(0);

        Rehearsals.assertPassed(result);
        assertThat(Rehearsals.story(result)).contains("sends the script's library", "sends the drain command");
        assertThat(result.alarms()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("stacks")
    void aBusyInstanceFinishesItsWorkAndIsReleasedOnlyThen(String keys) {
        // Nothing but text may come of a group's name, and the instance policy comes from the stack's outputs.
        RehearsedStack rehearsed = RehearsedStack.of(
                "test",
                Stacks.raw("environments: {app: {autoScalingGroup: \"a $$ <&> 'b' *\", " + keys + "}}"),
                Scenario.SCALE_IN,
                false);

        EnvironmentResult result =
                Rehearsals.run(rehearsed, rehearsed.stack(), Scenario.SCALE_IN).get(0);

        Rehearsals.assertPassed(result);
        double released = result.timeline().stream()
                .filter(moment -> moment.kind() == Moment.Kind.RELEASED)
                .findFirst()
                .orElseThrow()
                .seconds();
        assertThat(result.jobs()).filteredOn(JobSpan::inFlight).isNotEmpty().allSatisfy(job -> {
            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(job.ended()).isLessThanOrEqualTo(released);
        });
        assertThat(result.alarms()).isEmpty();
    }
}
