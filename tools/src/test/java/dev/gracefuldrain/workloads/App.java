package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.gracefuldrain.rehearsal.InPlaceDeploy;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Programs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A user's application on an instance: its files, its real servers, and jobs that leave marker files. */
public final class App {
    private static final Path SOURCE =
            Path.of(URI.create(Resources.getResource(App.class, "app").toString()));

    /** The shape of Beanstalk's units, with a stop timeout short enough for a plain stop to kill a job. */
    private static final String UNIT = """
            [Service]
            Type=simple
            WorkingDirectory=%1$s
            Environment=FOLDER=%1$s HOME=%1$s PATH=/usr/sbin:/usr/bin
            ExecStart=/bin/sh -c "%2$s"
            StandardOutput=append:%1$s/output.log
            Restart=always
            TimeoutStopSec=1
            """;

    private final LocalInstance machine;
    private final Path folder;

    public App(LocalInstance machine) {
        this.machine = machine;
        this.folder = machine.folder().resolve("app");
        machine.run(Command.of("cp", "-r", SOURCE.toString(), folder.toString()))
                .orThrow();
    }

    public String file(String name) {
        return folder.resolve(name).toString();
    }

    /** Starts a shell line in the application's folder. */
    public Daemon start(String line) {
        return machine.startDaemon(inFolder("exec " + line));
    }

    public String run(String line) {
        return machine.run(inFolder(line)).orThrow();
    }

    public void startUnit(String name, String line) {
        startUnit(name, line, "");
    }

    /** Starts a unit as Beanstalk does for a line of the Procfile. */
    public void startProcfileUnit(String name, String line) {
        new InPlaceDeploy(machine).prepareForProcfile();
        startUnit(name, line, InPlaceDeploy.PROCFILE_UNIT);
        run("systemctl --quiet enable " + name + " && systemctl start eb-app.target");
    }

    private void startUnit(String name, String line, String more) {
        machine.write("/etc/systemd/system/" + name + ".service", UNIT.formatted(folder, line) + more);
        run("systemctl start " + name);
    }

    public void startRedis() {
        start(Programs.require("redis-server") + " --bind 127.0.0.1 --save ''");
        awaitPort(6379);
    }

    /** Says what nginx does with a request. */
    public void writeNginxLocation(String location) {
        TextFiles.write(folder.resolve("location.conf"), location);
    }

    public void startNginx(String location) {
        writeNginxLocation(location);
        run(Programs.require("nginx")
                + " -c \"$PWD/nginx.conf\" >/run/nginx.out 2>&1 || { cat /run/nginx.out; false; }");
        Await.until(
                "nginx's pid file",
                () -> machine.run(Command.of("test", "-s", "/run/nginx.pid")).exitCode() == 0);
    }

    public void awaitPort(int port) {
        Await.until(
                () -> "a server on port " + port + ":\n" + output(), Await.PATIENCE, () -> machine.isListening(port));
    }

    /** Sends a request, and returns its caller once the job has started. It prints the body and the status. */
    public RunningCommand request(int port, String job) {
        RunningCommand caller =
                machine.start(Command.of("curl", "-s", "-w", " %{http_code}", "http://127.0.0.1:" + port + "/" + job));
        Await.until("a request to start", () -> hasStarted(job) || !caller.isAlive());
        assertThat(hasStarted(job)).as("%s%n%s", caller.stdout(), output()).isTrue();
        return caller;
    }

    public void awaitStart(String job) {
        Await.until(() -> "job " + job + " to start:\n" + output(), Await.PATIENCE, () -> hasStarted(job));
    }

    public void finish(String job) {
        TextFiles.write(folder.resolve(job + ".finish"), "");
    }

    public boolean hasStarted(String job) {
        return Files.exists(folder.resolve(job + ".started"));
    }

    public boolean hasFinished(String job) {
        return Files.exists(folder.resolve(job + ".finished"));
    }

    /** What its units have printed. */
    private String output() {
        return TextFiles.read(folder.resolve("output.log"));
    }

    /** Debian's programs want Debian's Python and Ruby, whatever a developer has put first on PATH. */
    private Command inFolder(String line) {
        return Command.shell("cd \"$FOLDER\" && " + line)
                .with(Map.of("FOLDER", folder.toString(), "PATH", "/usr/sbin:/usr/bin"));
    }
}
