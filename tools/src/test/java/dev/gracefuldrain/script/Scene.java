package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.engine.Run;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Group;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Hook;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Call;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Supervision;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Timing;
import dev.gracefuldrain.testing.Instances;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** One instance in a group of the local AWS, on which the document's script is run as the SSM agent would run it. */
public final class Scene implements AutoCloseable {
    public static final String HEARTBEAT = "RecordLifecycleActionHeartbeat";
    public static final String COMPLETE = "CompleteLifecycleAction";
    public static final String HOOK = "graceful-drain/test";

    /** Long enough for the script to poll many times and look once more. */
    private static final Duration A_WHILE = Duration.ofMillis(1500);

    public final LocalAws aws = LocalAws.start("eu-west-1");
    public final Group group;
    public final Instance instance;
    public final LocalInstance machine;
    public final Map<String, String> environment;
    private int scripts;
    private UnaryOperator<String> edit = script -> Python.runs(script, Python.usual());

    private Scene(String groupName, boolean systemd) {
        group = aws.autoScaling().createGroup(groupName);
        group.putHook(Hook.terminating(HOOK, Duration.ofMinutes(10)));
        instance = group.launch(aws.iam().administrator());
        environment = new HashMap<>(environmentOf(aws, instance));
        try {
            machine = Instances.start(InstanceOptions.defaults()
                    .withSystemd(systemd)
                    .reaching(
                            aws.endpoint().getPort(),
                            instance.metadata().endpoint().getPort()));
        } catch (RuntimeException | AssertionError e) {
            aws.close();
            throw e;
        }
    }

    /** The variables that the SSM agent gives a command, and those that keep its AWS clients on loopback. */
    static Map<String, String> environmentOf(LocalAws aws, Instance instance) {
        return Map.of(
                "AWS_SSM_INSTANCE_ID", instance.id(),
                "AWS_SSM_REGION_NAME", aws.account().region(),
                "AWS_ENDPOINT_URL", aws.endpoint().toString(),
                "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                        instance.metadata().endpoint().toString());
    }

    public static Scene start() {
        return inGroup("workers");
    }

    static Scene inGroup(String name) {
        return new Scene(name, false);
    }

    public static Scene withSystemd() {
        return new Scene("workers", true);
    }

    /** These steps, with the most frequent heartbeats that a hook allows: one each 6 s. */
    public static DrainSpec spec(DrainStep... steps) {
        return DrainSpec.of(steps)
                .withTiming(Timing.of(Duration.ofMinutes(10), Optional.of(Duration.ofSeconds(30)), Duration.ZERO));
    }

    public static Map<String, String> deadlineIn(int seconds) {
        return Map.of("Deadline", Long.toString(Instant.now().getEpochSecond() + seconds));
    }

    public Workloads workloads(DrainSpec spec) {
        return Instances.orSkip(() -> Workloads.start(machine, spec.steps()));
    }

    /** Restarted by systemd if the instance has one, and otherwise by a loop. */
    public Workloads supervisedWorkloads(DrainSpec spec) {
        Supervision supervision = machine.options().systemd() ? Supervision.SYSTEMD : Supervision.RESTARTING;
        return Instances.orSkip(() -> Workloads.start(machine, spec.steps(), supervision));
    }

    Listener listener(String name) {
        return Listener.prepare(machine, name);
    }

    /** A path that the instance and the test both see. */
    public Path file(String name) {
        return machine.folder().resolve(name);
    }

    /** Runs the later scripts on another Python. */
    public void usePython(String path) {
        edit = script -> Python.runs(script, path);
    }

    /** Returns the command with these lines of Python run before its program, in the same process. */
    public Command withPrelude(Command script, String python) {
        Path prelude = TextFiles.write(file("prelude-" + ++scripts + ".py"), python);
        String text = TextFiles.read(Path.of(script.arguments().get(0)));
        String start = "export DRAIN_START='";
        return executable(text.replace(start, start + "exec(open(\"" + prelude + "\").read(), {})\n"))
                .with(script.environment());
    }

    /** Puts lines of bash in the place of one of the instance's programs. */
    void replace(String program, String source) {
        Path file = file("bin/" + program);
        TextFiles.write(file, "#!/bin/bash\n" + source + "\n");
        machine.run(Command.shell(
                        "chmod +x \"$1\" && mount --no-mtab --bind \"$1\" \"/usr/bin/$2\"", file.toString(), program))
                .orThrow();
    }

    public Termination scaleIn() {
        return group.scaleIn(instance);
    }

    /** Scales the instance in, and sends the command. */
    public Drain drain(DrainSpec spec) {
        return drain(spec, Map.of());
    }

    public Drain drain(DrainSpec spec, Map<String, String> parameters) {
        scaleIn();
        return send(spec, parameters);
    }

    public Drain send(DrainSpec spec) {
        return send(spec, Map.of());
    }

    public Drain send(DrainSpec spec, Map<String, String> parameters) {
        return new Drain(machine.start(command(spec, parameters)));
    }

    public Command command(DrainSpec spec, Map<String, String> parameters) {
        Map<String, String> values = new HashMap<>(Map.of("GroupName", group.name(), "HookName", HOOK));
        values.putAll(parameters);
        return running(Documents.script(spec, values));
    }

    /** The command of the document that quiets and resumes. */
    public Command order(DrainSpec spec, Map<String, List<String>> parameters) {
        // As with the quiet command, the library is sent first, and the order follows whatever became of it.
        machine.run(running(Documents.libraryScript()));
        return running(Documents.quietScript(spec, parameters));
    }

    /** A deploy's hook, which gets none of the agent's variables. */
    public Command hook(String text) {
        return new Command(running(text).arguments(), Map.of("AWS_EC2_METADATA_DISABLED", "true"));
    }

    public Command running(String text) {
        return executable(edit.apply(text)).with(environment);
    }

    /** Another thread's child may briefly hold a file that this JVM has written, and Linux would then not run it. */
    private Command executable(String text) {
        Path script = file("script-" + ++scripts + ".sh");
        Path source = TextFiles.write(Path.of(script + ".txt"), text);
        Run.in(machine.folder(), "install", "-m", "700", source.toString(), script.toString())
                .succeeded();
        return Command.of(script.toString());
    }

    public List<Call> calls(String action) {
        return aws.journal().calls(action);
    }

    void awaitCalls(String action, int count) {
        Await.until(count + " calls of " + action, () -> calls(action).size() >= count);
    }

    public boolean isHeld() {
        return group.activities().get(0).isHeld();
    }

    /** Asserts that the drain, once it waits, goes on waiting. */
    public void assertHeldBy(Drain drain) {
        drain.awaitOutput("waiting for");
        letTimePass();
        assertThat(drain.command().isAlive()).as(drain.command().stdout()).isTrue();
        assertThat(isHeld()).isTrue();
    }

    /** Asserts that the drain ends clean, and that the instance itself lets the hook go. */
    public void assertReleasedBy(Drain drain) {
        drain.endsWith(0, "drained");
        assertThat(isHeld()).isFalse();
        assertThat(calls(COMPLETE)).anyMatch(Call::succeeded);
    }

    /** The release does not wait for systemd to note that a unit has ended. */
    public void assertEndsWithNoRestart(String unit) {
        Await.until("unit " + unit + " to end", () -> Units.state(this, unit).matches("inactive|failed"));
        assertThat(machine.run(Command.of("systemctl", "show", "--property=MainPID,NRestarts", unit))
                        .orThrow()
                        .lines())
                .containsOnly("MainPID=0", "NRestarts=0");
    }

    /** Gives something that must not happen the time to happen. */
    public static void letTimePass() {
        Uninterruptibles.sleepUninterruptibly(A_WHILE);
    }

    @Override
    public void close() {
        try (aws) {
            machine.close();
        }
    }
}
