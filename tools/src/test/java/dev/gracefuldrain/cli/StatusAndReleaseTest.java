package dev.gracefuldrain.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.aws.Clients;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.autoscaling.WarmPool;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.ssm.Invocation;
import dev.gracefuldrain.rehearsal.aws.wire.Fault;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import software.amazon.awssdk.services.ssm.SsmClient;

@Execution(ExecutionMode.CONCURRENT)
class StatusAndReleaseTest {
    @Test
    void statusShowsADrainThenItsOutcomeAndReleaseEndsOnlyTheOneThatIsNamed() throws Exception {
        try (Operated on = new Operated(Operated.NGINX)) {
            Instance patient = on.instance("web");
            Instance stuck = on.group("web").launch(on.aws.iam().role("app"));
            var patientNginx = on.bootNginx(patient).get(0);
            var stuckNginx = on.bootNginx(stuck).get(0);
            Job finishing = patientNginx.start(Work.untilTold());
            Job endless = stuckNginx.start(Work.untilTold());
            assertThat(on.run("status").exited(0).out())
                    .contains("No drain in progress", "No outcome was found in the last 24h");

            Termination waits = on.group("web").scaleIn(patient);
            Termination cut = on.group("web").scaleIn(stuck);
            Await.until(
                    "both to drain, and to say so",
                    () -> patientNginx.isQuiet() && stuckNginx.isQuiet() && hasOutput(on, patient));
            JsonNode drain = Json.items(
                            on.run("status", "--json").exited(0).json().path("draining"))
                    .stream()
                    .filter(each -> each.path("instance").asText().equals(patient.id()))
                    .findFirst()
                    .orElseThrow();
            assertThat(drain.path("state").asText()).isEqualTo("draining");
            assertThat(Instant.parse(drain.path("deadline").asText()).getEpochSecond())
                    .hasToString(
                            command(on, patient).parameters().get("Deadline").get(0));
            assertThat(drain.path("lastLines").toString()).contains("nginx");
            Ran during = on.run("status").exited(0);
            assertThat(during.out())
                    .containsPattern("draining +web " + stuck.id() + ", for \\w+, until \\S+Z \\(\\w+ left\\)");

            assertThat(on.answering("no\n", "release", stuck.id()).exited(1).err())
                    .contains("account 111122223333", stuck.id(), "will be lost");
            on.answering("", "release", "--all").exited(2);
            assertThat(on.calls()).doesNotContain("CancelCommand", "CompleteLifecycleAction");

            assertThat(on.answering("yes\n", "release", stuck.id()).exited(0).out())
                    .isEqualToIgnoringNewLines("released  web " + stuck.id());
            assertThat(cut.isHeld()).isFalse();
            endless.await(JobState.LOST);
            assertThat(waits.isHeld()).isTrue();
            finishing.finish();
            finishing.await(JobState.FINISHED);

            Await.until(
                    "both outcomes",
                    () -> logged(on, "\"outcome\":\"drained\"") && logged(on, "\"outcome\":\"skipped\""));
            Ran after = on.run("status").exited(0);
            assertThat(after.out())
                    .contains(
                            "No drain in progress",
                            "Outcomes in the last 24h: 1 drained, 1 skipped",
                            "| outcome: drained")
                    .containsPattern("skipped +web " + stuck.id());
        }
    }

    @Test
    void releaseAllEndsEveryHoldOfOursAndNoOtherTools() throws IOException {
        try (Operated on = withoutDispatcher(DoctorChecksTest.STACK)) {
            on.group("jobs").setWarmPool(new WarmPool("Stopped", true));
            Termination toPool = on.group("jobs").scaleIn(on.instance("jobs"));
            Termination ours = on.group("mail").scaleIn(on.instance("mail"));
            on.group("shop-web").deleteHook(on.name("shop-web", "hook"));
            on.group("shop-web").putHook(Hook.terminating("theirs", Duration.ofHours(1)));
            Termination theirs = on.group("shop-web").scaleIn(on.instance("shop-web"));

            on.run("release", "--all", "--yes", "--env", "mail").exited(0);
            assertThat(ours.released().join().result()).isEqualTo("CONTINUE");
            assertThat(toPool.isHeld()).isTrue();

            assertThat(on.run("release", "--all", "--yes", "--json")
                            .exited(0)
                            .json()
                            .findValuesAsText("result"))
                    .containsExactly("released", "not-held");
            assertThat(toPool.released().join().result()).isEqualTo("ABANDON");
            assertThat(on.run("release", on.instance("shop-web").id(), "--yes")
                            .exited(1)
                            .out())
                    .contains("another tool's hook");
            assertThat(theirs.isHeld()).isTrue();
        }
    }

    @Test
    void releaseSaysSoWhenItReleasedNothing() throws IOException {
        try (Operated on = withoutDispatcher(Operated.NGINX)) {
            String id = on.instance("web").id();
            assertThat(on.run("release", "--all").exited(0).out()).contains("No held instance");
            assertThat(on.run("release", id, "--yes").exited(1).err()).contains(id + " is not held");

            Termination held = on.group("web").scaleIn(on.instance("web"));
            on.aws.faults().add(Fault.deny("CompleteLifecycleAction"));
            assertThat(on.run("release", "--all", "--yes").exited(1).out())
                    .contains("failed", "you may not call autoscaling:CompleteLifecycleAction");
            assertThat(held.isHeld()).isTrue();

            on.aws.faults().clear();
            on.edit("steps:", "mode: observe, steps:");
            on.run("release", id, "--yes").exited(0);
            assertThat(held.isHeld()).isFalse();
        }
    }

    @Test
    void aHoldThatNothingTendsBecomesOverdue() throws IOException {
        try (Operated on = withoutDispatcher(Operated.NGINX.replace("steps:", "heartbeatTimeout: 2h, steps:"))) {
            Termination held = on.group("web").scaleIn(on.instance("web"));
            assertThat(state(on, 0)).isEqualTo("no-command");
            held.age(Duration.ofMinutes(21));
            assertThat(state(on, 1)).isEqualTo("overdue");
            assertThat(on.run("status").out()).containsPattern("overdue +web i-\\w+, for 2\\dm");
        }
    }

    @Test
    void aNewInstanceThatWaitsToEnterAWarmPoolIsNotADrain() throws IOException {
        try (Operated on = withoutDispatcher(Operated.NGINX)) {
            on.group("web").setWarmPool(new WarmPool("Stopped", true));
            on.group("web").setState(on.instance("web"), "Warmed:Pending:Wait");
            assertThat(state(on, 0)).isEqualTo("no-command");
            Fields launch = Fields.of(
                            "Description",
                            "Launching a new EC2 instance into warm pool: "
                                    + on.instance("web").id())
                    .and("StartTime", Instant.now());
            on.aws
                    .api()
                    .add(
                            Service.AUTO_SCALING,
                            "DescribeScalingActivities",
                            request -> Fields.of("Activities", List.of(launch)));
            assertThat(on.run("status", "--json").exited(0).json().path("draining"))
                    .isEmpty();
        }
    }

    @Test
    void onlyThisHoldsDrainCommandsCount() throws IOException {
        try (Operated on =
                withoutDispatcher(Operated.NGINX.replace("steps:", "drainOnSpotInterruption: true, steps:"))) {
            send(on, "drain", Instant.now().plusSeconds(5));
            command(on, on.instance("web")).age(Duration.ofMinutes(2), "Deadline");
            assertThat(on.run("status", "--json").exited(0).json().path("draining"))
                    .isEmpty();

            Instant soon = Instant.now().plusSeconds(80).truncatedTo(ChronoUnit.SECONDS);
            send(on, "spot", soon);
            assertThat(state(on, 0)).isEqualTo("pending");

            on.group("web").scaleIn(on.instance("web"));
            send(on, "probe", soon.minusSeconds(60));
            send(on, "drain", soon.plusSeconds(600));
            assertThat(on.run("status", "--json")
                            .exited(0)
                            .json()
                            .path("draining")
                            .findValuesAsText("deadline"))
                    .containsExactly(soon.toString());

            on.aws.faults().add(Fault.deny("ListCommands"));
            assertThat(state(on, 1)).isEqualTo("unknown");
        }
    }

    @Test
    void aSpotDrainShowsBeforeAnyHoldAndAsEndedInTheHoldThatFollows() throws Exception {
        try (Operated on =
                withoutDispatcher(Operated.NGINX.replace("steps:", "drainOnSpotInterruption: true, steps:"))) {
            Instance instance = on.instance("web");
            var nginx = on.bootNginx(instance).get(0);
            Job request = nginx.start(Work.untilTold());
            instance.warnOfSpotInterruption(Instant.now().plusSeconds(120));
            send(on, "spot", Instant.now().plusSeconds(90));
            Await.until("nginx to be quiet", nginx::isQuiet);
            assertThat(state(on, 0)).isEqualTo("spot");

            request.finish();
            request.await(JobState.FINISHED);
            Await.until(
                    "the script to end", () -> command(on, instance).progress().isFinal());
            assertThat(on.run("status").exited(0).out()).contains("No drain in progress");

            on.group("web").scaleIn(instance);
            assertThat(state(on, 0)).isEqualTo("ended");
            command(on, instance).age(Duration.ofMinutes(10));
            assertThat(state(on, 0)).as("the dispatcher still joins it").isEqualTo("ended");
            command(on, instance).age(Duration.ofMinutes(6));
            assertThat(state(on, 0)).isEqualTo("no-command");

            // With no activity to go by, the dispatcher allows for the longest hold too: 40m35s in all.
            on.aws.faults().add(Fault.deny("DescribeScalingActivities"));
            command(on, instance).age(Duration.ofMinutes(23));
            assertThat(state(on, 1)).isEqualTo("ended");
            command(on, instance).age(Duration.ofMinutes(2));
            assertThat(state(on, 1)).isEqualTo("no-command");
        }
    }

    @Test
    void aFalseSpotWarningDoesNotStartTheClockOfTheScaleInThatFollows() throws IOException {
        try (Operated on =
                withoutDispatcher(Operated.NGINX.replace("steps:", "drainOnSpotInterruption: true, steps:"))) {
            Instance instance = on.instance("web");
            on.boot(instance);
            send(on, "spot", Instant.now().plusSeconds(80));
            Await.until(
                    "the script to end", () -> command(on, instance).progress().isFinal());
            assertThat(command(on, instance).progress().code()).isEqualTo(13);
            command(on, instance).age(Duration.ofMinutes(10), "Deadline");

            on.group("web").scaleIn(instance);

            assertThat(state(on, 0)).isEqualTo("no-command");
        }
    }

    @Test
    void aCommandThatHasEndedCountsThoughNoScalingActivityShows() throws IOException {
        try (Operated on = withoutDispatcher(Operated.NGINX)) {
            Instance instance = on.instance("web");
            on.boot(instance);
            on.group("web").scaleIn(instance);
            send(on, "drain", Instant.now().plusSeconds(600));
            Await.until(
                    "the script to end", () -> command(on, instance).progress().isFinal());
            on.aws
                    .api()
                    .add(
                            Service.AUTO_SCALING,
                            "DescribeScalingActivities",
                            request -> Fields.of("Activities", List.of()));

            assertThat(state(on, 0)).isEqualTo("ended");
        }
    }

    @Test
    void outcomesAreFoldedNarrowedAndNewestFirstAndTheirTextStaysText() throws IOException {
        try (Operated on = withoutDispatcher("dispatcher: shared\n" + DoctorChecksTest.STACK)) {
            record(on, "mail", "i-0000000a", "step-failed", Duration.ofHours(30));
            record(on, "jobs", "i-0000000b", "timed-out", Duration.ofHours(2));
            record(on, "jobs", "i-0000000b", "timed-out", Duration.ofHours(1));
            IntStream.range(0, 25)
                    .forEach(i ->
                            record(on, "mail", "i-000001%02d".formatted(i), "drained", Duration.ofMinutes(30 - i)));

            Ran all = on.run("status", "--limit", "2").exited(1);
            assertThat(all.out())
                    .contains("25 drained, 1 timed-out", "Raise --limit to see 24 more", "?[2J@|red text|@")
                    .containsSubsequence("i-00000124", "i-00000123")
                    .doesNotContain("\u001b", "i-00000122");
            assertThat(on.run("status", "--env", "mail", "--json")
                            .exited(0)
                            .json()
                            .path("counts"))
                    .hasToString("{\"drained\":25}");
            assertThat(on.run("status", "--env", "mail", "--since", "48h")
                            .exited(1)
                            .out())
                    .contains("1 step-failed");

            on.aws.faults().add(Fault.deny("FilterLogEvents"));
            assertThat(on.run("status").exited(1).out())
                    .containsPattern("unknown +you may not call logs:FilterLogEvents");
        }
    }

    @Test
    void eachTerminationIsShownOnceHoweverOftenItWasLogged() throws IOException {
        try (Operated on = withoutDispatcher(Operated.NGINX)) {
            // One drain was logged under two commands and two outcomes.
            recordDrain(on, "i-0000000a", "unconfirmed", "c-1", 60, 55, false);
            recordDrain(on, "i-0000000a", "drained", "c-2", 60, 50, true);
            recordDrain(on, "i-0000000a", "drained", "c-2", 60, 45, true);
            // An instance from a warm pool drained twice.
            recordDrain(on, "i-0000000b", "drained", "c-3", 60, 59, false);
            recordDrain(on, "i-0000000b", "drained", "c-4", 50, 49, false);
            // A drain from before the window was repeated within it.
            recordDrain(on, "i-0000000c", "timed-out", "c-5", 135, 125, false);
            recordDrain(on, "i-0000000c", "timed-out", "c-5", 135, 110, true);

            JsonNode status = on.run("status", "--since", "2h", "--lines", "0", "--json")
                    .exited(0)
                    .json();

            assertThat(status.path("counts")).hasToString("{\"drained\":3}");
            assertThat(status.path("outcomes").findValuesAsText("commandId")).containsExactly("c-4", "c-2", "c-3");
        }
    }

    @Test
    void aDrainWhoseEventIsLostIsRecordedByASweepAndShownOnce() throws Exception {
        try (Operated on = new Operated(Operated.NGINX)) {
            Instance instance = on.instance("web");
            on.bootNginx(instance);
            on.aws.eventBridge().lose(event -> event.path("source").asText().equals("aws.ssm"));
            on.group("web").scaleIn(instance);
            Await.until(
                    "the script to end",
                    () -> on.aws.ssm().agent(instance).invocations().stream()
                            .anyMatch(command -> command.progress().isFinal()));

            Await.until("a sweep to record it", () -> {
                on.aws.eventBridge().fireSchedule(on.rule("web")).join();
                return logged(on, "\"source\":\"history\"");
            });

            assertThat(on.run("status", "--json").exited(0).json().path("counts"))
                    .hasToString("{\"drained\":1}");
        }
    }

    /** The times are minutes ago. */
    private static void recordDrain(
            Operated on, String instance, String outcome, String command, int began, int logged, boolean fromHistory) {
        Instant now = Instant.now();
        ObjectNode line = JsonNodeFactory.instance
                .objectNode()
                .put("event", "outcome")
                .put("outcome", outcome)
                .put("environment", "web")
                .put("instance", instance)
                .put("commandId", command)
                .put("began", now.minusSeconds(60L * began).toString())
                .put("seconds", 60 * (began - logged));
        if (fromHistory) {
            line.put("source", "history");
        }
        on.aws
                .logs()
                .put(new Logs.Event(
                        now.minusSeconds(60L * logged), on.name("web", "logGroup"), "stream", line.toString()));
    }

    private static Operated withoutDispatcher(String config) throws IOException {
        Operated on = new Operated(config);
        on.aws.eventBridge().rules().values().forEach(rule -> rule.setEnabled(false));
        return on;
    }

    private static String state(Operated on, int status) {
        return Iterables.getOnlyElement(on.run("status", "--json")
                .exited(status)
                .json()
                .path("draining")
                .findValuesAsText("state"));
    }

    private static Invocation command(Operated on, Instance instance) {
        return Iterables.getLast(on.aws.ssm().agent(instance).invocations());
    }

    private static void send(Operated on, String mode, Instant deadline) {
        try (SsmClient ssm = Clients.of(SsmClient.builder(), on.aws, on.aws.operator())) {
            ssm.sendCommand(request -> request.documentName(on.name("web", "document"))
                    .instanceIds(on.instance("web").id())
                    .parameters(Map.of(
                            "GroupName", List.of(on.name("web", "group")),
                            "HookName", List.of(on.name("web", "hook")),
                            "Mode", List.of(mode),
                            "Deadline", List.of(Long.toString(deadline.getEpochSecond())))));
        }
    }

    private static boolean hasOutput(Operated on, Instance instance) {
        return on.aws.logs().groups().stream()
                .flatMap(group -> on.aws.logs().events(group).stream())
                .anyMatch(event -> event.stream().contains(instance.id())
                        && event.message().contains("nginx"));
    }

    private static boolean logged(Operated on, String text) {
        return on.aws.logs().events(on.name("web", "logGroup")).stream()
                .anyMatch(event -> event.message().contains(text));
    }

    private static void record(Operated on, String key, String instance, String outcome, Duration ago) {
        String line = Json.of(Map.of(
                        "event",
                        "outcome",
                        "outcome",
                        outcome,
                        "environment",
                        key,
                        "instance",
                        instance,
                        "reason",
                        "\u001b[2J@|red text|@"))
                .toString();
        on.aws.logs().put(new Logs.Event(Instant.now().minus(ago), on.name(key, "logGroup"), "stream", line));
    }
}
