package dev.gracefuldrain.rehearsal.aws;

import static dev.gracefuldrain.rehearsal.aws.Clients.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.monitoring.Logs;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.ssm.Ssm;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.testing.Instances;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.awssdk.services.ssm.model.CommandFilter;
import software.amazon.awssdk.services.ssm.model.GetCommandInvocationResponse;

@Execution(ExecutionMode.CONCURRENT)
class RunCommandTest {
    private static final Map<String, Object> ANY_TEXT = Map.of("type", "String", "default", "");

    private final LocalAws aws = LocalAws.start("eu-west-1");
    private final Instance instance = aws.ec2().launch(aws.iam().role("web"), Map.of());
    private final Agent agent = aws.ssm().agent(instance);
    private final SsmClient client = Clients.of(SsmClient.builder(), aws, aws.operator());
    private LocalInstance machine;

    @BeforeEach
    void allowRunCommand() {
        instance.role()
                .putPolicy("agent", Policy.allowing("ssm:UpdateInstanceInformation", "ssmmessages:*", "ec2messages:*"));
    }

    @AfterEach
    void close() {
        if (machine != null) {
            machine.close();
        }
        client.close();
        aws.close();
    }

    @Test
    void valuesAreSubstitutedAsTheAgentDoes() {
        boot();
        document(
                "cat <<'END'",
                "{{ Value }}",
                "in {{Value}} $$",
                "END",
                "echo $AWS_SSM_REGION_NAME ${AWS_REGION-none} ${HOME-none}");
        assertThat(ended(send("a$$b {{ Value }}")).standardOutputContent())
                .isEqualTo("a$$b {{ Value }}\nin a$b {{ Value }} $$\neu-west-1 none none\n");
        assertThat(ended(send("{{ssm:/secret}}")).standardErrorContent()).contains("Parameter Store");
    }

    @Test
    void exitCodesBecomeStatusesAndEvents() {
        boot();
        List<String> events = new CopyOnWriteArrayList<>();
        aws.account()
                .onEvent(event -> Json.text(event.at("/detail/instance-id"))
                        .ifPresent(id -> events.add(event.at("/detail/status").asText())));
        document("exit {{ Value }}");

        assertThat(Stream.of("0", "11", "137", "168")
                        .map(code -> ended(send(code)).statusAsString()))
                .containsExactly("Success", "Failed", "TimedOut", "Success");
        assertThat(events).startsWith("InProgress", "Success", "InProgress", "Failed");
    }

    @Test
    void onlyTheStartOfTheOutputIsKept() {
        boot();
        document("echo first; head -c 30000 /dev/zero | tr '\\0' x; echo last");
        assertThat(ended(send("")).standardOutputContent())
                .hasSize(24_000)
                .startsWith("first")
                .doesNotContain("last");
    }

    @Test
    void cancellingKillsTheWholeGroupWithNoWarning() {
        boot();
        document("trap 'echo warned' TERM; sleep 600 & echo ready; wait");
        String id = send("");
        awaitOutput("ready");
        assertThat(get(id).standardOutputContent())
                .as("output shows only once the step has ended")
                .isEmpty();

        client.cancelCommand(r -> r.commandId(id));

        assertThat(ended(id))
                .returns("Cancelled", found -> found.statusAsString())
                .returns("ready\n", found -> found.standardOutputContent());
    }

    @Test
    void theStepsTimeoutKillsIt() {
        boot();
        aws.ssm().putDocument("drain", content(Map.of("Value", ANY_TEXT), 5, "sleep 600"));
        assertThat(ended(send("")).statusDetails()).isEqualTo("ExecutionTimedOut");
    }

    @Test
    void aCommandWhoseInstanceDiesStaysInProgressUntilItExpires() {
        boot();
        document("echo ready; sleep 600");
        String id = send("");
        awaitOutput("ready");
        instance.crash();
        assertThat(get(id).statusAsString()).isEqualTo("InProgress");
        assertThat(refusal(() -> send(""))).contains("InvalidInstanceId");

        agent.invocations().get(0).age(Duration.ofHours(2));
        assertThat(get(id).statusDetails()).isEqualTo("DeliveryTimedOut");
    }

    @Test
    void outputReachesTheLogsOnlyIfTheRoleAllows() {
        boot();
        document("echo {{ Value }}");
        aws.logs().groups().add("scripts");
        instance.role().putPolicy("write", Policy.allowing("logs:CreateLogStream", "logs:PutLogEvents"));
        Consumer<String> run = value -> ended(client.sendCommand(r -> r.documentName("drain")
                        .instanceIds(instance.id())
                        .parameters(Map.of("Value", List.of(value)))
                        .cloudWatchOutputConfig(
                                logs -> logs.cloudWatchOutputEnabled(true).cloudWatchLogGroupName("scripts")))
                .command()
                .commandId());

        run.accept("dropped");
        instance.role().putPolicy("list", Policy.allowing("logs:DescribeLogGroups"));
        run.accept("kept");

        assertThat(aws.logs().events("scripts"))
                .singleElement()
                .returns("kept", Logs.Event::message)
                .matches(event -> event.stream().endsWith(instance.id() + "/run/stdout"));
    }

    @Test
    void anOfflineAgentLeavesACommandPendingAndAnUnregisteredOneRefusesIt() {
        boot();
        document("true");
        agent.setState(Agent.State.CONNECTION_LOST);
        String late = send("");
        agent.invocations().get(0).age(Duration.ofSeconds(121));
        String timely = send("");
        assertThat(get(timely).statusAsString()).isEqualTo("Pending");

        agent.setState(Agent.State.ONLINE);
        assertThat(ended(timely).statusAsString()).isEqualTo("Success");
        assertThat(get(late).statusAsString()).isEqualTo("Pending");

        instance.role().removePolicy("agent");
        assertThat(refusal(() -> send(""))).contains("InvalidInstanceId");
    }

    @Test
    void readsCanLagAndComeInPages() {
        document("true");
        agent.setReadLag(Duration.ofHours(1));
        List<String> ids = Stream.of("a", "b", "c").map(this::send).toList();
        assertThat(client.listCommands().commands()).isEmpty();
        assertThat(refusal(() -> get(ids.get(0)))).contains("InvocationDoesNotExist");

        agent.setReadLag(Duration.ZERO);
        assertThat(client.listCommandsPaginator(r -> r.maxResults(2)).commands().stream()
                        .map(command -> command.parameters().get("Value").get(0)))
                .containsExactly("c", "b", "a");
        assertThat(refusal(() -> client.listCommands(r -> r.instanceId(instance.id())
                        .filters(CommandFilter.builder()
                                .key("Status")
                                .value("Pending")
                                .build()))))
                .contains("ValidationException");
    }

    @Test
    void parametersAreChecked() {
        aws.ssm()
                .putDocument(
                        "drain",
                        content(
                                Map.of("Value", Map.of("type", "String", "allowedPattern", "^[a-z]+$", "maxChars", 3)),
                                60,
                                "true"));
        assertThat(Stream.of("A", "abcd", "a\n").map(value -> refusal(() -> send(value))))
                .allMatch(text -> text.contains("InvalidParameters"));
        assertThat(refusal(() -> client.sendCommand(r -> r.documentName("drain").instanceIds(instance.id()))))
                .contains("Missing");
        assertThat(refusal(() -> send("a".repeat(65_500)))).contains("MaxDocumentSizeExceeded");
    }

    @Test
    void aDocumentThatAwsWouldRefuseIsRefused() {
        Ssm ssm = aws.ssm();
        assertThatThrownBy(() -> ssm.putDocument("awseb-drain", content(Map.of(), 60, "true")))
                .hasMessageContaining("name");
        assertThatThrownBy(() -> document("echo {{ Other }}")).hasMessageContaining("not declared");
        assertThatThrownBy(() -> document("#".repeat(65_536))).hasMessageContaining("MaxDocumentSizeExceeded");
        assertThatThrownBy(() -> ssm.putDocument("drain", content(Map.of("a_b", ANY_TEXT), 60, "true")))
                .hasMessageContaining("a_b");
        for (String onlyForJava : List.of("^(?!a).*$", "^a{1,4000}$")) {
            assertThatThrownBy(() -> ssm.putDocument(
                            "drain",
                            content(Map.of("A", Map.of("type", "String", "allowedPattern", onlyForJava)), 60, "true")))
                    .hasMessageContaining("allowedPattern");
        }
    }

    private void boot() {
        machine = Instances.start(InstanceOptions.defaults());
        agent.runOn(machine);
    }

    private void document(String... lines) {
        aws.ssm().putDocument("drain", content(Map.of("Value", ANY_TEXT), 600, lines));
    }

    private static String content(Map<String, Object> parameters, int timeout, String... lines) {
        Map<String, Object> step = Map.of(
                "action",
                "aws:runShellScript",
                "name",
                "run",
                "inputs",
                Map.of("timeoutSeconds", timeout, "runCommand", lines));
        return Json.of(Map.of("schemaVersion", "2.2", "parameters", parameters, "mainSteps", List.of(step)))
                .toString();
    }

    private String send(String value) {
        return client.sendCommand(r -> r.documentName("drain")
                        .instanceIds(instance.id())
                        .timeoutSeconds(120)
                        .parameters(Map.of("Value", List.of(value))))
                .command()
                .commandId();
    }

    private GetCommandInvocationResponse get(String id) {
        return client.getCommandInvocation(r -> r.commandId(id).instanceId(instance.id()));
    }

    private GetCommandInvocationResponse ended(String id) {
        Await.until(
                "a command to end",
                () -> agent.invocations().stream()
                        .anyMatch(each ->
                                each.commandId().equals(id) && each.progress().isFinal()));
        return get(id);
    }

    private void awaitOutput(String line) {
        Await.until(
                line,
                () -> aws.account().notices().stream()
                        .anyMatch(notice -> notice.text().equals(line)));
    }
}
