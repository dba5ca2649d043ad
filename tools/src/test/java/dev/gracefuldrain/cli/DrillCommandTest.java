package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.config.RawConfig;
import dev.gracefuldrain.config.StackConfig;
import dev.gracefuldrain.config.StackFile;
import dev.gracefuldrain.operations.Fleet;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.drains.Drill;
import dev.gracefuldrain.operations.standin.InstanceApis.Scaling;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class DrillCommandTest {
    private static final String TERMINATE = "TerminateInstanceInAutoScalingGroup";

    @Test
    void followsABusyInstanceLiveUntilItsRequestHasFinished() throws Exception {
        try (Operated on = new Operated(Operated.NGINX)) {
            Instance chosen = on.instance("web");
            Instance spared = on.group("web").launch(on.aws.iam().role("app"));
            Job request = on.bootNginx(chosen).get(0).start(Work.untilTold());
            StringWriter live = new StringWriter();
            ExecutorService terminal = Executors.newSingleThreadExecutor();
            Future<Ran> running = terminal.submit(
                    () -> on.answering(new ByteArrayInputStream("yes\n".getBytes(UTF_8)), live, "drill", chosen.id()));
            terminal.shutdown();

            Await.until(
                    live::toString,
                    Await.PATIENCE,
                    () -> running.isDone() || live.toString().matches("(?s).*Z  script .*nginx.*"));
            assertThat(running).isNotDone();
            assertThat(request.state()).isEqualTo(JobState.RUNNING);
            request.finish();
            Ran drill = running.get().exited(0);

            assertThat(request.state()).isEqualTo(JobState.FINISHED);
            assertThat(drill.err())
                    .containsSubsequence(
                            "account 111122223333, eu-west-1",
                            "This terminates " + chosen.id(),
                            "The desired capacity stays 2",
                            "Type yes");
            assertThat(drill.out())
                    .containsSubsequence(
                            "asked Auto Scaling",
                            "the instance is Terminating:Wait",
                            "recorded drained",
                            "\ndrained after ")
                    .containsOnlyOnce("sent command")
                    .containsOnlyOnce("outcome: drained");
            assertThat(on.aws.journal().calls(TERMINATE))
                    .singleElement()
                    .satisfies(call -> assertThat(call.parameter("ShouldDecrementDesiredCapacity"))
                            .isEqualTo("false"));
            assertThat(on.group("web").state(spared)).isEqualTo("InService");
        }
    }

    @Test
    void anUncleanOutcomeExitsOneEvenIfTheReplyToTheTerminationWasLost() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.boot(on.instance("web"));
            on.instances.policies.add(new Scaling("web-servers", "up", "SimpleScaling", true));
            on.aws.faults().add(Fault.lostReply(TERMINATE).times(1));
            JsonNode drill = on.run("drill", "--env", "web", "--yes", "--json", "--accept", "scaling-policy")
                    .exited(1)
                    .json();
            assertThat(drill.path("outcome").asText()).isEqualTo("nothing-found");
            assertThat(drill.path("instance").asText())
                    .isEqualTo(on.instance("web").id());
            assertThat(drill.path("timeline").findValuesAsText("source")).contains("group", "dispatcher", "script");
        }
    }

    @Test
    void takesTheScriptsWordWhenSsmNeverReports() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.bootNginx(on.instance("web"));
            on.aws.eventBridge().lose(event -> event.path("source").asText().equals("aws.ssm"));
            Drill.Result result = drillWithNoPatience(on);
            assertThat(result.drained()).as("%s", result).isTrue();
            assertThat(result.reason()).contains("SSM has not reported");
        }
    }

    @Test
    void anInstanceThatLeavesWithNoRecordIsNotCalledDrained() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.group("web").deleteHook(on.name("web", "hook"));
            Drill.Result result = drillWithNoPatience(on);
            assertThat(result.outcome()).isEqualTo("unknown");
            assertThat(result.reason()).contains("no outcome was recorded");
        }
    }

    /** With no doctor, on a clock that skips minutes once the instance has left. */
    private static Drill.Result drillWithNoPatience(Operated on) {
        RawConfig raw = StackFile.read(Path.of(Iterables.getLast(on.withStackFile("drill"))));
        AtomicInteger looks = new AtomicInteger();
        InstantSource clock = () -> Instant.now()
                .plus(Duration.ofMinutes(on.group("web").instances().isEmpty() ? 4L * looks.getAndIncrement() : 0));
        try (Aws aws = Aws.connect(raw)) {
            Fleet fleet = Fleet.read(aws, "test", StackConfig.parse(raw));
            return new Drill(fleet, fleet.entries().get(0), on.instance("web").id(), event -> {}).run(clock);
        }
    }

    @Test
    void terminatesNothingWithoutAYes() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            String id = on.instance("web").id();
            assertThat(on.answering("no\n", "drill", id).exited(1).err())
                    .contains("the only instance in service", "nothing was done");
            on.answering("\n", "drill", id).exited(1);
            assertThat(on.answering("", "drill", id).exited(2).err()).contains("pass --yes");
            assertThat(on.calls()).doesNotContain(TERMINATE);
        }
    }

    @Test
    void terminatesNothingWhenDoctorFails() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            String id = on.instance("web").id();
            on.instances.policies.add(new Scaling("web-servers", "up", "SimpleScaling", true));
            assertThat(on.run("drill", id, "--yes").exited(1).err()).contains("or pass --accept scaling-policy");
            on.instances.policies.clear();
            on.rule("web").setEnabled(false);
            assertThat(on.run("drill", id, "--yes", "--accept", "rule")
                            .exited(1)
                            .err())
                    .contains("is disabled", "doctor fails for web (rule)");
            on.edit("steps:", "mode: observe, steps:");
            assertThat(on.run("drill", id, "--yes").exited(1).err()).contains("has mode: observe");
            assertThat(on.calls()).doesNotContain(TERMINATE);
        }
    }

    @Test
    void terminatesNothingThatWasNotChosenOrIsNotOurs() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            Instance foreign = on.aws
                    .autoScaling()
                    .createGroup("database")
                    .launch(on.aws.iam().role("app"));
            assertThat(on.run("drill", foreign.id(), "--yes").exited(2).err())
                    .contains("not in service in any environment of this stack");
            assertThat(on.run("drill", "--yes").exited(2).err())
                    .contains("choose from " + on.instance("web").id() + " (web)");
            assertThat(on.calls()).doesNotContain(TERMINATE);
        }
    }

    @Test
    void leavesAloneAnInstanceThatLeftServiceWhileTheQuestionWasOpen() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            InputStream slowYes = new ByteArrayInputStream("yes\n".getBytes(UTF_8)) {
                @Override
                public synchronized int read(byte[] into, int offset, int length) {
                    on.group("web").setState(on.instance("web"), "Standby");
                    return super.read(into, offset, length);
                }
            };
            assertThat(on.answering(slowYes, new StringWriter(), "drill", "--env", "web")
                            .exited(1)
                            .err())
                    .contains("is Standby by now");
            assertThat(on.calls()).doesNotContain(TERMINATE);
        }
    }

    @Test
    void aTerminationThatIsDeniedIsOneLine() throws IOException {
        try (Operated on = new Operated(Operated.NGINX)) {
            on.aws.faults().add(Fault.deny(TERMINATE));
            assertThat(on.run("drill", "--env", "web", "--yes").exited(1).err())
                    .contains("error: you may not call autoscaling:" + TERMINATE);
        }
    }
}
