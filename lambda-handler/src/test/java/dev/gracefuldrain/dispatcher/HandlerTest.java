package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.contract.CommandParameters;
import dev.gracefuldrain.dispatcher.LoopbackAws.Reply;
import dev.gracefuldrain.dispatcher.LoopbackAws.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** The whole function, with its real clients, against a server on loopback. */
@Execution(ExecutionMode.CONCURRENT)
class HandlerTest {
    private static final Environment JOBS = Environments.plain("jobs");
    private static final String EVENT = Events.lifecycle(JOBS.hook(), JOBS.group(), "i-1", "EC2");
    private static final Reply DENIED = Reply.queryError(403, "AccessDenied", "not authorized");

    private final LoopbackAws aws = new LoopbackAws();
    private final List<String> log = new CopyOnWriteArrayList<>();
    private final Instant start = Instant.now();
    private List<Environment> environments = List.of(JOBS);
    private Duration commandAge = Duration.ofSeconds(20);

    @BeforeEach
    void holdAnInstance() {
        aws.holds("i-1");
        aws.result(
                "DescribeAutoScalingGroups",
                groups(LoopbackAws.group(JOBS.group(), List.of("i-1"), "Terminating:Wait", "")));
        activityBegan(Duration.ofMinutes(2));
    }

    @AfterEach
    void stop() {
        aws.close();
    }

    @Test
    void aLifecycleEventSendsTheDocumentAfterProofOfTheHold() {
        handle(EVENT);

        assertThat(aws.actions())
                .containsExactly("RecordLifecycleActionHeartbeat", "ListCommands", "DescribeInstances", "SendCommand");
        assertThat(only("RecordLifecycleActionHeartbeat").form())
                .containsAllEntriesOf(Map.of(
                        "LifecycleHookName", "jobs-hook", "AutoScalingGroupName", "jobs-group", "InstanceId", "i-1"));
        JsonNode sent = only("SendCommand").json();
        assertThat(at(sent, "DocumentName")).isEqualTo("jobs-document");
        assertThat(at(sent, "InstanceIds", "0")).isEqualTo("i-1");
        assertThat(at(sent, "TimeoutSeconds")).isEqualTo("120");
        assertThat(at(sent, "CloudWatchOutputConfig", "CloudWatchLogGroupName"))
                .isEqualTo("/graceful-drain/stack/scripts");
        assertThat(List.of("GroupName", "HookName", "Mode"))
                .map(name -> at(sent, "Parameters", name, "0"))
                .containsExactly("jobs-group", "jobs-hook", "drain");
        assertThat(Instant.ofEpochSecond(Long.parseLong(at(sent, "Parameters", "Deadline", "0"))))
                .isBetween(start.plusSeconds(600), Instant.now().plusSeconds(601));
        assertThat(only("DescribeInstances").authorization())
                .contains("Credential=key/", "/eu-west-1/ec2/aws4_request");
        assertThat(only("DescribeInstances").token()).isEqualTo("token");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {"a \"b\" 'c' $$ $(d) `e` \\ & 日本語 %|false", "{{ssm:/secret}}|true", "~two\nlines~|true", "-|false"
            })
    void anyGroupNameArrivesIntactAndIsReadBack(String group, boolean encoded) {
        handle(Events.lifecycle(JOBS.hook(), group, "i-1", "EC2"));

        assertThat(only("RecordLifecycleActionHeartbeat").form()).containsEntry("AutoScalingGroupName", group);
        Map<String, List<String>> parameters =
                only("SendCommand").json().field("Parameters").orElseThrow().asObject().entrySet().stream()
                        .collect(Collectors.toMap(Map.Entry::getKey, entry -> List.of(at(entry.getValue(), "0"))));
        assertThat(parameters.get("GroupName")).containsExactly(encoded ? "-" : group);
        assertThat(CommandParameters.read("id", start, parameters).orElseThrow().group())
                .isEqualTo(group);
        assertThat(log).singleElement().asString().doesNotContain("\n");
        assertThat(at(line("sent"), "group")).isEqualTo(group);
    }

    @Test
    void anUncleanDrainIsLoggedAndPublishedBeforeItsRelease() {
        commandEnded("drain", "Failed", 10, "waiting\noutcome: timed-out: <!channel> nginx has 2 requests\n");
        List<String> loggedAtRelease = new CopyOnWriteArrayList<>();
        aws.on("CompleteLifecycleAction", request -> {
            loggedAtRelease.addAll(log);
            return Reply.query("CompleteLifecycleAction", "");
        });

        handle(statusEvent());

        assertThat(aws.actions()).endsWith("Publish", "CompleteLifecycleAction");
        assertThat(only("CompleteLifecycleAction").form()).containsEntry("LifecycleActionResult", "CONTINUE");
        JsonNode outcome = JsonNode.parser().parse(loggedAtRelease.get(0));
        assertThat(List.of("outcome", "environment", "instance", "commandId", "reason"))
                .map(name -> at(outcome, name))
                .containsExactly(
                        "timed-out",
                        "jobs",
                        "i-1",
                        "c-1",
                        "Work was left at the deadline: <!channel> nginx has 2 requests.");
        assertThat(metrics(outcome))
                .containsExactlyInAnyOrder(
                        "Drains [stack, timed-out]", "DrainSeconds [stack]", "UncleanDrains [stack]");

        assertThat(aws.requests("Publish").get(0).authorization())
                .as("signed for the topic's region")
                .contains("/us-east-2/sns/");
        JsonNode message =
                JsonNode.parser().parse(aws.requests("Publish").get(0).form().get("Message"));
        assertThat(List.of(at(message, "version"), at(message, "source"), at(message, "content", "textType")))
                .containsExactly("1.0", "custom", "client-markdown");
        assertThat(at(message, "content", "description"))
                .contains(
                        "jobs",
                        "i-1",
                        "&lt;!channel&gt;",
                        "*Account:* 444455556666, eu-west-1",
                        "`graceful-drain status i-1 --from-aws --region eu-west-1 --stack prod --env jobs`",
                        "*Next:* Run the unfinished jobs again.",
                        "<https://eu-west-1.console.aws.amazon.com/cloudwatch/home?region=eu-west-1#logsV2:log-groups/log-group/"
                                + "$252Fgraceful-drain$252Fstack$252Fscripts/log-events/c-1$252Fi-1$252Fdrain$252Fstdout|");
    }

    @ParameterizedTest
    @CsvSource({"17,cut-short", "18,uncovered"})
    void aLostJobAlarms(int exitCode, String outcome) {
        commandEnded("drain", "Failed", exitCode, "");

        handle(statusEvent());

        assertThat(metrics(line("outcome"))).contains("Drains [stack, " + outcome + "]", "UncleanDrains [stack]");
        assertThat(aws.actions()).endsWith("Publish", "CompleteLifecycleAction");
    }

    @Test
    void theMessageForUncoveredWorkEndsWithTheLinesToPaste() {
        String advice = "celery worker, ".repeat(60) + "add `- sidekiq` to steps, or ignore: [sidekiq]";
        commandEnded("drain", "Failed", 18, "outcome: uncovered: " + advice + "\n");

        handle(statusEvent());

        JsonNode message = JsonNode.parser().parse(only("Publish").form().get("Message"));
        assertThat(at(message, "content", "description")).contains(advice + "\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "someone else ended the lifecycle action",
                "this instance is bound for Warmed:Running, and would come back quiet"
            })
    void aSkippedDrainIsRecordedWithItsOwnCause(String cause) {
        commandEnded("drain", "Failed", 15, "outcome: skipped: " + cause + "\n");

        handle(statusEvent());

        assertThat(at(line("outcome"), "reason")).isEqualTo("The drain was skipped: " + cause + ".");
    }

    @Test
    void aFailedPublishDoesNotHoldTheInstance() {
        commandEnded("drain", "Failed", 12, "");
        aws.always("Publish", DENIED);

        handle(statusEvent());

        assertThat(aws.actions()).endsWith("Publish", "CompleteLifecycleAction");
        assertThat(at(line("error"), "message")).contains("sns:Publish", "AccessDenied");
    }

    @Test
    void aPublishThatHangsDoesNotHoldTheInstance() {
        commandEnded("drain", "Failed", 12, "");
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        aws.on("Publish", request -> reply.join());

        handle(statusEvent());

        reply.complete(DENIED);
        assertThat(aws.requests("CompleteLifecycleAction")).hasSize(1);
        assertThat(at(line("error"), "message")).contains("not published", "timed out");
    }

    @Test
    void aCleanDrainThatReleasedItselfIsRecordedWithNoAlarm() {
        commandEnded("drain", "Success", 0, "outcome: drained\n");
        notHeld();

        handle(statusEvent());

        assertThat(metrics(line("outcome")))
                .containsExactlyInAnyOrder("Drains [stack, drained]", "DrainSeconds [stack]");
        assertThat(aws.actions()).doesNotContain("Publish", "CompleteLifecycleAction");
    }

    @Test
    void aCleanDrainsReasonIsWhatItsScriptSaid() {
        String detail = "Waited 41 s for sidekiq (3 jobs), nginx. Left running: redis, zabbix-agent.";
        commandEnded("drain", "Success", 0, "outcome: drained: " + detail + "\n");
        notHeld();

        handle(Events.commandEnded("c-1", "i-1", "Success", start));

        assertThat(at(line("outcome"), "reason")).isEqualTo(detail);
    }

    @Test
    void aCleanDrainWhoseOutputCannotBeReadIsStillRecorded() {
        commandEnded("drain", "Success", 0, "");
        aws.always("GetCommandInvocation", Reply.jsonError("AccessDeniedException"));
        notHeld();

        handle(Events.commandEnded("c-1", "i-1", "Success", start));

        assertThat(at(line("outcome"), "reason")).isEqualTo("No work is known to be left.");
    }

    @Test
    void anUnverifiedDrainThatReleasedItselfIsRecordedWithNoAlarm() {
        commandEnded("drain", "Failed", 19, "outcome: unverified: poller gave no sign\n");
        notHeld();

        handle(statusEvent());

        assertThat(metrics(line("outcome")))
                .containsExactlyInAnyOrder("Drains [stack, unverified]", "DrainSeconds [stack]");
        assertThat(aws.actions()).doesNotContain("Publish", "SendCommand", "CompleteLifecycleAction");
    }

    @Test
    void aProbeIsNeitherAnOutcomeNorADrain() {
        commandEnded("probe", "Success", 0, "");

        handle(statusEvent());
        assertThat(aws.actions()).containsOnly("ListCommands");

        handle(EVENT);
        assertThat(aws.actions()).contains("SendCommand").doesNotContain("CompleteLifecycleAction");
    }

    @ParameterizedTest
    @CsvSource({"Pending,-1", "Delayed,-1", "InProgress,-1", "SomethingNew,0"})
    void aCommandThatHasNotEndedKeepsTheInstanceHeld(String status, int code) {
        commandEnded("drain", status, code, "");
        handle(EVENT);
        assertThat(log).singleElement().asString().contains("waiting");
    }

    @Test
    void aCommandThatFailedWithoutRunningIsNotTakenForAClean0() {
        commandEnded("drain", "Failed", 0, "");
        handle(EVENT);
        assertThat(aws.actions()).endsWith("SendCommand");
    }

    @Test
    void anEndThatSsmDoesNotShowYetIsLeftToLambdasRetryButNeverBecomesADeadLetter() {
        commandEnded("drain", "Success", 0, "");
        aws.always("GetCommandInvocation", Reply.jsonError("InvocationDoesNotExist"));

        assertThatThrownBy(() -> handle(statusEvent())).hasMessageContaining("does not show");
        handle(Events.commandEnded("c-1", "i-1", "Success", start.minusSeconds(180)));

        assertThat(log).noneMatch(line -> line.contains("DispatcherErrors"));
    }

    @Test
    void aMissingPermissionFailsTheEventNamingTheAction() {
        aws.always("SendCommand", Reply.jsonError("AccessDeniedException"));

        assertThatThrownBy(() -> handle(EVENT)).hasMessageContaining("ssm:SendCommand: AccessDeniedException");

        assertThat(metrics(line("error"))).containsExactly("DispatcherErrors [stack]");
        assertThat(aws.actions()).doesNotContain("CompleteLifecycleAction");
    }

    @Test
    void aLateEventForADeletedGroupIsHarmlessThoughIamDeniesIt() {
        aws.always("RecordLifecycleActionHeartbeat", DENIED);
        assertThatThrownBy(() -> handle(EVENT)).hasMessageContaining("autoscaling:RecordLifecycleActionHeartbeat");
        log.clear();

        aws.result("DescribeAutoScalingGroups", groups(""));
        handle(EVENT);

        assertThat(log).singleElement().asString().contains("ignored");
    }

    @Test
    void anotherHookOrAnUnknownEventCostsNoCall() {
        handle(Events.lifecycle("jobs-hook-eu", JOBS.group(), "i-1", "EC2"));
        handle("{\"source\":\"aws.new\"}");

        assertThat(aws.actions()).isEmpty();
        assertThat(log).hasSize(2).allMatch(line -> line.contains("ignored"));
    }

    @Test
    void throttlingAndServerErrorsAreRetried() {
        failsOnce(
                "RecordLifecycleActionHeartbeat",
                Reply.queryError(400, "Throttling", "Rate exceeded"),
                Reply.query("RecordLifecycleActionHeartbeat", ""));
        failsOnce("ListCommands", Reply.jsonError("ThrottlingException"), Reply.ok("{}"));
        failsOnce(
                "DescribeInstances",
                new Reply(503, "Service Unavailable"),
                LoopbackAws.instances(Map.of("i-1", "stopped"), ""));
        failsOnce(
                "CompleteLifecycleAction",
                Reply.queryError(500, "ResourceContention", "busy"),
                Reply.query("CompleteLifecycleAction", ""));

        handle(EVENT);

        assertThat(at(line("outcome"), "outcome")).isEqualTo("gone");
        assertThat(at(line("released"), "instance")).isEqualTo("i-1");
    }

    @Test
    void anInstanceIsAliveUnlessEc2SaysOtherwise() {
        aws.always(
                "DescribeInstances",
                new Reply(
                        403,
                        "<Response><Errors><Error><Code>UnauthorizedOperation</Code></Error></Errors></Response>"));
        handle(EVENT);
        aws.always("DescribeInstances", Reply.ok("<html/>"));
        handle(EVENT);

        assertThat(aws.requests("SendCommand")).hasSize(2);
        assertThat(at(line("error"), "message")).isEqualTo("ec2:DescribeInstances: UnauthorizedOperation");
    }

    @Test
    void ec2IsAskedInBatchesAndToItsLastPage() {
        aws.on(
                "DescribeInstances",
                request -> request.form().containsKey("NextToken")
                        ? LoopbackAws.instances(Map.of("i-2", "pending", "i-3", "something-new"), "")
                        : LoopbackAws.instances(
                                Map.of("i-1", "running", "i-4", "shutting-down"), "<nextToken>more</nextToken>"));
        Set<String> asked = IntStream.range(0, 250).mapToObj(i -> "i-" + i).collect(Collectors.toSet());

        Set<String> dead = new Ec2Api(new Connection(aws.variables())).dead(asked);

        assertThat(dead).hasSize(247).doesNotContain("i-1", "i-2", "i-3");
        assertThat(aws.requests("DescribeInstances"))
                .hasSize(4)
                .noneMatch(request -> request.form().containsKey("Filter.1.Value.201"));
    }

    @ParameterizedTest
    @CsvSource({"0,0,true", "600,0,false", "0,600,false", "200,100,true"})
    void anUnreachableInstanceIsGivenUpFiveMinutesAfterItsLoadBalancersLetGo(
            int targetGroup, int classic, boolean released) {
        activityBegan(Duration.ofMinutes(10));
        aws.always("ListCommands", Reply.jsonError("InvalidInstanceId"));
        aws.always("SendCommand", Reply.jsonError("InvalidInstanceId"));
        aws.result(
                "DescribeAutoScalingGroups",
                groups(
                        LoopbackAws.group(
                                JOBS.group(),
                                List.of("i-1"),
                                "Terminating:Wait",
                                "<TargetGroupARNs><member>arn</member></TargetGroupARNs><LoadBalancerNames><member>old</member></LoadBalancerNames>")));
        aws.result(
                "DescribeTargetGroupAttributes",
                "<Attributes><member><Key>slow_start.duration_seconds</Key><Value>900</Value></member>"
                        + "<member><Key>deregistration_delay.timeout_seconds</Key><Value>" + targetGroup
                        + "</Value></member></Attributes>");
        aws.result(
                "DescribeLoadBalancerAttributes",
                "<LoadBalancerAttributes><ConnectionDraining><Enabled>true</Enabled><Timeout>" + classic
                        + "</Timeout></ConnectionDraining></LoadBalancerAttributes>");

        handle(Events.schedule());

        assertThat(aws.requests("CompleteLifecycleAction")).hasSize(released ? 1 : 0);
        assertThat(aws.requests("Publish").stream()
                        .anyMatch(request ->
                                request.form().get("Message").contains("$252Faws$252Flambda$252Fdispatcher")))
                .isEqualTo(released);
        assertThat(log).noneMatch(line -> line.contains("DispatcherErrors"));
    }

    @Test
    void anAgentThatIsLostIsFoundBehindAnEmptyPage() {
        activityBegan(Duration.ofMinutes(4));
        commandAge = Duration.ofMinutes(3);
        commandEnded("drain", "InProgress", -1, "");
        Map<String, Object> lost =
                Map.of("PingStatus", "ConnectionLost", "LastPingDateTime", start.getEpochSecond() - 3600);
        aws.on(
                "DescribeInstanceInformation",
                request -> Reply.ok(Json.write(
                        request.json().field("NextToken").isPresent()
                                ? Map.of("InstanceInformationList", List.of(lost))
                                : Map.of("InstanceInformationList", List.of(), "NextToken", "more"))));

        handle(EVENT);

        assertThat(aws.actions()).endsWith("SendCommand");
    }

    @Test
    void withoutScriptLogsNoOutputIsAskedForAndTheMessageLinksToTheDispatchersLog() {
        environments = List.of(Environments.with(JOBS, JOBS.document(), true, false));
        handle(EVENT);
        assertThat(only("SendCommand").json().field("CloudWatchOutputConfig")).isEmpty();

        commandEnded("drain", "Failed", 10, "");
        handle(statusEvent());
        assertThat(only("Publish").form().get("Message"))
                .contains("$252Faws$252Flambda$252Fdispatcher")
                .doesNotContain("scripts");
    }

    @Test
    void throttlingThatOutlastsTheRetriesLeavesTheEndOfACommandToTheSweep() {
        aws.always("ListCommands", Reply.jsonError("ThrottlingException"));

        handle(statusEvent());

        assertThat(aws.requests("ListCommands")).hasSize(2);
        assertThat(at(line("deferred"), "message")).contains("ssm:ListCommands: ThrottlingException");
    }

    @Test
    void aRefusingInstanceWhoseHoldCannotBeDatedRaisesTheAlarm() {
        aws.always("SendCommand", Reply.jsonError("InvalidInstanceId"));
        aws.result("DescribeScalingActivities", "<Activities/>");

        handle(Events.schedule());

        assertThat(at(line("error"), "message")).contains("no scaling activity", "release");
    }

    @Test
    void aFailureThatOutlastsTheLongestHoldRaisesTheAlarm() {
        activityBegan(Duration.ofHours(2));
        aws.always("ListCommands", new Reply(500, "{}"));

        handle(Events.schedule());

        assertThat(at(line("error"), "message")).contains("overdue", "ssm:ListCommands");
    }

    @Test
    void aSweepPagesThroughAFleetAndItsWarmPoolsAndRepairsItsHooks() {
        environments = IntStream.range(0, 6)
                .mapToObj(i -> Environments.beanstalk("env" + i))
                .toList();
        String stranger = LoopbackAws.group(
                "stranger", List.of("i-9"), "Terminating:Wait", LoopbackAws.beanstalkTag("other-prod"));
        String deleting = LoopbackAws.group(
                "deleting",
                List.of(),
                "",
                LoopbackAws.beanstalkTag("env4-prod") + "<Status>Delete in progress</Status>");
        String rebuilt = LoopbackAws.group(
                "rebuilt",
                List.of("i-2"),
                "SomethingNew",
                LoopbackAws.beanstalkTag("env5-prod")
                        + "<WarmPoolConfiguration><PoolState>Hibernated</PoolState></WarmPoolConfiguration>");
        aws.on("DescribeAutoScalingGroups", request -> {
            boolean firstPage =
                    !request.form().containsKey("NextToken") && !request.form().containsValue("rebuilt");
            return Reply.query(
                    request.action(),
                    firstPage ? groups(stranger + deleting) + "<NextToken>more</NextToken>" : groups(rebuilt));
        });
        paged(
                "DescribeWarmPool",
                "<Instances/>",
                "<Instances><member><InstanceId>i-1</InstanceId><LifecycleState>Warmed:Pending:Wait</LifecycleState></member></Instances>");
        aws.result(
                "DescribeLifecycleHooks",
                "<LifecycleHooks><member><LifecycleHookName>theirs</LifecycleHookName></member></LifecycleHooks>");
        aws.result("PutLifecycleHook", "");

        handle(Events.schedule());

        assertThat(aws.requests("DescribeAutoScalingGroups").get(0).form())
                .containsEntry("Filters.member.1.Name", "tag-key");
        assertThat(only("PutLifecycleHook").form())
                .containsAllEntriesOf(Map.of(
                        "AutoScalingGroupName",
                        "rebuilt",
                        "LifecycleHookName",
                        "env5-hook",
                        "HeartbeatTimeout",
                        "300",
                        "DefaultResult",
                        "CONTINUE",
                        "LifecycleTransition",
                        "autoscaling:EC2_INSTANCE_TERMINATING"));
        assertThat(only("RecordLifecycleActionHeartbeat").form()).containsEntry("InstanceId", "i-1");
        assertThat(at(line("outcome"), "outcome")).isEqualTo("skipped");
        assertThat(metrics(line("hook-repaired"))).containsExactly("HooksRepaired [stack]");
        assertThat(metrics(line("sweep"))).containsExactly("Sweeps [stack]");
    }

    @Test
    void aSweepDrainsAnInstanceWhosePoolBecameAStoppedOneAfterTheListing() {
        aws.on("DescribeAutoScalingGroups", request -> {
            String state = aws.requests(request.action()).size() == 1 ? "Running" : "Stopped";
            String pool = "<WarmPoolConfiguration><PoolState>" + state + "</PoolState></WarmPoolConfiguration>";
            return Reply.query(request.action(), groups(LoopbackAws.group(JOBS.group(), List.of(), "", pool)));
        });
        aws.result(
                "DescribeWarmPool",
                "<Instances><member><InstanceId>i-1</InstanceId><LifecycleState>Warmed:Pending:Wait</LifecycleState></member></Instances>");

        handle(Events.schedule());

        assertThat(aws.actions()).contains("SendCommand").doesNotContain("CompleteLifecycleAction");
    }

    @Test
    void aHoldsActivityIsFoundOnALaterPage() {
        paged("DescribeScalingActivities", activities("i-12", start), activities("i-1", start.minusSeconds(5)));

        commandEnded("drain", "Success", 0, "");

        handle(Events.schedule());

        assertThat(aws.actions())
                .as("the command is older than the hold")
                .contains("SendCommand")
                .doesNotContain("CompleteLifecycleAction");
    }

    @Test
    void oneFailingInstanceDoesNotBlockTheOthers() {
        List<String> ids = IntStream.range(0, 60).mapToObj(i -> "i-" + i).toList();
        aws.result("DescribeAutoScalingGroups", groups(LoopbackAws.group(JOBS.group(), ids, "Terminating:Wait", "")));
        aws.always(
                "DescribeInstances",
                LoopbackAws.instances(ids.stream().collect(Collectors.toMap(id -> id, id -> "running")), ""));
        aws.on(
                "RecordLifecycleActionHeartbeat",
                request -> request.form().containsValue("i-7") ? DENIED : Reply.query(request.action(), ""));

        handle(Events.schedule());

        assertThat(aws.requests("SendCommand")).hasSize(59);
        assertThat(at(line("error"), "instance")).isEqualTo("i-7");
        assertThat(aws.requests("DescribeInstances")).hasSize(1);
        assertThat(aws.requests("ListCommands"))
                .as("one for all that wait, and one for the history")
                .hasSize(2);
        assertThat(at(line("sweep"), "held")).isEqualTo("59");
    }

    @Test
    void aSweepThatCannotListServesWhatItCanAndDoesNotCountAsOne() {
        environments = List.of(JOBS, Environments.beanstalk("shop"));
        aws.on(
                "DescribeAutoScalingGroups",
                request -> request.form().containsKey("Filters.member.1.Name")
                        ? DENIED
                        : Reply.query(
                                "DescribeAutoScalingGroups",
                                groups(LoopbackAws.group(JOBS.group(), List.of("i-1"), "Terminating:Wait", ""))));

        assertThatThrownBy(() -> handle(Events.schedule()))
                .hasMessageContaining("autoscaling:DescribeAutoScalingGroups");

        assertThat(aws.actions()).contains("SendCommand");
        assertThat(log).noneMatch(line -> line.contains("Sweeps"));
    }

    @ParameterizedTest
    @CsvSource({"shop-prod,1", "other-prod,0"})
    void aSpotWarningFindsItsEnvironmentByTag(String tag, int commands) {
        environments = List.of(Environments.beanstalk("shop"));
        aws.result(
                "DescribeAutoScalingInstances",
                "<AutoScalingInstances><member><AutoScalingGroupName>rebuilt</AutoScalingGroupName>"
                        + "<LifecycleState>InService</LifecycleState></member></AutoScalingInstances>");
        aws.result(
                "DescribeAutoScalingGroups",
                groups(LoopbackAws.group("rebuilt", List.of("i-1"), "InService", LoopbackAws.beanstalkTag(tag))));

        handle(Events.spotWarning("i-1", start));

        assertThat(aws.requests("SendCommand"))
                .hasSize(commands)
                .allMatch(
                        request -> at(request.json(), "Parameters", "Mode", "0").equals("spot"));
    }

    private void handle(String event) {
        Map<String, String> variables = new HashMap<>(aws.variables());
        variables.put("DRAIN_SETTINGS", LoopbackAws.settings(environments));
        new Handler(variables, log::add).handle(Events.stream(event), Duration.ofMinutes(2));
    }

    private String statusEvent() {
        return Events.commandEnded("c-1", "i-1", "Failed", start);
    }

    private void commandEnded(String mode, String status, int code, String output) {
        Map<String, Object> command = Map.of(
                "CommandId",
                "c-1",
                "RequestedDateTime",
                start.minus(commandAge).getEpochSecond(),
                "DocumentName",
                JOBS.document(),
                "InstanceIds",
                List.of("i-1"),
                "Status",
                status,
                "Parameters",
                Map.of(
                        "GroupName",
                        List.of(JOBS.group()),
                        "HookName",
                        List.of(JOBS.hook()),
                        "Mode",
                        List.of(mode),
                        "Deadline",
                        List.of(String.valueOf(start.getEpochSecond() + 580))));
        Map<String, Object> unrelated = Map.of("CommandId", "patching", "RequestedDateTime", start.getEpochSecond());
        aws.on(
                "ListCommands",
                request -> Reply.ok(Json.write(
                        request.json().field("NextToken").isPresent()
                                ? Map.of("Commands", List.of(command))
                                : Map.of("Commands", List.of(unrelated), "NextToken", "more"))));
        aws.always(
                "GetCommandInvocation",
                Reply.ok(Json.write(Map.of("Status", status, "ResponseCode", code, "StandardOutputContent", output))));
    }

    private void notHeld() {
        aws.always(
                "RecordLifecycleActionHeartbeat",
                Reply.queryError(400, "ValidationError", "No active Lifecycle Action found with instance ID i-1"));
    }

    private void activityBegan(Duration ago) {
        aws.result("DescribeScalingActivities", activities("i-1", start.minus(ago)));
    }

    private static String activities(String instance, Instant began) {
        return "<Activities><member><Description>Terminating EC2 instance: %s</Description><StartTime>%s</StartTime></member></Activities>"
                .formatted(instance, began);
    }

    private static String groups(String members) {
        return "<AutoScalingGroups>" + members + "</AutoScalingGroups>";
    }

    private void paged(String action, String first, String second) {
        aws.on(
                action,
                request -> Reply.query(
                        action,
                        request.form().containsKey("NextToken") ? second : first + "<NextToken>more</NextToken>"));
    }

    private void failsOnce(String action, Reply failure, Reply success) {
        aws.on(action, request -> aws.requests(action).size() == 1 ? failure : success);
    }

    private Request only(String action) {
        assertThat(aws.requests(action)).hasSize(1);
        return aws.requests(action).get(0);
    }

    private JsonNode line(String event) {
        List<JsonNode> lines = log.stream()
                .map(text -> JsonNode.parser().parse(text))
                .filter(line -> at(line, "event").equals(event))
                .toList();
        assertThat(lines).as("%s in %s", event, log).hasSize(1);
        return lines.get(0);
    }

    /** Each embedded metric with its dimensions' values, as CloudWatch would extract it. */
    private static List<String> metrics(JsonNode line) {
        assertThat(Long.parseLong(at(line, "_aws", "Timestamp"))).isGreaterThan(1_700_000_000_000L);
        return line.field("_aws").flatMap(meta -> meta.field("CloudWatchMetrics")).orElseThrow().asArray().stream()
                .map(directive -> {
                    assertThat(at(directive, "Namespace")).isEqualTo("GracefulDrain");
                    String name = at(directive, "Metrics", "0", "Name");
                    assertThat(line.field(name).filter(JsonNode::isNumber)).isPresent();
                    List<JsonNode> dimensions = directive
                            .field("Dimensions")
                            .flatMap(sets -> sets.index(0))
                            .orElseThrow()
                            .asArray();
                    return name + " "
                            + dimensions.stream()
                                    .map(dimension -> at(line, dimension.asString()))
                                    .toList();
                })
                .toList();
    }

    private static String at(JsonNode root, String... path) {
        JsonNode node = root;
        for (String step : path) {
            node = (node.isArray() ? node.index(Integer.parseInt(step)) : node.field(step)).orElseThrow();
        }
        return node.text();
    }
}
