package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Stacks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What someone who is woken by an alert can learn of one instance. */
@Execution(ExecutionMode.CONCURRENT)
class StoryTest {
    private static final String JOBS = "environments: {jobs: {autoScalingGroup: workers, attachPolicyToRole: app}}\n";

    @Test
    void anAlertNamesTheWorkerAndACommandThatTellsTheWholeStory(@TempDir Path project) throws IOException {
        try (Operated on = new Operated(JOBS)) {
            Instance instance = on.instance("jobs");
            String id = instance.id();
            LocalInstance machine = on.boot(instance);
            Workload sidekiq = Instances.orSkip(() -> Workloads.start(machine, List.of(DrainStep.sidekiq())))
                    .get(0);
            sidekiq.start(Work.untilTold());
            assertThat(on.run("status", id).exited(0).out()).contains("InService", "Nothing to do: it is in service");

            Termination termination = on.group("jobs").scaleIn(instance);
            Await.until(
                    "release to show the work",
                    () -> on.answering("no\n", "release", id)
                            .err()
                            .matches("(?s).*would be lost: pid \\d+ \\(sidekiq .*"));
            assertThat(on.run("status", id).exited(0).out())
                    .contains("Held by:  " + on.name("jobs", "hook"), "Wait. `release " + id);
            sidekiq.kill();
            Await.until("the instance to go", termination.finished()::isDone);

            JsonNode alert = Stacks.json(
                    Iterables.getOnlyElement(on.aws.sns().messages()).body());
            String text = alert.at("/content/description").asText();
            assertThat(text).contains("111122223333, eu-west-1", "(sidekiq)", "*Next:* Run that worker's job again");
            String[] command =
                    text.replaceFirst("(?s).*`graceful-drain ([^`]+)`.*", "$1").split(" ", -1);
            on.saveStack(project, command);
            assertThat(Ran.in(project, command).exited(1).out())
                    .containsSubsequence(
                            id + " of jobs: no longer in its group",
                            "Terminating EC2 instance",
                            "sent command",
                            "sent TSTP",
                            "recorded cut-short",
                            "released the instance",
                            "What ran:",
                            "sidekiq",
                            "How it ended:",
                            "(sidekiq)",
                            "Outcome:  cut-short",
                            "Next:     Run that worker's job again");

            String stack = alert.at("/metadata/additionalContext/stack").asText();
            on.saveStack(project, "status");
            assertThat(Ran.in(project, "status", "--stack", stack).exited(1).out())
                    .contains("Stack test in", "1 cut-short");
            assertThat(on.run("status", "--from-aws", "--stack", stack)
                            .exited(1)
                            .out())
                    .contains("Stack test in", "1 cut-short");
        }
    }

    /** With nginx the script releases the instance. With nothing to find, the dispatcher does. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onceOurDrainHasEndedTheOtherToolsHookIsNamedAndThereIsNoCountdown(boolean hasNginx) throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Instance instance = on.instance("web");
            if (hasNginx) {
                on.bootNginx(instance);
            } else {
                on.boot(instance);
            }
            on.group("web").putHook(Hook.terminating("log-shipper", Duration.ofHours(1)));
            on.group("web").scaleIn(instance);

            Await.until("our hook to let go", () -> on.run("status").out().contains("other-hook"));

            assertThat(on.run("status").out()).contains("held by: log-shipper").doesNotContain(" left)");
            JsonNode story = on.run("status", instance.id(), "--json").json();
            assertThat(story.path("heldBy")).hasToString("[\"log-shipper\"]");
            assertThat(story.path("nextStep").asText()).startsWith("Only the tool that owns log-shipper");
        }
    }

    @Test
    void anInstanceThatNothingKnowsIsAnErrorThatSaysWhatWasNotRead() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            assertThat(on.run("status", "i-0123abcd").exited(1).err())
                    .contains("is in no environment that was searched");
            assertThat(on.run("status", "web").exited(2).err()).contains("is not an instance's id");
            on.aws.faults().add(Fault.deny("FilterLogEvents"));
            assertThat(on.run("status", "i-0123abcd").exited(1).err())
                    .contains("you may not call logs:FilterLogEvents");
        }
    }
}
