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

    private Service(LocalInstance instance, Path folder) {
        this.instance = instance;
        this.folder = folder;
    }

    /** Starts a command. It is ready for use once it has printed {@code readyText}. */
    static Service start(
            WorkloadHome home, Path folder, Command command, Supervision supervision, String unit, String readyText) {
        LocalInstance instance = home.instance();
        String script = TextFiles.write(
                        folder.resolve("start.sh"),
                        "exec >>\"${0%/*}/output\" 2>&1\necho $$ >>\"${0%/*}/starts\"\n" + command.asExecLine())
                .toString();
        switch (supervision) {
            case BARE -> instance.startDaemon(Command.of("bash", script));
            case RESTARTING -> instance.startDaemon(Command.shell(RESTART_LOOP).with("SERVICE", script));
            case SYSTEMD -> {
                checkArgument(instance.options().systemd(), "the unit %s needs an instance with systemd", unit);
                String file = unit.endsWith(".service") ? unit : unit + ".service";
                instance.write("/etc/systemd/system/" + file, UNIT.formatted(script.replace("%", "%%")));
                instance.run(Command.of("systemctl", "start", "--", file)).orThrow();
            }
        }
        Service service = new Service(instance, folder);
        home.beforeUse(() -> service.awaitOutput(unit, readyText));
        return service;
    }

    private void awaitOutput(String name, String text) {
        Await.until(() -> name + " to start. It printed:\n" + output(), Await.PATIENCE, () -> {
            boolean exited = starts() > 1 || (starts() == 1 && !instance.isRunning(pid()));
            checkState(!exited, "%s exited as it started. It printed:\n%s", name, output());
            return output().contains(text);
        });
    }

    long pid() {
        return Long.parseLong(Iterables.getLast(pids()));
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
