package dev.gracefuldrain.rehearsal.instance;

import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;

/**
 * A command in an instance, leading a new process group. As under the SSM agent, it is over only when it has exited
 * and every child has let go of its stdout and stderr.
 */
public final class RunningCommand {
    /** Each cat runs until its pipe has no writer left. The shell's own notices, such as "Killed", are dropped. */
    private static final String THROUGH_PIPES =
            "set -o pipefail; exec 4>&2 2>/dev/null; { \"$@\" 2>&1 >&3 3>&- 4>&- | cat >&4; } 3>&1 | cat";

    private final LocalInstance instance;
    private final Launch launch;
    private final Process process;
    private final CompletableFuture<CommandResult> result;

    RunningCommand(LocalInstance instance, List<String> enter, Launch launch) {
        this.instance = instance;
        this.launch = launch;
        ProcessBuilder builder = Command.shell(THROUGH_PIPES)
                .withArguments(enter)
                .withArguments(List.of("setsid", "bash", launch.script().toString()))
                .processBuilder()
                .redirectInput(Redirect.from(new File("/dev/null")))
                .redirectOutput(launch.stdout().toFile())
                .redirectError(launch.stderr().toFile());
        process = Uncheck.get(builder::start);
        result = process.onExit().thenApply(ended -> new CommandResult(ended.exitValue(), stdout(), stderr()));
    }

    /** Its pid inside the instance, which is also its process group's. */
    public long pid() {
        Await.until("a command to start", () -> launch.pid().isPresent() || !isAlive());
        return launch.pid().orElseThrow(() -> new IllegalStateException("a command did not start: " + stderr()));
    }

    public boolean isAlive() {
        return !result.isDone();
    }

    /** What it has printed so far. */
    public String stdout() {
        return TextFiles.read(launch.stdout());
    }

    public String stderr() {
        return TextFiles.read(launch.stderr());
    }

    public CompletableFuture<CommandResult> onExit() {
        return result.copy();
    }

    public CommandResult await() {
        return await(Await.PATIENCE);
    }

    /** Waits for its end, and fails with its output if that takes longer. */
    public CommandResult await(Duration limit) {
        Await.until(() -> "a command to end. It printed:\n" + stdout() + stderr(), limit, result::isDone);
        return result.join();
    }

    /** Waits until it has printed this text, and fails with its output if it ends first. */
    public void awaitOutput(String text) {
        Await.until(
                () -> '"' + text + "\" in:\n" + stdout(), Await.PATIENCE, () -> !isAlive() || stdout().contains(text));
        if (!stdout().contains(text)) {
            throw new IllegalStateException("a command ended without printing \"" + text + "\": " + result.join());
        }
    }

    /** SIGKILL to the whole process group, as the SSM agent sends on a timeout or a cancel. */
    public void killGroup() {
        if (isAlive()) {
            instance.signalIfAlive(-pid(), "KILL");
        }
    }
}
