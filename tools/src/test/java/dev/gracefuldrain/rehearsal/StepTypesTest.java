package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Moment;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.testing.Stacks;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sample stack covers the other step types: see the command's test. */
@Execution(ExecutionMode.CONCURRENT)
class StepTypesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "steps: [nginx]",
                "steps: [{type: systemd, unit: web.service}]",
                "steps: [{type: port, port: 8080}]",
                "steps: [{type: command, quiet: 'false', idle: 'false'}], after: ['false']",
                "steps: [{type: process, match: 'celery .*worker', signal: QUIT}, nginx, {type: systemd, unit: app.service}]"
            })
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
