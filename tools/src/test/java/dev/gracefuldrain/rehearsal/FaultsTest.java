package dev.gracefuldrain.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.Isolation;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.JobSpan;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Stacks;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class FaultsTest {
    private static final Map<Scenario, List<String>> OUTCOMES = Map.of(
            Scenario.AGENT_OFFLINE, List.of("unreachable"),
            Scenario.INSTANCE_GONE, List.of("gone"),
            Scenario.STUCK_JOB, List.of("timed-out"),
            Scenario.WARM_POOL, List.of("skipped", "drained", "drained", "gone"));

    static Stream<Arguments> everyFaultInOnePlacement() {
        return everyFault(0);
    }

    static Stream<Arguments> everyFaultInTheOtherPlacement() {
        return everyFault(1);
    }

    /** The faults take the placements in turn. */
    private static Stream<Arguments> everyFault(int offset) {
        return Streams.mapWithIndex(
                Scenario.faults().stream().filter(fault -> fault != Scenario.WORKER_KILLED),
                (fault, index) ->
                        Arguments.of(fault, (index + offset) % 2 == 0 ? Placement.SHARED : Placement.PER_ENVIRONMENT));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("everyFaultInTheOtherPlacement")
    @Tag("large")
    void endsTheSameInTheOtherPlacement(Scenario fault, Placement placement) {
        endsInItsPromisedOutcomeAndAlarmsOnlyIfWorkWasAtRisk(fault, placement);
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("everyFaultInOnePlacement")
    void endsInItsPromisedOutcomeAndAlarmsOnlyIfWorkWasAtRisk(Scenario fault, Placement placement) {
        String[] keys = placement == Placement.SHARED ? new String[] {"first", "second"} : new String[] {"first"};
        RehearsedStack rehearsed = Rehearsals.workers("test", placement, fault, keys);
        boolean alarming = fault == Scenario.AGENT_OFFLINE || fault == Scenario.STUCK_JOB;

        List<EnvironmentResult> results = Rehearsals.run(rehearsed, rehearsed.stack(), fault);

        assertThat(results).hasSize(keys.length);
        for (EnvironmentResult result : results) {
            Rehearsals.assertPassed(result);
            assertThat(result.outcomes()).isEqualTo(OUTCOMES.getOrDefault(fault, List.of("drained")));
            assertThat(result.alarms()).hasSize(alarming ? 1 : 0).allMatch(name -> name.endsWith("unclean-drain"));
            JobState fate = alarming || fault == Scenario.INSTANCE_GONE ? JobState.LOST : JobState.FINISHED;
            assertThat(result.jobs())
                    .filteredOn(JobSpan::inFlight)
                    .extracting(JobSpan::state)
                    .containsOnly(fate);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sidekiq", "{type: systemd, unit: mailer}"})
    void aKilledWorkerEndsAsCutShortOnceTheOtherWorkHasFinished(String step) {
        RehearsedStack rehearsed =
                RehearsedStack.of("test", Stacks.raw("""
                environments:
                  jobs: {attachPolicyToRole: jobs, steps: [%s, {type: process, pidFile: /run/other.pid}]}
                """.formatted(step)), Scenario.WORKER_KILLED, false);

        EnvironmentResult result = Rehearsals.run(rehearsed, rehearsed.stack(), Scenario.WORKER_KILLED)
                .get(0);

        Rehearsals.assertPassed(result);
        assertThat(result.outcomes()).containsExactly("cut-short");
        assertThat(result.alarms()).singleElement().asString().endsWith("unclean-drain");
        assertThat(result.jobs())
                .filteredOn(JobSpan::inFlight)
                .extracting(JobSpan::state)
                .containsExactly(JobState.LOST, JobState.FINISHED);
    }

    @Test
    void noWorkerIsKilledWhoseKillWouldLookLikeACleanExit() {
        RehearsedStack rehearsed = Rehearsals.worker(Scenario.WORKER_KILLED);

        EnvironmentResult result = Rehearsals.run(rehearsed, rehearsed.stack(), Scenario.WORKER_KILLED)
                .get(0);

        assertThat(result.verdict()).isEqualTo(Verdict.SKIPPED);
        assertThat(result.summary()).contains("no Sidekiq or systemd worker");
    }

    @ParameterizedTest
    @EnumSource(names = {"SPOT", "INSTANCE_GONE"})
    void holdsWhicheverWayTheUndocumentedBehaviourGoes(Scenario fault) {
        RehearsedStack rehearsed = Rehearsals.worker(fault);
        try (LocalAws aws = LocalAws.start(rehearsed.stack())) {
            EnumSet.complementOf(EnumSet.of(Quirk.INSTANCE_DIES_BEFORE_REPORT)).forEach(aws.account()::enable);

            Rehearsals.assertPassed(Rehearsals.run(rehearsed, aws, fault).get(0));
        }
    }

    @Test
    void anUndeliveredCommandThatReadsAsInProgressStillEndsUnreachable() {
        RehearsedStack rehearsed = Rehearsals.worker(Scenario.AGENT_OFFLINE);
        try (LocalAws aws = LocalAws.start(rehearsed.stack())) {
            aws.account().enable(Quirk.UNDELIVERED_SHOWS_IN_PROGRESS);

            EnvironmentResult result =
                    Rehearsals.run(rehearsed, aws, Scenario.AGENT_OFFLINE).get(0);

            Rehearsals.assertPassed(result);
            assertThat(result.outcomes()).containsExactly("unreachable");
            assertThat(aws.journal().calls("DescribeInstanceInformation"))
                    .isNotEmpty()
                    .allMatch(Call::succeeded);
        }
    }

    @Test
    void anInstanceThatDiesBeforeItsCommandReportsRaisesNoAlarm() {
        RehearsedStack rehearsed = Rehearsals.worker(Scenario.SCALE_IN);
        DeployedNames names = DeployedNames.of(rehearsed.stack(), "worker").orElseThrow();
        try (LocalAws aws = LocalAws.start(rehearsed.stack());
                ScenarioRunner runner = new ScenarioRunner(
                        aws, rehearsed.subjects().get("worker"), names, Isolation.NAMESPACES, moment -> {})) {
            aws.account().enable(Quirk.INSTANCE_DIES_BEFORE_REPORT);
            Instances.orSkip(() -> {
                runner.launch();
                return runner;
            });
            runner.scaleIn();
            runner.awaitQuiet();
            runner.finishJobs();
            runner.checks().jobsFinishedBefore(runner.waiter().forRelease());

            runner.termination().age(Duration.ofHours(1));
            runner.agent().invocations().forEach(invocation -> invocation.age(Duration.ofHours(1), "Deadline"));
            runner.awaitOutcome();
            runner.checks().outcomeIs("unconfirmed", runner.instance());

            Rehearsals.assertPassed(runner.result(Optional.empty()));
        }
    }
}
