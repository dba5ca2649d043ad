package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Enums;
import com.google.common.collect.Iterables;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.spec.Signal;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;

/** A long-lived program in an instance, with the record of its starts and its output. */
final class Service {
    /** As Sidekiq and the stand-ins log a signal, and as nginx does. */
    private static final Pattern SIGNAL = Pattern.compile("(?:Got |signal \\d+ \\(SIG)(\\w+)(?: signal|\\) received)");

    private static final String RESTART_LOOP = "while :; do bash \"$SERVICE\"; sleep 0.1; done";

    /** The short stop timeout makes a drain that relies on a plain `systemctl stop` lose its job. */
    private static final String UNIT = """
            [Unit]
            StartLimitIntervalSec=0

            [Service]
            ExecStart=/bin/bash "%s"
            Restart=always
            TimeoutStopSec=3
            """;

    private final LocalInstance instance;
    private final Path folder;
    private final LongUnaryOperator pidOnInstance;

    private Service(LocalInstance instance, Path folder, LongUnaryOperator pidOnInstance) {
        this.pidOnInstance = pidOnInstance;
        this.instance = instance;
        this.folder = folder;
    }

    /** Starts a command. It is ready for use once it has printed {@code readyText}. */
    static Service start(
            WorkloadHome home, Path folder, Command command, Supervision supervision, String unit, String readyText) {
        LocalInstance instance = home.instance();
        String script = writeScript(folder, command);
        switch (supervision) {
            case BARE -> instance.startDaemon(Command.of("bash", script));
            case RESTARTING -> instance.startDaemon(Command.shell(RESTART_LOOP).with("SERVICE", script));
            case SYSTEMD, ALL_IN_UNITS -> {
                checkArgument(instance.options().systemd(), "the unit %s needs an instance with systemd", unit);
                String file = unit.endsWith(".service") ? unit : unit + ".service";
                instance.write("/etc/systemd/system/" + file, UNIT.formatted(script.replace("%", "%%")));
                instance.run(Command.of("systemctl", "start", "--", file)).orThrow();
            }
        }
        Service service = new Service(instance, folder, pid -> pid);
        home.beforeUse(() -> service.awaitOutput(unit, readyText));
        return service;
    }

    /** Starts a command in a container, with these options of {@code docker run}. It is ready once it says so. */
    static Service startContainer(
            WorkloadHome home, Path folder, Command command, Docker docker, List<String> options) {
        String id = docker.startContainer(home.folder(), options, List.of("bash", writeScript(folder, command)));
        long first = docker.firstProcess(id);
        Service service = new Service(home.instance(), folder, pid -> first);
        home.beforeUse(() -> service.awaitOutput("a container", "ready"));
        return service;
    }

    private static String writeScript(Path folder, Command command) {
        return TextFiles.write(
                        folder.resolve("start.sh"),
                        "exec >>\"${0%/*}/output\" 2>&1\necho $$ >>\"${0%/*}/starts\"\n" + command.asExecLine())
                .toString();
    }

    private void awaitOutput(String name, String text) {
        Await.until(() -> name + " to start. It printed:\n" + output(), Await.PATIENCE, () -> {
            boolean exited = starts() > 1 || (starts() == 1 && !instance.isRunning(pid()));
            checkState(!exited, "%s exited as it started. It printed:\n%s", name, output());
            return output().contains(text);
        });
    }

    long pid() {
        return pidOnInstance.applyAsLong(Long.parseLong(Iterables.getLast(pids())));
    }

    int starts() {
        return pids().size();
    }

    String output() {
        return TextFiles.read(folder.resolve("output"));
    }

    List<Signal> signals() {
        return SIGNAL.matcher(output())
                .results()
                .flatMap(found -> Enums.getIfPresent(Signal.class, found.group(1)).toJavaUtil().stream())
                .toList();
    }

    private List<String> pids() {
        return TextFiles.read(folder.resolve("starts")).lines().toList();
    }
}
