package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.OperatedInstances.docker;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;

import dev.gracefuldrain.testing.Programs;
import java.util.List;

/** Instances with jobs that end by themselves, and the system around them. */
final class ScheduledInstances {
    private static final String SSH = "ssh " + Machine.SSH_LOGIN + " ";

    static final List<TypicalInstance> ALL = List.of(
            ec2("nothing but the system's services", m -> {}),
            ec2(
                            "docker run from cron with stats in its line",
                            OperatedInstances::engine,
                            startedBy((m, job) -> m.cron(OperatedInstances.dockerRun(
                                    m, "--rm --init --name stats-rollup", m.program("task " + job)))))
                    .withJobsOf(8),
            beanstalk(
                    "a unit's poller that calls a Procfile sidecar",
                    m -> {
                        String api = m.app.write("api.py", """
                                import os, signal, socket
                                signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
                                server = socket.create_server(("127.0.0.1", 7000))
                                while True:
                                    with server.accept()[0] as caller:
                                        if caller.recv(999):
                                            caller.sendall(b"HTTP/1.1 200 OK")""");
                        m.procfile("api", "python3 " + api).app.awaitPort(7000);
                        m.unit("orders", m.program("poller-that-calls 7000"));
                    },
                    QUEUE),
            ec2(
                    "a user's timer with two ExecStart lines",
                    m -> {},
                    startedBy((m, job) -> usersTimer(
                            m,
                            script(
                                            m,
                                            "echo $$ >%1$s.started; until [ -e %2$s.finish ]; do sleep 0.2; done"
                                                    .formatted(
                                                            m.app.file("records/" + job), m.app.file("records/" + job)))
                                    + "\nExecStart=/usr/bin/touch " + m.app.file("records/" + job + ".finished"),
                            "1h"))),
            ec2(
                    "certbot's renewal loop in a container",
                    m -> OperatedInstances.engine(m)
                            .after(
                                    OperatedInstances.dockerRun(
                                            m,
                                            "-d --restart=always",
                                            "/bin/sh -c 'trap exit TERM; while :; do certbot renew; sleep 12h & wait $!; done'"))
                            .unit("orders", m.poller()),
                    QUEUE),
            ec2(
                    "a journal export from cron",
                    m -> m.after("ln -s /usr/bin/python3 /run/bin/journalctl"),
                    startedBy((m, job) -> m.cron("/run/bin/journalctl -S program.py task " + job + " | gzip >out.gz"))),
            ec2(
                    "a cron line of whenever's with xargs",
                    m -> {},
                    startedBy((m, job) -> m.cron("/bin/bash -l -c 'printf \"short-1\\n" + job
                            + "\\nshort-2\\n\" | nice ionice -c3 xargs -n1 -P2 " + m.program("task") + "'"))),
            ec2(
                    "a dump that is piped to an upload",
                    m -> {},
                    startedBy((m, job) -> m.cron("seq 1000000 | gzip | " + task(m, job) + " 2>&1 | tail -n 5"))),
            ec2(
                    "a cron script with two tasks and wait",
                    m -> {},
                    startedBy((m, job) -> m.cron(script(
                            m,
                            "trap 'rm -f lock' EXIT\n" + m.program("tick first") + " &\n" + task(m, job) + " &\nwait\n"
                                    + m.program("tick last"))))),
            beanstalk(
                    "a cron line that reads get-config",
                    TypicalInstances::web,
                    startedBy((m, job) -> m.cron("export $(echo STAGE=live | xargs) && su -s /bin/bash -c '"
                            + task(m, job) + "' nobody >>/var/log/report.log 2>&1"))),
            ec2(
                            "a cron job that ends by restarting the worker",
                            m -> m.unit("orders", m.poller()),
                            fromCronAndThen("systemctl restart orders"))
                    .busy("drained", "unverified"),
            ec2(
                            "a cron job that ends by restarting a container",
                            m -> m.container("orders", m.poller()),
                            startedBy((m, job) -> m.cron(taskAndThen(m, job, docker("restart orders")))))
                    .busy("drained", "unverified"),
            ec2(
                    "a cron job that ends by reloading nginx",
                    TypicalInstances::site,
                    fromCronAndThen("systemctl reload nginx")),
            ec2(
                    "a cron job that ends by calling the site",
                    m -> TypicalInstances.site(m).after("touch warm.finish"),
                    fromCronAndThen("curl -sf http://127.0.0.1/warm")),
            ec2(
                    "a timer's task that ends with docker exec",
                    m -> m.container("app", m.poller()),
                    startedBy((m, job) -> m.timer(
                            "report", taskAndThen(m, job, docker("exec app " + m.program("tick mail"))), "1h"))),
            ec2(
                    "a cron job that ends by starting a oneshot unit",
                    m -> m.app.writeUnit("upload", "Type=oneshot\nExecStart=" + m.program("tick upload")),
                    fromCronAndThen("systemctl start upload")),
            ec2("a task from anacron", m -> {}, startedBy((m, job) -> anacron(m, 0, task(m, job)))),
            ec2("anacron that waits out its delay", m -> anacron(m, 30, "true").unit("orders", m.poller()), QUEUE),
            ec2(
                    "a task from systemd-run with a delay",
                    m -> {},
                    startedBy((m, job) -> m.after(
                            "systemd-run --quiet --on-active=1 --timer-property=AccuracySec=10ms " + task(m, job)))),
            ec2(
                            "a transient timer that fires each second",
                            m -> m.unit("orders", m.poller())
                                    .after(
                                            "systemd-run --quiet --on-calendar='*:*:*' --timer-property=AccuracySec=10ms "
                                                    + m.program("tick sync")),
                            QUEUE)
                    .replacesAWorkerWithin(3),
            ec2("a task from a user's timer", m -> {}, startedBy((m, job) -> usersTimer(m, task(m, job), "1h"))),
            ec2(
                            "a user's timer that fires each second",
                            m -> usersTimer(m.unit("orders", m.poller()), m.program("tick sync"), "1s"),
                            QUEUE)
                    .replacesAWorkerWithin(3),
            ec2(
                    "a package's timer at work",
                    m -> packagedTimer(m, "dnf-makecache", "sleep 600").unit("orders", m.poller()),
                    QUEUE),
            ec2("a task over ssh with no terminal", m -> {}, startedBy((m, job) -> m.app.start(SSH + task(m, job)))),
            ec2(
                            "a deploy over ssh that ends by restarting the worker",
                            m -> m.unit("orders", m.poller()),
                            startedBy((m, job) ->
                                    m.app.start(SSH + taskAndThen(m, job, "sudo systemctl restart orders"))))
                    .busy("drained", "unverified"),
            ec2(
                    "a task in the background of a login",
                    m -> {},
                    startedBy((m, job) -> m.tmux(task(m, job) + " >log 2>&1 & disown"))),
            ec2(
                    "a suspended program in a login",
                    m -> m.tmux(m.program("clock"))
                            .after("sleep 2; tmux -S /run/tmux.sock send-keys C-z")
                            .unit("orders", m.poller()),
                    QUEUE),
            ec2(
                    "pagers and a database console in logins",
                    m -> m.tmux("SYSTEMD_LESS=R systemctl show cron")
                            .tmux("sudo less /etc/passwd")
                            .tmux(Programs.require("sqlite3") + " shop.db")
                            .tmux("EDITOR=vi crontab -e")
                            .after("sleep 2")
                            .unit("orders", m.poller()),
                    QUEUE),
            ec2("a task in an SSM session", m -> {}, startedBy((m, job) -> ssmSession(m, task(m, job)))),
            ec2("an idle SSM session", m -> ssmSession(m, "sudo su -").unit("orders", m.poller()), QUEUE),
            beanstalk("a deploy's hook that migrates", TypicalInstances::web, startedBy(ScheduledInstances::hook)),
            ec2(
                            "a shell agent that checks each second",
                            m -> m.unit("disk-check", script(m, "while true; do df / | tail -1; sleep 1; done"))
                                    .unit("orders", m.poller()),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                            "a cron job that ends by using an ssh tunnel",
                            m -> m.packaged("database", m.program("server 5433"))
                                    .unit("tunnel", SSH + "-N -L 5432:127.0.0.1:5433")
                                    .app
                                    .awaitPort(5432),
                            fromCronAndThen("curl -sf http://127.0.0.1:5432/"))
                    .busyOrIdle("drained", "unverified"),
            ec2("a long output that is piped to less", m -> idleLogin(m.tmux("seq 1000000 | less")), QUEUE),
            // The rows from here on were written with the script's code at hand.
            ec2(
                    "a log that is followed through sudo and grep",
                    m -> idleLogin(m.tmux("sudo tail -f /var/log/syslog | grep ERROR")),
                    QUEUE),
            ec2(
                    "a log that is followed through grep over ssh",
                    m -> idleLogin(m.ssh("tail -f /var/log/syslog | grep ERROR")),
                    QUEUE),
            ec2(
                    "certbot's cron line in its random sleep",
                    m -> m.cron("sleep 1800 && certbot renew -q").unit("orders", m.poller()),
                    QUEUE),
            ec2("a cron script that is loading an image", OperatedInstances::engine, ScheduledInstances::imageLoad),
            ec2(
                    "a cron script that prints with a headless browser",
                    m -> m.after("ln -s /usr/bin/python3 /run/bin/chromium"),
                    startedBy((m, job) -> m.cron(script(
                            m, "/run/bin/chromium -S program.py task " + job + " && " + m.program("tick mail"))))),
            ec2(
                    "a cron script that rotates its logs before it uploads them",
                    m -> m.after("ln -s /usr/bin/python3 /run/bin/logrotate"),
                    startedBy((m, job) -> m.cron(script(
                            m, "/run/bin/logrotate -S program.py task " + job + " && " + m.program("tick upload"))))),
            ec2(
                            "a cron script with a heartbeat loop",
                            m -> {},
                            startedBy((m, job) -> m.cron(script(
                                    m,
                                    "while true; do touch alive; sleep 1; done &\ntrap \"kill $!\" EXIT\n"
                                            + m.program("tick fetch") + "\n" + task(m, job) + "\n"
                                            + m.program("tick mail")))))
                    .withJobsOf(8),
            ec2(
                            "a cron script with a retry function and a Node task",
                            m -> {},
                            startedBy((m, job) -> m.cron(script(
                                    m,
                                    "retry() { while true; do \"$@\" && return; sleep 5; done; }\nretry true\n"
                                            + TypicalInstances.node("task.js " + job) + "\n"
                                            + m.program("tick mail")))))
                    .withJobsOf(8),
            ec2(
                            "a task under docker run -it in a login",
                            OperatedInstances::engine,
                            startedBy((m, job) -> m.tmux(script(
                                    m, "exec " + OperatedInstances.dockerRun(m, "--rm -it --init", task(m, job))))))
                    .withJobsOf(8),
            ec2(
                    "a timer's task that requires its timer",
                    m -> {},
                    startedBy((m, job) -> m.timer("report", task(m, job) + "\n[Unit]\nRequires=report.timer", "1h"))),
            beanstalk(
                            "a cron job that ends by restarting the site",
                            TypicalInstances::web,
                            fromCronAndThen("systemctl restart web nginx"))
                    .busy("drained", "unverified"),
            ec2(
                            "a deploy over ssh that ends by restarting a user's unit",
                            m -> HomeMadeInstances.usersUnit(m, "Restart=always\nExecStart=" + m.poller()),
                            startedBy((m, job) -> m.app.start(SSH
                                    + taskAndThen(
                                            m, job, "XDG_RUNTIME_DIR=/run/user/0 systemctl --user restart orders"))))
                    .busy("drained", "unverified"),
            ec2(
                            "a cron job that ends by restarting a unit with a start script",
                            m -> m.unit(
                                    "orders", m.app.write("start.sh", "#!/bin/bash\n" + m.poller() + "\necho ended")),
                            fromCronAndThen("systemctl restart orders"))
                    .busy("drained", "unverified"));

    private ScheduledInstances() {}

    private static String task(Machine machine, String job) {
        return machine.program("task " + job);
    }

    private static String script(Machine machine, String text) {
        return machine.app.write("nightly.sh", "#!/bin/bash\ncd " + machine.app.file("") + "\n" + text);
    }

    /** A script whose last step is a job too, which counts as finished only if this line succeeds. */
    private static String taskAndThen(Machine machine, String job, String line) {
        return script(machine, """
                %s
                echo $$ >records/last-step.started
                %s >>output.log 2>&1 && touch records/last-step.finished""".formatted(task(machine, job), line));
    }

    private static Load fromCronAndThen(String line) {
        return startedBy((m, job) -> m.cron(taskAndThen(m, job, line)));
    }

    /** Gives what was typed into a login time to start, beside a worker. */
    private static void idleLogin(Machine machine) {
        machine.after("sleep 2").unit("orders", machine.poller());
    }

    /** As in a pull or a build, Docker's client is all that the script runs. The image comes when the job may end. */
    private static Load.Job imageLoad(Machine machine, String name) {
        Load.Job job = startedBy((m, each) ->
                        m.after("mkfifo image.tar").cron(script(m, """
                                echo $$ >records/%1$s.started
                                %2$s && touch records/%1$s.finished""".formatted(each, docker("load -i image.tar")))))
                .begin(machine, name);
        return new Load.Job(
                name, () -> {}, () -> machine.app.begin(docker("save machine >image.tar")), job.finishedAt());
    }

    /** Amazon Linux's cron starts anacron each hour. It forks, and runs a job that is due after a delay in minutes. */
    private static Machine anacron(Machine machine, int delay, String line) {
        String table = machine.app.write("anacrontab", "MAILTO=\"\"\n1 " + delay + " cron.daily nice " + line);
        return machine.after("mkdir /run/anacron")
                .cron(Programs.require("anacron") + " -s -S /run/anacron -t " + table)
                .after("until [[ -e /run/anacron/cron.daily ]]; do sleep 0.1; done");
    }

    private static void usersTimer(Machine machine, String line, String pause) {
        String unit = "[Unit]\nDefaultDependencies=no\nConflicts=shutdown.target\nBefore=shutdown.target\n";
        machine.app.write(".config/systemd/user/report.service", unit + "[Service]\nType=oneshot\nExecStart=" + line);
        machine.app.write(
                ".config/systemd/user/report.timer",
                unit + "[Timer]\nOnActiveSec=1s\nAccuracySec=10ms\nOnUnitInactiveSec=" + pause);
        HomeMadeInstances.usersUnit(machine, "Type=oneshot\nExecStart=/bin/true\n[Unit]\nWants=report.timer");
    }

    /** A timer that came in a package with its service, which it starts at once. */
    private static Machine packagedTimer(Machine machine, String name, String line) {
        machine.app.write(name + ".service", "[Service]\nType=oneshot\nExecStart=" + line);
        machine.app.write(name + ".timer", "[Timer]\nOnActiveSec=1ms\nAccuracySec=10ms");
        return machine.after("""
                list=/var/lib/dpkg/info/base-files.list
                cp %1$s.* /lib/systemd/system/ && ln -s /lib/systemd/system/%1$s.* /etc/systemd/system/ &&
                  { cat $list && ls /lib/systemd/system/%1$s.*; } >/run/%1$s.list &&
                  mount --no-mtab --bind /run/%1$s.list $list && systemctl start %1$s.timer""".formatted(name));
    }

    /** Session Manager's worker, under the agent, gives sh a terminal. This line is typed into it. */
    private static Machine ssmSession(Machine machine, String line) {
        String worker = machine.app.write("session", """
                import os, pty
                pid, terminal = pty.fork()
                if not pid:
                    os.execlp("sh", "sh")
                os.write(terminal, b"%s\\n")
                while os.read(terminal, 4096):
                    open("/run/session-began", "w").close()""".formatted(line));
        machine.after("ln -s /usr/bin/python3 /run/bin/ssm-session-worker");
        machine.app.writeUnit(
                "amazon-ssm-agent",
                OperatedInstances.agent(
                        machine, "amazon-ssm-agent", "/run/bin/ssm-session-worker -S " + worker + " &"));
        return machine.after("systemctl daemon-reload && systemctl kill -s KILL amazon-ssm-agent"
                + " && until [[ -e /run/session-began ]]; do sleep 0.1; done");
    }

    /** cfn-hup runs Beanstalk's engine, which runs each hook. */
    private static void hook(Machine machine, String job) {
        String engine =
                machine.app.write("engine", "import os\nos.system('" + script(machine, task(machine, job)) + "')");
        machine.after("ln -s /usr/bin/python3 /run/bin/platform-engine");
        machine.app.writeUnit(
                "cfn-hup",
                OperatedInstances.agent(machine, "cfn-hup", "/run/bin/platform-engine -S " + engine)
                        + "\n[Unit]\nPartOf=aws-eb.target");
        machine.after("systemctl daemon-reload && systemctl kill -s KILL cfn-hup");
    }
}
