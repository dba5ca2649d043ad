package dev.gracefuldrain.rehearsal.instance;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A machine to drain: its own processes, loopback network and {@code /run}. It sees the host's programs read-only, and
 * shares the host's temporary files. Commands run as its root. All of it ends on {@link #close}, or with the JVM.
 */
public final class LocalInstance implements AutoCloseable {
    private static final Pattern FILE_PART = Pattern.compile("(?s).{1,30000}");
    private final InstanceOptions options;
    private final Path folder;
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();
    private final List<RunningCommand> commands = new ArrayList<>();
    private int launches;
    private Instant bootedAt = Instant.now();
    private @Nullable Boot boot;
    private @Nullable Relay relay;
    private @Nullable Instant killedAt;

    private LocalInstance(InstanceOptions options, Path folder) {
        this.options = options;
        this.folder = folder;
    }

    /**
     * Boots an instance.
     *
     * @throws IsolationUnavailableException if this machine cannot make namespaces
     * @throws SystemdUnavailableException if systemd is wanted and cannot boot here
     * @throws MissingProgramException if systemd is wanted and is not installed
     */
    public static LocalInstance start(InstanceOptions options) {
        checkMachine(options);
        Path folder = Uncheck.get(() -> Files.createTempDirectory("instance-").toRealPath());
        LocalInstance instance = new LocalInstance(options, folder);
        try {
            instance.tether(Command.shell(
                    "read -r _; flock \"$1\" rm -rf --one-file-system -- \"$1\"", instance.folder.toString()));
            instance.boot();
            return instance;
        } catch (RuntimeException e) {
            instance.close();
            throw e;
        }
    }

    private static void checkMachine(InstanceOptions options) {
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new IsolationUnavailableException("this is " + System.getProperty("os.name") + ", not Linux");
        }
        new Program("setsid", "util-linux").require();
        if (options.systemd()) {
            Program.SYSTEMD.require();
            if (options.isolation() == Isolation.NONE) {
                throw new SystemdUnavailableException(Isolation.FLAG + " was given");
            }
        }
    }

    private synchronized void boot() {
        boot = Boot.start(options, folder);
        bootedAt = Instant.now();
        killedAt = null;
        if (options.systemd()) {
            Await.until("systemd to boot", () -> {
                if (!isRunning(1)) {
                    throw new SystemdUnavailableException("it exited as it started");
                }
                return run(Command.of("systemctl", "is-active", "default.target"))
                                .exitCode()
                        == 0;
            });
        }
        if (isIsolated() && !options.hostPorts().isEmpty()) {
            relay();
        }
    }

    public InstanceOptions options() {
        return options;
    }

    /** A folder with the same path inside and on the host. It outlives a kill or a restart, and goes on close. */
    public Path folder() {
        return folder;
    }

    /** Starts a command as the SSM agent would. */
    public synchronized RunningCommand start(Command command) {
        RunningCommand running = new RunningCommand(this, currentBoot().enter(), launch(command));
        commands.removeIf(earlier -> !earlier.isAlive());
        commands.add(running);
        return running;
    }

    /** Runs a command to its end. */
    public CommandResult run(Command command) {
        return start(command).await();
    }

    /** Starts a long-lived process in a session of its own, as a child of init. */
    public Daemon startDaemon(Command command) {
        Launch launch = launch(command);
        run(Command.shell(
                        "setsid --fork bash \"$1\" >\"$2\" 2>&1",
                        launch.script().toString(),
                        launch.stdout().toString()))
                .orThrow();
        Await.until("a daemon to start", () -> launch.pid().isPresent());
        return new Daemon(launch.pid().orElseThrow(), launch.stdout());
    }

    /** Starts a process on the host that outlives a kill or a restart, as a database would. It ends on close. */
    public synchronized Path startBeside(Command command) {
        Launch launch = launch(command);
        tether(Command.shell(
                "bash \"$1\" </dev/null >\"$2\" 2>&1 & read -r _; kill -KILL %1; wait",
                launch.script().toString(), launch.stdout().toString()));
        return launch.stdout();
    }

    /** Answers on a Unix socket in the {@link #folder} from this JVM, until the instance is closed. */
    public void serveBeside(Path socket, ConnectionHandler handler) {
        ServerSocketChannel server = Sockets.serve(socket, handler);
        onClose(() -> Sockets.close(server));
    }

    /** Runs this when the instance is closed, after its processes have gone. */
    public synchronized void onClose(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    /** Makes a path such as /var/pids/web.pid free to be written inside, until a restart. The host does not change. */
    public void claim(String path) {
        String source = isIsolated() ? TextFiles.resource(LocalInstance.class, "claim.sh") : "mkdir -p -- \"${1%/*}/\"";
        run(Command.shell(source, path)).orThrow();
    }

    /** Claims a path and writes a file there. */
    public void write(String path, String content) {
        claim(path);
        // Linux allows one argument 128 KiB, so the content goes as several.
        String[] arguments = Stream.concat(
                        Stream.of(path), FILE_PART.matcher(content).results().map(MatchResult::group))
                .toArray(String[]::new);
        run(Command.shell("exec >\"$1\" && shift && printf %s \"$@\"", arguments))
                .orThrow();
    }

    /** The state letter of a process inside, as ps shows it: T is stopped, Z a zombie. Empty if there is none. */
    public Optional<Character> processState(long pid) {
        String stat = readProc(pid + "/stat");
        return stat.isEmpty() ? Optional.empty() : Optional.of(stat.charAt(stat.lastIndexOf(')') + 2));
    }

    /** The command line or title of a process inside, as ps shows it. Empty if there is none. */
    public String commandLine(long pid) {
        return readProc(pid + "/cmdline").replace('\0', ' ').strip();
    }

    /** Whether anything inside listens on a TCP port. Unlike a connection, asking leaves no trace. */
    public boolean isListening(int port) {
        return Pattern.compile(":%04X 0+:0000 0A ".formatted(port))
                .matcher(readProc("1/net/tcp") + readProc("1/net/tcp6"))
                .find();
    }

    /** Whether a process inside exists and is no zombie. */
    public boolean isRunning(long pid) {
        return processState(pid).filter(state -> state != 'Z').isPresent();
    }

    /** Sends a signal such as TERM to a process inside, or to a group if the pid is negative. Neither need exist. */
    public synchronized void signalIfAlive(long pid, String signal) {
        if (isAlive()) {
            run(Command.shell("kill -s \"$1\" -- \"$2\"", signal, Long.toString(pid)));
        }
    }

    /** Connects to a loopback port inside. Throws {@link ConnectException} if nothing listens there. */
    public SocketChannel connect(int port) throws IOException {
        Relay way;
        synchronized (this) {
            if (!isAlive()) {
                throw new ConnectException("the instance is down");
            }
            way = isIsolated() ? relay() : null;
        }
        return way == null ? Sockets.connect(port) : way.connect(port);
    }

    public synchronized boolean isAlive() {
        return boot != null;
    }

    public synchronized Instant bootedAt() {
        return bootedAt;
    }

    /** When it was killed, if it is down. */
    public synchronized Optional<Instant> killedAt() {
        return Optional.ofNullable(killedAt);
    }

    /** Kills every process inside with no warning, as a loss of power would, and returns once they have gone. */
    public synchronized void kill() {
        if (boot == null) {
            return;
        }
        killedAt = Instant.now();
        boot.close();
        boot = null;
        if (relay != null) {
            relay.close();
            relay = null;
        }
        // Their output is read from the folder, which may be about to go.
        commands.forEach(RunningCommand::await);
    }

    /** Kills it if it is alive, and boots it again with no processes and an empty /run. */
    public synchronized void restart() {
        checkState(!cleanUps.isEmpty(), "the instance is closed");
        kill();
        boot();
    }

    @Override
    public synchronized void close() {
        try {
            kill();
        } finally {
            while (!cleanUps.isEmpty()) {
                cleanUps.pop().run();
            }
        }
    }

    private synchronized String readProc(String file) {
        try {
            return boot == null ? "" : TextFiles.read(boot.proc().resolve(file));
        } catch (UncheckedIOException e) {
            // A process that exits during the read fails it.
            return "";
        }
    }

    private boolean isIsolated() {
        return options.isolation() == Isolation.NAMESPACES;
    }

    private Boot currentBoot() {
        if (boot == null) {
            throw new IllegalStateException("the instance is down");
        }
        return boot;
    }

    /** Started on first use, since it costs a JVM. */
    private Relay relay() {
        if (relay == null) {
            relay = new Relay(currentBoot(), folder, options.hostPorts());
        }
        return relay;
    }

    private synchronized Launch launch(Command command) {
        return Launch.write(folder.resolve("commands/" + ++launches), command);
    }

    private synchronized void tether(Command command) {
        cleanUps.push(Tether.start(command, folder.resolve("host.log"))::close);
    }
}
