package dev.gracefuldrain.shapes;

import dev.gracefuldrain.rehearsal.InPlaceDeploy;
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

/** A user's application on an instance: its files, and the ways to start its programs. */
public final class Application {
    /** Without its site packages, Python starts in a few milliseconds. */
    private static final String PYTHON = "/usr/bin/python3 -S ";

    private static final Path NODE_MODULES = Path.of(".tools/node/node_modules").toAbsolutePath();

    private static final List<String> FILES = List.of(
            "records.py",
            "job-worker.py",
            "bystander.py",
            "upload.py",
            "with-secrets.py",
            "keeper.py",
            "tasks.py",
            "sidekiq-jobs.rb",
            "bull-worker.js",
            "slow-client.py",
            "port-proxy.py",
            "hold-sockets.py");

    public final Records records;
    final LocalInstance machine;
    final Path folder;

    public Application(LocalInstance machine) {
        Programs.require("python3");
        this.machine = machine;
        folder = machine.folder().resolve("app");
        records = new Records(folder);
        FILES.forEach(name -> TextFiles.unpack(Application.class, name, folder));
        // Some launchers run the worker as another user.
        run("chmod 755 .. && mkdir -m 777 queue records && chmod 777 .");
    }

    /** The command line of one of the application's Python programs, which may be followed by its arguments. */
    public String python(String program) {
        return PYTHON + folder.resolve(program);
    }

    /** The command line of a worker of this kind. The pattern {@code job-worker} matches it. */
    public String worker(String kind) {
        return python("job-worker.py " + kind);
    }

    public String file(String name) {
        return folder.resolve(name).toString();
    }

    /** Writes a file that can also be run, and returns its path. */
    public String write(String name, String text) {
        Path file = TextFiles.write(folder.resolve(name), text + "\n");
        if (!file.toFile().setExecutable(true, false)) {
            throw new IllegalStateException("cannot make " + file + " executable");
        }
        return file.toString();
    }

    /** Writes a program that notes its pid in NAME.pid, and then becomes this command line. */
    String startScript(String name, String line) {
        return write(name, """
                #!/bin/sh
                cd %s
                echo $$ >%s.pid
                [ -z "$NOTIFY_SOCKET" ] || echo "$NOTIFY_SOCKET" >notify-socket
                exec %s""".formatted(folder, name, line));
    }

    public Daemon start(String line) {
        return machine.startDaemon(inFolder("exec " + line));
    }

    public String run(String line) {
        return begin(line).await().orThrow();
    }

    public RunningCommand begin(String line) {
        return machine.start(inFolder(line));
    }

    /** Writes a service with these settings, which has the application's folder and environment. */
    public void writeUnit(String name, String settings) {
        StringBuilder text = new StringBuilder("[Unit]\nStartLimitIntervalSec=0\n[Service]\n");
        environment().forEach((variable, value) -> text.append("Environment=" + variable + "=" + value + "\n"));
        text.append("WorkingDirectory=" + folder + "\n" + settings + "\n");
        run("cp " + write(name + ".service", text.toString()) + " /etc/systemd/system/");
    }

    public void startUnit(String name, String settings) {
        writeUnit(name, settings);
        run("systemctl start " + name);
    }

    /**
     * Starts a unit as Beanstalk does for a line of the Procfile, but with a stop timeout of 2 s in place of 90. Amazon
     * Linux's sh becomes the line's program by itself, and Debian's needs the exec for that.
     */
    void startProcfileUnit(String name, String line) {
        new InPlaceDeploy(machine).prepareForProcfile();
        writeUnit(
                name,
                "ExecStart=/bin/sh -c \"exec " + line + "\"\nRestart=always\nTimeoutStopSec=2"
                        + InPlaceDeploy.PROCFILE_UNIT);
        run("systemctl --quiet enable " + name + " && systemctl start eb-app.target " + name);
    }

    void startRedis() {
        start(Programs.require("redis-server") + " --bind 127.0.0.1 --save ''");
        awaitPort(6379);
    }

    /** The command line of a Sidekiq that gives up its jobs a second after TERM. */
    String sidekiq() {
        return Programs.require("sidekiq") + " --require " + file("sidekiq-jobs.rb") + " --concurrency 1 --timeout 1";
    }

    /** Returns Sidekiq's pid once it has started the job. */
    long startSidekiqJob(String name) {
        enqueueForSidekiq(name);
        return records.awaitStart(name);
    }

    public void enqueueForSidekiq(String name) {
        run("redis-cli LPUSH queue:default '{\"class\":\"RecordedJob\",\"jid\":\"%s\",\"args\":[\"%s\"]}'"
                .formatted(name, name));
    }

    /** Starts an nginx on port 80 with these lines in its server block. */
    void startNginx(String server) {
        start(Programs.require("nginx") + " -c " + nginxConfig("user root root;", "listen 80; " + server));
        awaitPort(80);
    }

    String nginxConfig(String top, String server) {
        return write("nginx.conf", """
                %2$s
                daemon off;
                pid %1$s/nginx.pid;
                error_log stderr;
                events {}
                http {
                    access_log off;
                    client_body_temp_path %1$s/nginx-body;
                    fastcgi_temp_path %1$s/nginx-fastcgi;
                    proxy_temp_path %1$s/nginx-proxy;
                    scgi_temp_path %1$s/nginx-scgi;
                    uwsgi_temp_path %1$s/nginx-uwsgi;
                    server { %3$s }
                }""".formatted(folder, top, server));
    }

    public void awaitPort(int port) {
        Await.until("a server on port " + port, () -> machine.isListening(port));
    }

    void awaitTitle(long pid, String text) {
        Await.until(
                "a title with \"" + text + "\"", () -> machine.commandLine(pid).contains(text));
    }

    /** An instance that was started without privileges has no user but its root. */
    void requireOtherUsers() {
        if (machine.run(Command.of("setpriv", "--reuid=nobody", "true")).exitCode() != 0) {
            Programs.missing("only root can run a program as another user");
        }
    }

    public static Path requireNodePackage(String name) {
        Programs.require("node");
        Path found = NODE_MODULES.resolve(name);
        return Files.exists(found) ? found : Programs.missing(name + " is not installed; scripts/test installs it");
    }

    private Command inFolder(String line) {
        return Command.shell("cd \"$HOME\" && " + line).with(environment());
    }

    /** Debian's programs want Debian's Python and Ruby, whatever a developer has put first on PATH. */
    private Map<String, String> environment() {
        return Map.of(
                "HOME", folder.toString(),
                "PATH", "/usr/sbin:/usr/bin:" + System.getenv("PATH"),
                "NODE_PATH", NODE_MODULES.toString(),
                "PM2_HOME", "/run/pm2",
                "PM2_DISCRETE_MODE", "true",
                "PM2_DISABLE_VERSION_CHECK", "true",
                "npm_config_update_notifier", "false");
    }
}
