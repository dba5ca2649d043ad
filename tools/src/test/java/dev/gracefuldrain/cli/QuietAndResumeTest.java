package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Ssm;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Released;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class QuietAndResumeTest {
    private static final String STACK = """
            environments:
              jobs: {autoScalingGroup: jobs, attachPolicyToRole: app, allowQuiet: true, timeout: 90s, steps: [{type: process, pidFile: /run/worker.pid}]}
              web: {autoScalingGroup: web, attachPolicyToRole: app}
            """;

    @Test
    void anInstanceIsQuietedShownInStatusAndResumed() throws IOException {
        try (Operated on = new Operated(STACK)) {
            Instance chosen = on.instance("jobs");
            Workload worker = worker(on.boot(chosen), Supervision.RESTARTING);
            Instance other = on.group("jobs").launch(on.aws.iam().role("app"));
            Job running = worker.start(Work.untilTold());

            assertThat(on.answering("no\n", "quiet", "--env", "jobs", "--for", "1h")
                            .exited(1)
                            .err())
                    .contains(chosen.id(), other.id(), "2 instances for 1h");
            assertThat(on.calls()).doesNotContain("SendCommand");

            var quieting =
                    CompletableFuture.supplyAsync(() -> on.run("quiet", chosen.id(), "--for", "1h", "--yes", "--json"));
            Await.until("the worker's signal", () -> worker.isQuiet() || quieting.isDone());
            assertThat(quieting).isNotDone();
            Job waiting = worker.offer(Work.untilTold());
            running.finish();
            JsonNode report = quieting.join().exited(0).json();
            assertThat(report.path("instances").findValuesAsText("outcome")).containsExactly("quiet");
            assertThat(running.state()).isEqualTo(JobState.FINISHED);
            Instant until = Instant.parse(report.path("until").asText());
            assertThat(until)
                    .isBetween(
                            Instant.now().plus(Duration.ofMinutes(50)),
                            Instant.now().plus(Duration.ofHours(1)));

            assertThat(on.run("status").exited(0).out())
                    .containsPattern("quiet +jobs " + chosen.id() + ", until " + until)
                    .doesNotContain(other.id());
            assertThat(on.run("status", "--from-aws", "--json")
                            .exited(0)
                            .json()
                            .at("/quiet/0/instance")
                            .asText())
                    .isEqualTo(chosen.id());
            assertThat(waiting.state()).isEqualTo(JobState.QUEUED);

            assertThat(on.answering("yes\n", "resume", chosen.id(), "--from-aws")
                            .exited(0)
                            .out())
                    .containsPattern("resumed +jobs " + chosen.id());
            waiting.await(JobState.RUNNING);
            assertThat(on.run("status", "--json").exited(0).json().path("quiet"))
                    .isEmpty();
        }
    }

    @Test
    void oneInstancesRefusalIsShownAndDoesNotStopTheOthers() throws IOException {
        try (Operated on = new Operated(STACK)) {
            Instance bare = on.instance("jobs");
            Instance supervised = on.group("jobs").launch(on.aws.iam().role("app"));
            Instance unregistered = on.group("jobs").launch(on.aws.iam().role("with-no-rights"));
            worker(on.boot(bare), Supervision.BARE);
            worker(on.boot(supervised), Supervision.RESTARTING);

            Ran ran = on.run("quiet", "--env", "jobs", "--for", "10m", "--yes").exited(1);

            assertThat(ran.out())
                    .containsPattern("refused +jobs " + bare.id() + ": nothing was touched.*no supervisor")
                    .containsPattern("quiet +jobs " + supervised.id())
                    .containsPattern("unreachable +jobs " + unregistered.id() + ".*not registered");
            assertThat(on.run("status", "--json").json().path("quiet").findValuesAsText("instance"))
                    .containsExactly(supervised.id());
        }
    }

    @Test
    void aStackOfTheLatestReleaseIsQuietedAndResumedWithItsOneDocument() throws IOException {
        try (Operated on = new Operated(STACK)) {
            Ssm ssm = on.aws.ssm();
            assertThat(ssm.documents().keySet().removeIf(name -> name.endsWith(".program")))
                    .isTrue();
            ssm.putDocument(
                    on.name("jobs", "quietDocument"),
                    Released.script("quiet-document", "{type: process, pidFile: /run/worker.pid}"));
            Workload worker = worker(on.boot(on.instance("jobs")), Supervision.RESTARTING);

            assertThat(on.run("quiet", "--env", "jobs", "--for", "1h", "--yes")
                            .exited(0)
                            .out())
                    .startsWith("quiet ");
            Job waiting = worker.offer(Work.untilTold());
            assertThat(on.run("resume", "--env", "jobs", "--yes").exited(0).out())
                    .startsWith("resumed ");

            waiting.await(JobState.RUNNING);
        }
    }

    @Test
    void nothingIsSentForAMistakeOrWithoutAllowQuiet() throws IOException {
        try (Operated on = new Operated(STACK)) {
            assertThat(on.run("quiet", "--all", "--for", "1h", "--yes")
                            .exited(2)
                            .err())
                    .contains("web does not allow", "allowQuiet");
            assertThat(on.run("resume", "--env", "web", "--yes").exited(2).err())
                    .contains("allowQuiet");
            assertThat(on.run("quiet", "--for", "1h", "--yes").exited(2).err()).contains("--env");
            assertThat(on.run("quiet", "--env", "jobs", "--for", "49h", "--yes")
                            .exited(2)
                            .err())
                    .contains("--for", "48h");
            assertThat(on.run("quiet", "i-0123456789abcdef0", "--for", "1h", "--yes")
                            .exited(1)
                            .err())
                    .contains("not in service");

            assertThat(on.calls()).doesNotContain("SendCommand");
        }
    }

    private static Workload worker(LocalInstance machine, Supervision supervision) {
        return Workloads.start(machine, List.of(DrainStep.processByPidFile("/run/worker.pid")), supervision)
                .get(0);
    }
}
