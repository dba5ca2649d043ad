package dev.gracefuldrain.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.gracefuldrain.operations.standin.BeanstalkApis;
import dev.gracefuldrain.operations.standin.IdentityApis;
import dev.gracefuldrain.operations.standin.InstanceApis;
import dev.gracefuldrain.operations.standin.LogsApis;
import dev.gracefuldrain.operations.standin.WiringApis;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.events.Rule;
import dev.gracefuldrain.rehearsal.aws.iam.Policy;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.iam.Session;
import dev.gracefuldrain.rehearsal.aws.lambda.LambdaFunction;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.ExistingGroup;
import dev.gracefuldrain.rehearsal.stack.MockedProgram;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Stacks;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * A stack in a local AWS, with one instance in each environment, and an operator's command line for it. Each command
 * gets only the rights that the manual lists for it.
 */
final class Operated implements AutoCloseable {
    static final String ROLE = "app";
    static final String REGION = "eu-west-1";
    static final String NGINX = """
            environments:
              web: {autoScalingGroup: web-servers, attachPolicyToRole: app, steps: [nginx]}
            """;

    private static final Map<String, DeployedStack> DEPLOYED = new ConcurrentHashMap<>();
    static final List<String> SERVICES = List.of(
            "autoscaling", "cloudwatch", "ec2", "elasticbeanstalk", "events", "iam", "lambda", "logs", "ssm", "sts");

    final LocalAws aws;
    final WiringApis wiring;
    final InstanceApis instances;
    final BeanstalkApis beanstalk;
    final Path folder;

    private final DeployedStack stack;
    private final List<LocalInstance> machines = new ArrayList<>();
    private final Map<String, Instance> first = new HashMap<>();
    private final Map<String, String> awsKeys = new LinkedHashMap<>();
    private final String stackName;
    private String config;

    Operated(String config) throws IOException {
        this("test", config);
    }

    Operated(String stackName, String config) throws IOException {
        this.stackName = stackName;
        this.config = config;
        stack = DEPLOYED.computeIfAbsent(
                stackName + config,
                key -> MockedProgram.run(
                        stackName,
                        Stacks.raw(config.contains("aws:region") ? config : "aws:region: " + REGION + "\n" + config)));
        aws = LocalAws.start(stack);
        folder = Files.createTempDirectory("operated");
        new IdentityApis(aws);
        new LogsApis(aws);
        wiring = new WiringApis(aws);
        instances = new InstanceApis(aws);
        beanstalk = new BeanstalkApis(aws);
        stack.outputs().path("environments").properties().stream()
                .filter(entry -> entry.getValue().has("group"))
                .forEach(entry -> first.put(
                        entry.getKey(),
                        group(entry.getKey())
                                .launch(aws.iam()
                                        .role(entry.getValue()
                                                .path("instanceRole")
                                                .asText(ROLE)))));
        if (!config.contains("aws:region")) {
            set("region", REGION);
        }
        set("profile", "operator");
        set("sharedCredentialsFiles", "[\"" + folder.resolve("credentials") + "\"]");
        aimAt(aws.endpoint());
    }

    /** An output of an environment, such as its {@code hook} or {@code rule}. */
    String name(String key, String output) {
        return stack.outputs().path("environments").path(key).required(output).asText();
    }

    Group group(String key) {
        return aws.autoScaling().group(name(key, "group"));
    }

    Instance instance(String key) {
        return first.get(key);
    }

    Rule rule(String key) {
        return aws.eventBridge().rules().get(name(key, "rule"));
    }

    LambdaFunction function(String key) {
        return aws.lambda().functions().get(name(key, "function"));
    }

    Group addGroup(ExistingGroup group) {
        return aws.autoScaling().createGroup(group.name(), group.tags());
    }

    /** Gives an instance a machine that runs its commands. */
    LocalInstance boot(Instance instance) {
        Agent agent = aws.ssm().agent(instance);
        LocalInstance machine = Instances.start(InstanceOptions.defaults().reaching(agent.ports()));
        machines.add(machine);
        agent.runOn(machine);
        return machine;
    }

    Workloads bootNginx(Instance instance) {
        LocalInstance machine = boot(instance);
        return Instances.orSkip(() -> Workloads.start(machine, List.of(DrainStep.nginx())));
    }

    /** Changes the stack file, and deploys nothing. */
    void edit(String from, String to) {
        assertThat(config).contains(from);
        config = config.replace(from, to);
    }

    void set(String awsKey, String yaml) {
        awsKeys.put(awsKey, yaml);
    }

    void unset(String awsKey) {
        awsKeys.remove(awsKey);
    }

    void aimAt(URI endpoint) {
        set(
                "endpoints",
                SERVICES.stream()
                        .map(service -> service + ": \"" + endpoint + "\"")
                        .collect(Collectors.joining(", ", "[{", "}]")));
    }

    Ran run(String... args) {
        return answering("", args);
    }

    Ran answering(String typed, String... args) {
        return answering(new ByteArrayInputStream(typed.getBytes(UTF_8)), new StringWriter(), args);
    }

    Ran answering(InputStream typed, StringWriter out, String... args) {
        StringWriter err = new StringWriter();
        CommandLine line = Main.commandLine().setOut(new PrintWriter(out, true)).setErr(new PrintWriter(err, true));
        line.getSubcommands().get("drill").<DrillCommand>getCommand().confirmation.answers = typed;
        line.getSubcommands().get("release").<ReleaseCommand>getCommand().confirmation.answers = typed;
        line.getSubcommands().get("quiet").<OrderCommand>getCommand().confirmation.answers = typed;
        line.getSubcommands().get("resume").<OrderCommand>getCommand().confirmation.answers = typed;
        int status = line.execute(withStackFile(args).toArray(String[]::new));
        return new Ran(status, out.toString(), err.toString());
    }

    synchronized List<String> withStackFile(String... args) {
        try {
            writeCredentials(folder.resolve("credentials"), operator(args));
            String keys = awsKeys.entrySet().stream()
                    .map(key -> "aws:" + key.getKey() + ": " + key.getValue() + "\n")
                    .collect(Collectors.joining());
            Path file = Files.writeString(
                    folder.resolve("Pulumi." + stackName + ".yaml"),
                    "config:\n" + (List.of(args).contains("--from-aws") ? keys + region() : keys + config).indent(2));
            return Stream.concat(Stream.of(args), Stream.of("--config", file.toString()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void writeCredentials(Path file, Session session) throws IOException {
        Files.writeString(file, """
                    [operator]
                    aws_access_key_id = %s
                    aws_secret_access_key = %s
                    aws_session_token = %s
                    """.formatted(session.accessKeyId(), session.secretKey(), session.token()));
    }

    /** The config's own region, if it has one. */
    private String region() {
        return config.contains("aws:region") ? "aws:region: " + stack.region() + "\n" : "";
    }

    Session operator(String... args) throws IOException {
        return operator(aws, args);
    }

    static Session operator(LocalAws aws, String... args) throws IOException {
        String sids = "(?i)every|" + args[0]
                + (args[0].equals("drill") || List.of(args).contains("--probe") ? "|doctor" : "")
                + (args[0].matches("quiet|resume") ? "|quiet.*" : "")
                + (List.of(args).contains("--probe") ? "|probe.*" : "")
                + (List.of(args).contains("--from-aws") ? "|fromAws" : "");
        String manual = Files.readString(Path.of("docs/security.md"));
        ObjectNode policy =
                (ObjectNode) Json.parse(manual.replaceFirst("(?s).*?## Operators.*?```json(.*?)```.*", "$1"));
        policy.set(
                "Statement",
                Json.of(Json.items(policy.path("Statement")).stream()
                        .filter(each -> each.path("Sid").asText().matches(sids))
                        .toList()));
        Role role = aws.iam().role("operator-" + args[0]);
        role.putPolicy("manual", Policy.parse(policy.toString()));
        return aws.iam().issue(role, "operator", Duration.ofHours(1));
    }

    /** Writes its stack's file into a folder, for a command that is run there. */
    void saveStack(Path project, String... args) throws IOException {
        Files.copy(
                Path.of(Iterables.getLast(withStackFile(args))),
                project.resolve("Pulumi." + stackName + ".yaml"),
                StandardCopyOption.REPLACE_EXISTING);
    }

    /** The actions that the operator has called. */
    List<String> calls() {
        return aws.journal().calls().stream()
                .filter(call -> call.caller().equals("operator"))
                .map(Call::action)
                .toList();
    }

    @Override
    public void close() throws IOException {
        wiring.close();
        aws.close();
        machines.forEach(LocalInstance::close);
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
}
