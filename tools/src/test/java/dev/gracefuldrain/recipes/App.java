package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.Daemon;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A user's application on an instance: its files, its real servers, and jobs that leave marker files. */
final class App {
    private static final List<String> FILES = List.of(
            "jobs.py",
            "tasks.py",
            "config.ru",
            "puma.rb",
            "job.php",
            "php-fpm.conf",
            "job.cgi",
            "apache2.conf",
            "nginx.conf");

    private final LocalInstance machine;
    private final Path folder;

    App(LocalInstance machine) {
        this.machine = machine;
        this.folder = machine.folder().resolve("app");
        FILES.forEach(name -> TextFiles.unpack(App.class, name, folder));
    }

    String file(String name) {
        return folder.resolve(name).toString();
    }

    /** Starts a shell line in the application's folder. */
    Daemon start(String line) {
        return machine.startDaemon(inFolder("exec " + line));
    }

    String run(String line) {
        return machine.run(inFolder(line)).orThrow();
    }

    /** Starts a unit in the shape of Beanstalk's, with a stop timeout short enough for a plain stop to kill a job. */
    void startUnit(String name, String line) {
        machine.write("/etc/systemd/system/" + name + ".service", """
                [Service]
                Type=simple
                WorkingDirectory=%s
                ExecStart=/bin/sh -c "%s"
                Restart=always
                TimeoutStopSec=1
                """.formatted(folder, line));
        run("systemctl start " + name);
    }

    void startNginx(String location) {
        TextFiles.write(folder.resolve("location.conf"), location);
        run(Programs.require("nginx")
                + " -c \"$PWD/nginx.conf\" >/run/nginx.out 2>&1 || { cat /run/nginx.out; false; }");
        Await.until(
                "nginx's pid file",
                () -> machine.run(Command.of("test", "-s", "/run/nginx.pid")).exitCode() == 0);
    }

    void awaitPort(int port) {
        Await.until("a server on port " + port, () -> machine.isListening(port));
    }

    /** Sends a request, and returns its caller once the job has started. It prints the body and the status. */
    RunningCommand request(int port, String job) {
        RunningCommand caller =
                machine.start(Command.of("curl", "-s", "-w", " %{http_code}", "http://127.0.0.1:" + port + "/" + job));
        Await.until("a request to start", () -> hasStarted(job) || !caller.isAlive());
        assertThat(hasStarted(job)).as(caller.stdout()).isTrue();
        return caller;
    }

    void finish(String job) {
        TextFiles.write(folder.resolve(job + ".finish"), "");
    }

    boolean hasStarted(String job) {
        return Files.exists(folder.resolve(job + ".started"));
    }

    boolean hasFinished(String job) {
        return Files.exists(folder.resolve(job + ".finished"));
    }

    /** Debian's programs want Debian's Python and Ruby, whatever a developer has put first on PATH. */
    private Command inFolder(String line) {
        return Command.shell("cd \"$FOLDER\" && " + line)
                .with(Map.of("FOLDER", folder.toString(), "PATH", "/usr/sbin:/usr/bin"));
    }
}
