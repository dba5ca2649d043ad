package dev.gracefuldrain.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.codegen.QuietScript;
import dev.gracefuldrain.codegen.ScriptProgram;
import dev.gracefuldrain.contract.QuietCommand;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fault in the script, or in what it runs on, loses no work. */
@Execution(CONCURRENT)
class OwnFaultsTest {
    /** A Python that was built without OpenSSL's headers, in the trial start and in the real one. */
    private static final String WITH_NO_SSL = """
            #!/bin/bash
            words=("$@")
            exec %s "${words[@]/#import /import sys; sys.modules.update(_ssl=None, _hashlib=None); import }"
            """;

    private static final DrainSpec SPEC = Scene.spec(DrainStep.processMatching("^worker "));

    /** While the file exists, opening a path with this ending fails as no code expects. */
    private static final String FAIL_TO_OPEN = """
            import os, sys
            def fail(event, arguments):
                if event == "open" and str(arguments[0]).endswith("%s") and os.path.exists("%s"):
                    raise RuntimeError("injected")
            sys.addaudithook(fail)
            """;

    @ParameterizedTest
    @ValueSource(strings = {"/PID/stat", "/PID/cgroup"})
    void anErrorInARoundNeitherEndsTheWaitNorStopsTheHeartbeats(String path) {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            TextFiles.write(scene.file("broken"), "");
            String prelude = FAIL_TO_OPEN.formatted(path.replace("PID", "" + worker.pid()), scene.file("broken"));
            scene.scaleIn();

            Drain drain = new Drain(scene.machine.start(scene.withPrelude(scene.command(SPEC, Map.of()), prelude)));

            scene.awaitCalls(Scene.HEARTBEAT, 2);
            scene.assertHeldBy(drain);
            scene.machine.run(Command.of("rm", scene.file("broken").toString())).orThrow();
            worker.finish();
            CommandResult result = drain.command().await();
            assertThat(result.stdout()).contains("\noutcome: drained");
            assertThat(worker.signals()).containsExactly("TERM");
            assertNamesARealLine(result.stderr());
        }
    }

    @Test
    void anErrorInReadingASupervisorLeavesItsProgramTheUsualSignal() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(Command.shell(
                            "exec -a 'python3 /usr/bin/supervisord' bash -c '(exec -a worker bash -c \"$SOURCE\"); true'")
                    .with(worker.environment()));
            worker.awaitStarts(1);
            scene.scaleIn();
            Command script = scene.withPrelude(scene.command(SPEC, Map.of()), FAIL_TO_OPEN.formatted("/environ", "/"));

            Drain drain = new Drain(scene.machine.start(script));

            scene.assertHeldBy(drain);
            worker.finish();
            assertThat(drain.command().await().stdout()).contains("\noutcome: drained");
            assertNamesARealLine(drain.command().stderr());
        }
    }

    private static void assertNamesARealLine(String traceback) {
        Matcher frame = Pattern.compile("File \"scripts/(drain/\\S+)\", line (\\d+), in (read_proc|write)\n")
                .matcher(traceback);
        assertThat(frame.find()).as(traceback).isTrue();
        assertThat(ScriptProgram.file(frame.group(1)).lines().toList().get(Integer.parseInt(frame.group(2)) - 1))
                .contains("open(");
    }

    @Test
    void processesThatComeAndGoAndCommandLinesThatAreNotUtf8DisturbNothing() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker");
            scene.machine.startDaemon(Command.shell(
                            "exec -a $'worker \\xff\\xfe' bash -c 'printf \"\\xc3(\" >/proc/$$/comm; eval \"$SOURCE\"'")
                    .with(worker.environment()));
            worker.awaitStarts(1);
            scene.machine.startDaemon(Command.shell("while :; do sh -c 'true | true' $'\\x80'; sleep 0.01; done"));

            Drain drain = scene.drain(Scene.spec(DrainStep.processMatching("^[[:lower:]]{6}[[:space:]].* -c ")));

            scene.assertHeldBy(drain);
            worker.finish();
            scene.assertReleasedBy(drain);
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void neitherVariablesNorFilesInTheWorkingFolderChangeWhatRuns() {
        try (Scene scene = Scene.withSystemd()) {
            String folder = scene.file("app").toString();
            String trap = "touch " + scene.file("ran");
            for (String module : List.of("re", "json", "sitecustomize", "drain/__init__")) {
                TextFiles.write(scene.file("app/" + module + ".py"), "import os; os.system('" + trap + "')");
            }
            for (String program : List.of("python3", "systemctl", "bash", "timeout", "start-up")) {
                TextFiles.write(scene.file("app/" + program), "#!/bin/sh\n" + trap + "\n")
                        .toFile()
                        .setExecutable(true);
            }
            Listener worker = scene.listener("worker");
            Units.startService(scene, "web", worker, "ExecStart=/bin/bash /run/listener");
            worker.finish();
            scene.scaleIn();
            DrainSpec spec = Scene.spec(DrainStep.systemd("web"), DrainStep.command("true", "true"));
            Command inApp = Command.of(
                    "env",
                    "-C",
                    folder,
                    "PATH=" + folder,
                    "PYTHONPATH=" + folder,
                    "PYTHONHOME=" + folder,
                    "BASH_ENV=" + folder + "/start-up",
                    "BASH_FUNC_exec%%=() { " + trap + "; }");

            scene.assertReleasedBy(
                    new Drain(scene.machine.start(scene.command(spec, Map.of()).under(inApp))));

            assertThat(scene.file("ran")).doesNotExist();
        }
    }

    @Test
    void aLineThatKillsEveryPythonSparesTheScript() {
        try (Scene scene = Scene.start()) {
            scene.usePython("/usr/bin/python3");

            scene.assertReleasedBy(scene.drain(
                    Scene.spec(DrainStep.command("pkill python; pkill -f python; true", "! pgrep -f python"))));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/usr/bin/absent", "/usr/bin/false"})
    void withNoUsablePythonNothingIsTouchedAndTheCureIsNamed(String python) {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            scene.usePython(python);
            String cure = "install Python 3.7 or later";

            assertThat(scene.send(SPEC, Map.of("Mode", "probe")).endsWith(16, "probe-failed"))
                    .contains("probe fail python", cure);
            assertThat(scene.drain(SPEC).endsWith(11, "step-failed")).contains("nothing was touched", cure);
            new Drain(scene.machine.start(scene.order(SPEC, QuietCommand.resume()))).endsWith(11, "step-failed");
            String hook = QuietScript.beforeDeploy(SPEC, Duration.ofMinutes(1), Duration.ofMinutes(1));
            new Drain(scene.machine.start(scene.hook(hook))).endsWith(0, "step-failed");
            assertThat(worker.signals()).isEmpty();
        }
    }

    @Test
    void aPythonWithNoSslDrainsAndLeavesAutoScalingToTheDispatcher() {
        try (Scene scene = Scene.start()) {
            Listener worker = scene.listener("worker").start("worker");
            Path python = TextFiles.write(scene.file("python3"), WITH_NO_SSL.formatted(Python.usual()));
            scene.machine.run(Command.of("chmod", "+x", python.toString())).orThrow();
            scene.usePython(python.toString());
            scene.environment.put(
                    "AWS_ENDPOINT_URL", scene.aws.endpoint().toString().replace("http:", "https:"));

            Drain drain = scene.drain(SPEC);
            scene.assertHeldBy(drain);
            worker.finish();

            assertThat(drain.endsWith(0, "drained")).contains("unknown url type: https", "so the dispatcher will");
            assertThat(worker.signals()).containsExactly("TERM");
        }
    }

    @Test
    void theLogBeginsWithTheVersionAndTheChecksumOfWhatRuns() {
        try (Scene scene = Scene.start()) {
            String log = scene.drain(SPEC).endsWith(12, "nothing-found");

            assertThat(log.lines().findFirst().orElseThrow())
                    .endsWith("graceful-drain " + ScriptProgram.version() + ", program sha256 "
                            + ScriptProgram.TERMINATE.packed().checksum());
        }
    }
}
