package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The real dispatcher, script and commands together, where an account differs from the usual one. */
@Execution(ExecutionMode.CONCURRENT)
class UnusualDrainsTest {
    @Test
    void withoutScriptLogsASpotDrainStartsInASubnetThatCannotReachThem() throws IOException {
        try (Operated on = new Operated(
                Operated.NGINX.replace("steps:", "scriptLogs: false, drainOnSpotInterruption: true, steps:"))) {
            Instance instance = on.instance("web");
            on.aws.ssm().agent(instance).dropPacketsToLogs();
            Workload nginx = on.bootNginx(instance).get(0);
            Job job = nginx.start(Work.untilTold());

            instance.warnOfSpotInterruption(Instant.now().plusSeconds(120));

            Await.until("the drain to start", nginx::isQuiet);
            job.finish();
            job.await(JobState.FINISHED);
        }
    }

    @Test
    void aSweepDrainsAnInstanceWhoseRootVolumeIsBeingReplacedThoughListingsBeginWithAnEmptyPage() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.aws.account().enable(Quirk.EMPTY_PAGES);
            on.aws.eventBridge().lose(event -> event.path("source").asText().equals("aws.autoscaling"));
            Instance instance = on.instance("web");
            Workload nginx = on.bootNginx(instance).get(0);
            Job job = nginx.start(Work.untilTold());

            Termination replacement = on.group("web").replaceRootVolume(instance);
            on.aws.eventBridge().fireSchedule(on.rule("web")).join();

            assertThat(on.aws.ssm().invocations()).hasSize(1);
            Await.until("the drain to start", nginx::isQuiet);
            on.aws.eventBridge().fireSchedule(on.rule("web")).join();
            assertThat(on.aws.ssm().invocations()).as("after a second sweep").hasSize(1);
            assertThat(on.run("status").exited(0).out()).containsPattern("draining +web " + instance.id());
            assertThat(replacement.isHeld()).isTrue();

            job.finish();
            Await.until("the instance to be back in service", replacement.finished()::isDone);
            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(replacement.released().join().result()).isEqualTo("CONTINUE");
        }
    }
}
