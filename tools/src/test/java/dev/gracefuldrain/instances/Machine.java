package dev.gracefuldrain.instances;

import static java.util.stream.Collectors.joining;

import com.google.common.io.Resources;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.CommandResult;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.shapes.Application;
import dev.gracefuldrain.shapes.Records;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.workloads.App;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An instance that runs a real system's services, and the ways in which teams start their programs on one. */
final class Machine implements AutoCloseable {
    enum Platform {
        EC2,
        BEANSTALK
    }

    /** The arguments with which ssh logs in to the instance's own sshd. */
    static final String SSH_LOGIN = "-F none -i /run/ssh-key -o StrictHostKeyChecking=no"
            + " -o UserKnownHostsFile=/dev/null -o IdentityAgent=none root@127.0.0.1";

    /** The schedulers are left out, since a drain may pause them. */
    private static final String REAL_SERVICES = "systemd-journald dbus rsyslog ssh";

    private static final List<String> NEEDED =
            List.of("cron", "atd", "sshd", "ssh-keygen", "rsyslogd", "dbus-daemon", "nginx", "supervisord");

    final Scene scene;
    final Application app;
    final Records records;
    private final String realServices;
    private Duration age = Duration.ZERO;
    private int secondsToDeadline;

    Machine(Platform platform) {
        NEEDED.forEach(Programs::require);
        scene = Scene.withSystemd();
        try {
            app = new Application(scene.machine);
            records = app.records;
            app.run("cp -rn %s/. %s/. .".formatted(filesOf(Machine.class), filesOf(App.class)));
            if (platform == Platform.BEANSTALK) {
                scene.machine.claim("/var/pids/web.pid");
            }
            app.run("bash start-system.sh " + (platform == Platform.EC2 ? "ec2" : "beanstalk"));
            records.awaitPids("systems", platform == Platform.EC2 ? 5 : 7);
            realServices = stateOfRealServices();
        } catch (RuntimeException | AssertionError e) {
            scene.close();
            throw e;
        }
    }

    private static Path filesOf(Class<?> owner) {
        return Path.of(URI.create(Resources.getResource(owner, "app").toString()));
    }

    /** A worker that no catalog knows. On TERM it finishes its job and exits. */
    String poller() {
        return app.worker("plain");
    }

    /** See program.py. */
    String program(String arguments) {
        return app.python("program.py " + arguments);
    }

    /** A unit that the team wrote. A plain stop of it kills after 2 s. */
    Machine unit(String name, String line, String... settings) {
        app.startUnit(name, service(line) + "TimeoutStopSec=2\n" + String.join("\n", settings));
        return this;
    }

    /** A unit that came in a package, as dpkg's lists of files show. */
    Machine packaged(String name, String line, String... settings) {
        app.writeUnit(name, service(line) + String.join("\n", settings));
        app.run("""
                list=/var/lib/dpkg/info/base-files.list
                { cat $list && echo /lib/systemd/system/%1$s.service; } >/run/%1$s.list &&
                  mount --no-mtab --bind /run/%1$s.list $list &&
                  mv /etc/systemd/system/%1$s.service /lib/systemd/system/ &&
                  ln -s /lib/systemd/system/%1$s.service /etc/systemd/system/ && systemctl start %1$s""".formatted(name));
        return this;
    }

    /** A line of the Procfile, as Beanstalk runs it. */
    Machine procfile(String name, String line) {
        app.writeUnit(name, service(line) + """
                ExecStartPost=/bin/sh -c "systemctl show -p MainPID --value %1$s >/var/pids/%1$s.pid"
                ExecStopPost=/bin/rm -f /var/pids/%1$s.pid
                TimeoutStopSec=2
                [Unit]
                PartOf=eb-app.target
                [Install]
                WantedBy=eb-app.target""".formatted(name));
        app.run("systemctl --quiet enable %1$s && systemctl start eb-app.target %1$s".formatted(name));
        return this;
    }

    private String service(String line) {
        return "ExecStart=/bin/sh -c \"exec %s\"\nRestart=always\nStandardOutput=append:%s\n"
                .formatted(line, app.file("output.log"));
    }

    /** Debian's nginx on port 80, in front of a server that is starting on port 8000. */
    Machine nginx() {
        app.awaitPort(8000);
        return nginx("proxy_pass http://127.0.0.1:8000; proxy_read_timeout 1h; proxy_http_version 1.1;"
                + " proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;");
    }

    Machine nginx(String location) {
        String config = app.write("site.conf", """
                user root;
                pid /run/nginx.pid;
                events {}
                http { access_log off; server { listen 80; location / { %s } } }""".formatted(location));
        app.run("mount --no-mtab --bind " + config + " /etc/nginx/nginx.conf && systemctl start nginx");
        return this;
    }

    Machine redis() {
        packaged("redis-server", Programs.require("redis-server") + " --bind 127.0.0.1 --save ''");
        app.awaitPort(6379);
        return this;
    }

    /** Debian's supervisord. Each program is written "name: line". */
    Machine supervisord(String... programs) {
        String config = Arrays.stream(programs)
                .map(program -> program.split(": ", 2))
                .map(parts -> "[program:%s]\ncommand=%s\ndirectory=%s\nautorestart=true\nstartsecs=0\nstopwaitsecs=2\n"
                                .formatted(parts[0], parts[1], app.file(""))
                        + "environment=PATH=/usr/sbin:/usr/bin\n")
                .collect(joining());
        app.run("cp " + app.write("programs.conf", config) + " /etc/supervisor/conf.d && systemctl start supervisor");
        return this;
    }

    /** pm2 in the unit that {@code pm2 startup} writes. */
    Machine pm2(String arguments) {
        Path pm2 = Application.requireNodePackage("pm2").resolve("bin/pm2");
        app.startUnit("pm2-root", """
                Type=forking
                PIDFile=/run/pm2/pm2.pid
                ExecStart=%1$s start %2$s
                ExecStop=%1$s kill
                Restart=on-failure""".formatted(pm2, arguments));
        return this;
    }

    /** monit, which checks each second, and starts this daemon again when its pid file names no process. */
    Machine monit(String pidFile, String start) {
        String config = app.write("monitrc", """
                set daemon 1
                set idfile /run/monit.id
                set statefile /run/monit.state
                set pidfile /run/monit.pid
                check process jobs with pidfile %s
                  start program = "/bin/sh -c 'cd %s && PATH=/usr/bin %s'"
                """.formatted(app.file(pidFile), app.file(""), start));
        app.run("chmod 600 " + config);
        return packaged("monit", Programs.require("monit") + " -I -c " + config, "KillMode=process");
    }

    /** Leaves a daemon in the unit that runs the user data. */
    Machine userData(String line) {
        app.write("user-data", "cd " + app.file("") + "\nnohup " + line + " >/dev/null 2>&1 &");
        app.run("systemctl start cloud-final");
        return this;
    }

    /** Leaves a daemon in the unit that runs Beanstalk's deploys. */
    Machine deployHook(String line) {
        app.run("echo $$ >/sys/fs/cgroup/system.slice/cfn-hup.service/cgroup.procs && setsid --fork " + line
                + " >/dev/null 2>&1");
        return this;
    }

    /** Has cron start this line now. It is an entry for the boot, so that nobody waits for the next minute. */
    Machine cron(String line) {
        return crontab("@reboot", line);
    }

    /** Has cron start this line each minute, by a clock on which a minute takes a second. */
    Machine cronEachSecond(String line) {
        String library = app.run(Programs.require("faketime") + " now printenv LD_PRELOAD")
                .strip();
        scene.machine.write(
                "/etc/systemd/system/cron.service.d/clock.conf",
                "[Service]\nEnvironment=LD_PRELOAD=" + library + " \"FAKETIME=+0 x60\"\n");
        app.run("systemctl daemon-reload");
        return crontab("* * * * *", line);
    }

    private Machine crontab(String when, String line) {
        String entry = app.write("crontab", "MAILTO=\"\"\n" + when + " root cd " + app.file("") + " && " + line);
        app.run("install -m 644 " + entry + " /etc/cron.d/app && rm -f /run/crond.reboot && systemctl restart cron");
        return this;
    }

    Machine at(String line) {
        app.run(Programs.require("at") + " -M now <" + app.write("at-job", line));
        return this;
    }

    /** A timer that starts this line at once, and again whenever it has been over for this long. */
    Machine timer(String name, String line, String pause) {
        app.writeUnit(name, "Type=oneshot\nExecStart=" + line);
        scene.machine.write(
                "/etc/systemd/system/" + name + ".timer",
                "[Timer]\nOnActiveSec=1ms\nAccuracySec=10ms\nOnUnitInactiveSec=" + pause + "\n");
        app.run("systemctl daemon-reload && systemctl start " + name + ".timer");
        return this;
    }

    /** Types a line into a new window of tmux, which is in a login's scope, as logind would have put it. */
    Machine tmux(String line) {
        String tmux = "SHELL=/bin/bash LANG=C.UTF-8 " + Programs.require("tmux") + " -S /run/tmux.sock ";
        app.run("[[ -S /run/tmux.sock ]] || systemd-run --quiet --scope --slice=user-0.slice --unit=session-1 "
                + "--property=SendSIGHUP=yes env " + tmux + "new-session -d >/dev/null");
        app.run(tmux + "new-window \\; send-keys '" + line + "' Enter");
        return this;
    }

    /** Runs a line in a login with a terminal, through the instance's own sshd. */
    Machine ssh(String line) {
        app.start(Programs.require("ssh") + " -tt " + SSH_LOGIN + " '" + line + "'");
        return this;
    }

    /** A container that Docker restarts, on the instance's own network. */
    Machine container(String name, String line) {
        Docker.start(scene.machine)
                .startContainer(
                        Path.of(app.file("")),
                        List.of("--name=" + name, "--restart=always", "--network=host", "--workdir=" + app.file("")),
                        List.of(line.split(" ", -1)));
        return this;
    }

    Machine gitlabRunner() {
        Programs.require("gunicorn");
        Docker.start(scene.machine);
        app.run("ln -s /usr/bin/python3 /run/bin/gitlab-runner");
        return unit(
                "gitlab-runner",
                "/run/bin/gitlab-runner run --config /etc/gitlab-runner/config.toml --service gitlab-runner",
                "WorkingDirectory=" + app.file("runner"),
                "Environment=DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client",
                "Environment=\"MACHINE_PROGRAMS=" + String.join(" ", Docker.MACHINE_PROGRAMS) + "\"");
    }

    /** Waits until a program has noted itself in one of the records' lists. */
    Machine awaiting(String list) {
        records.awaitPids(list, 1);
        return this;
    }

    Machine after(String line) {
        app.run(line);
        return this;
    }

    /** To the script, all that runs was started this long ago. */
    Machine ago(Duration age) {
        this.age = age;
        return this;
    }

    /** A drain's deadline comes this many seconds after its start. */
    Machine deadlineIn(int seconds) {
        secondsToDeadline = seconds;
        return this;
    }

    RunningCommand drain(DrainSpec spec) {
        scene.scaleIn();
        return send(spec, secondsToDeadline == 0 ? Map.of() : Scene.deadlineIn(secondsToDeadline));
    }

    String probe(DrainSpec spec) {
        CommandResult result = send(spec, Map.of("Mode", "probe")).await();
        return result.stdout() + result.stderr();
    }

    private RunningCommand send(DrainSpec spec, Map<String, String> parameters) {
        Command script = scene.command(spec, parameters);
        return scene.machine.start(
                age.isZero()
                        ? script
                        : scene.withPrelude(script, TextFiles.read(Path.of(app.file("later.py"))))
                                .with("DRAIN_LATER", Long.toString(age.toSeconds())));
    }

    /** Stops every unit, as the shutdown does. It prints those that had to be killed. */
    RunningCommand shutDown() {
        return app.begin("""
                systemctl stop '*.timer' '*.socket' '*.service' 'session-*.scope' 2>/dev/null
                for unit in $(systemctl list-units --failed --plain --no-legend | cut -d' ' -f1); do
                  [[ $(systemctl show -p Result --value "$unit") != timeout ]] || echo "$unit"
                done""");
    }

    /** What has happened to the system's services since they started. */
    List<String> harmToTheSystem() {
        List<String> harm = new ArrayList<>(records.signalsTo("system"));
        String now = stateOfRealServices();
        if (!now.equals(realServices)) {
            harm.add(realServices + " became " + now);
        }
        return harm;
    }

    private String stateOfRealServices() {
        return Stream.of(app.run("systemctl show -p MainPID --value " + REAL_SERVICES)
                        .strip()
                        .split("\\s+", -1))
                .map(Long::parseLong)
                .map(pid -> pid + (scene.machine.processState(pid).orElse('T') == 'T' ? " stopped" : ""))
                .collect(joining(", "));
    }

    /** What the application's units have printed. */
    String output() {
        return TextFiles.read(Path.of(app.file("output.log")));
    }

    @Override
    public void close() {
        scene.close();
    }
}
