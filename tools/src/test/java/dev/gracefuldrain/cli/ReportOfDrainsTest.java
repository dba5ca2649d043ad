package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** {@code report} where we are deployed. */
@Execution(ExecutionMode.CONCURRENT)
class ReportOfDrainsTest {
    private static final String JOBS = "environments: {jobs: {autoScalingGroup: workers, attachPolicyToRole: app}}\n";

    @Test
    void itCountsTheJobsThatRealSidekiqFinishedEvenWhereTheDispatcherMissedTheEvent() throws IOException {
        try (Operated on = new Operated(JOBS)) {
            drain(on, on.instance("jobs"), 3);
            Await.until("the outcome", () -> drains(on).at("/outcomes/drained").asInt() == 1);
            on.aws.eventBridge().lose(event -> event.path("source").asText().equals("aws.ssm"));
            drain(on, on.group("jobs").launch(on.aws.iam().role("app")), 2);
            Await.until("a sweep to record the second", () -> {
                on.aws.eventBridge().fireSchedule(on.rule("jobs")).join();
                return drains(on).at("/outcomes/drained").asInt() == 2;
            });

            assertThat(drains(on).path("work"))
                    .hasToString("[{\"name\":\"sidekiq\",\"drains\":2,\"jobsFinished\":5,\"requestsFinished\":0}]");
            assertThat(on.run("report").exited(0).out())
                    .contains("Saved: 5 jobs and 0 requests", "2 drains had work in flight", "sidekiq (5 jobs)")
                    .containsPattern("workers +group +enforced +2 +- +- +0 +nothing");
        }
    }

    @Test
    void waitsGiveATimeoutAndAJobOfADrainThatAlarmedIsNotCalledSaved() throws IOException {
        try (Operated on = new Operated(JOBS)) {
            record(
                    on,
                    "i-1",
                    "drained",
                    4,
                    "Waited 2 s, and saw no work in flight. Left running: redis, the system's services.");
            record(
                    on,
                    "i-2",
                    "drained",
                    45,
                    "Waited 41 s for sidekiq (3 jobs), backup.sh, puma (1 request). Left running: redis.");
            record(
                    on,
                    "i-3",
                    "timed-out",
                    640,
                    "Work was left at the deadline: still waiting for sidekiq. Waited 633 s for sidekiq (7 jobs).");
            record(on, "i-4", "gone", 1, "The instance was already dead or stopped.");

            JsonNode row = on.run("report", "--json").exited(0).json().at("/environments/0");

            assertThat(Stream.of(
                                    "withWork",
                                    "workUnknown",
                                    "medianWait",
                                    "longestWait",
                                    "timeout",
                                    "suggestedTimeout",
                                    "instanceSeconds")
                            .map(field -> row.path("drains").path(field).asInt()))
                    .containsExactly(2, 1, 41, 633, 600, 22 * 60, 690);
            assertThat(row.path("nextAction").asText()).isEqualTo("set timeout: 22m");
            assertThat(on.run("report").out())
                    .contains("backup.sh, puma (1 request), sidekiq (3 jobs)", "since their logs have expired");

            record(on, "i-5", "cut-short", 9, "A worker was killed.");
            assertThat(on.run("report").out()).contains("see `status i-5`");
            on.aws.faults().add(Fault.deny("FilterLogEvents"));
            JsonNode unread = on.run("report", "--json").exited(1).json().at("/environments/0");
            assertThat(List.of(unread.path("drains"), unread.path("exposure"))).allMatch(JsonNode::isNull);
        }
    }

    @Test
    void aProbeAddsWhatRunsThere() throws IOException {
        try (Operated on = new Operated(Operated.NGINX.replace("steps:", "mode: observe, steps:"))) {
            on.bootNginx(on.instance("web"));

            assertThat(on.run("report", "--probe").exited(0).out())
                    .containsPattern("web-servers +group +observed")
                    .containsPattern("probed +runs\\Rweb-servers +.*nginx");
        }
    }

    private static void drain(Operated on, Instance instance, int count) {
        LocalInstance machine = on.boot(instance);
        Workload sidekiq = Instances.orSkip(() -> Workloads.start(machine, List.of(DrainStep.sidekiq())))
                .get(0);
        List<Job> jobs = Stream.generate(() -> sidekiq.start(Work.untilTold()))
                .limit(count)
                .toList();
        var termination = on.group("jobs").scaleIn(instance);
        Await.until(
                "Sidekiq to be quiet, and its title to show the jobs",
                () -> machine.commandLine(sidekiq.pid()).matches(".*\\[" + count + " of.*stopping.*"));
        jobs.forEach(Job::finish);
        jobs.forEach(job -> job.await(JobState.FINISHED));
        Await.until("the instance to go", termination.finished()::isDone);
    }

    private static JsonNode drains(Operated on) {
        return on.run("report", "--json").exited(0).json().at("/environments/0/drains");
    }

    private static void record(Operated on, String instance, String outcome, int seconds, String reason) {
        Map<String, Object> line = Map.of(
                "event",
                "outcome",
                "outcome",
                outcome,
                "environment",
                "jobs",
                "instance",
                instance,
                "seconds",
                seconds,
                "reason",
                reason);
        on.aws
                .logs()
                .put(new Logs.Event(
                        Instant.now(),
                        on.name("jobs", "logGroup"),
                        "stream",
                        Json.of(line).toString()));
    }
}
