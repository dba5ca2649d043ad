package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.Load.LARAVEL;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.request;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.OperatedInstances.docker;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.gunicorn;
import static dev.gracefuldrain.instances.TypicalInstances.laravel;

import dev.gracefuldrain.testing.Programs;
import java.util.List;

/** Instances with a program that could pass for a helper, a scheduler, housekeeping or an idle login. */
final class LookalikeInstances {
    static final List<TypicalInstance> ALL = List.of(
            ec2(
                    "gunicorn on every IPv6 address",
                    m -> m.unit("gunicorn", gunicorn() + " --bind [::]:8000").nginx(),
                    REQUEST),
            beanstalk("a dual-stack server with no handler", m -> m.procfile("web", dualStackServer(m)), request(8000)),
            ec2(
                    "nginx that reaches its server over IPv6",
                    m -> m.unit("api", dualStackServer(m))
                            .after("until curl -s http://127.0.0.1:8000/; do sleep 0.2; done")
                            .nginx("proxy_pass http://[::1]:8000; proxy_read_timeout 1h;"),
                    REQUEST),
            ec2(
                    "Caddy in front of gunicorn",
                    m -> m.unit("gunicorn", gunicorn())
                            .packaged(
                                    "caddy",
                                    Programs.require("caddy") + " reverse-proxy --from :80 --to 127.0.0.1:8000",
                                    "Environment=HOME=/run")
                            .app
                            .awaitPort(8000),
                    REQUEST),
            ec2("vmstat and tail in logins", m -> logins(m, "vmstat -w 1", "tail -100f records.py"), QUEUE),
            ec2("the journal in its pager", m -> logins(m, "sudo journalctl -xe", "journalctl -u ssh -ef"), QUEUE),
            ec2("free that repeats in a login", m -> logins(m, "free -m -s 2"), QUEUE),
            ec2("redis-cli monitor in a login", m -> logins(m.redis(), "redis-cli monitor"), QUEUE),
            ec2(
                            "a log through grep over ssh with no terminal",
                            m -> logins(sshWithNoTerminal(m, "tail -f " + m.app.file("records.py") + " | grep ERROR")),
                            QUEUE)
                    .busyOrIdle(InstanceTrial.HELD)
                    .cannotBeJudged("it looks like a script that waits for a line in a log"),
            ec2(
                    "a container's log through grep in a login",
                    m -> m.container("app", m.poller())
                            .tmux(docker("logs -f app") + " 2>&1 | grep ERROR")
                            .after("sleep 2"),
                    QUEUE),
            ec2(
                    "supervisorctl tail in a login",
                    m -> m.supervisord("orders: " + m.poller())
                            .after("sleep 2")
                            .tmux("supervisorctl -c /etc/supervisor/supervisord.conf tail -f orders")
                            .after("sleep 2"),
                    QUEUE),
            ec2(
                            "a unit that ships the journal through a pipe",
                            m -> m.unit("shipper", script(m, "ship.sh", "journalctl -f | cat >/dev/null"))
                                    .unit("orders", m.poller()),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                    "a poller under Vault's agent",
                    m -> m.unit("orders", hashicorp(m, "vault", "agent") + " -config=agent.hcl", "TimeoutStopSec=20"),
                    QUEUE),
            ec2(
                    "a poller under consul lock",
                    m -> m.unit("orders", hashicorp(m, "consul", "lock") + " locks/orders", "KillMode=mixed"),
                    QUEUE),
            ec2("a Consul snapshot from cron", m -> {}, startedBy((m, job) -> {
                m.app.write("snapshot", "import records\nrecords.run('" + job + "')");
                m.cron(binary(m, "consul") + " snapshot save backup.snap");
            })),
            beanstalk(
                    "a Procfile binary that is named cron",
                    m -> TypicalInstances.web(m).procfile("clock", pollerNamed(m, "cron")),
                    QUEUE),
            ec2(
                    "a unit whose binary is named svc",
                    m -> m.unit("orders", pollerNamed(m, "svc"), "TimeoutStopSec=20"),
                    QUEUE),
            ec2("a numbered script in cron.daily", m -> {}, startedBy((m, job) -> {
                script(m, "etc/cron.daily/01-backup", m.program("task " + job));
                m.cron("run-parts --report " + m.app.file("etc/cron.daily"));
            })),
            ec2("ffmpeg in tmux", m -> {}, startedBy((m, job) -> m.tmux(ffmpeg(m) + " " + job))),
            ec2(
                    "a script in tmux that runs ffmpeg and uploads",
                    m -> {},
                    startedBy((m, job) ->
                            m.tmux(script(m, "convert.sh", ffmpeg(m) + " " + job + "\n" + m.program("tick upload"))))),
            ec2(
                    "a task through tee in tmux",
                    m -> {},
                    startedBy((m, job) -> m.tmux("time " + m.program("task " + job) + " 2>&1 | tee task.log"))),
            ec2("a task in a Python console", m -> m.tmux("python3").after("sleep 2"), startedBy((m, job) -> {
                        m.after("tmux -S /run/tmux.sock send-keys 'import records; records.run(\"" + job
                                + "\")' Enter");
                    }))
                    .busy(InstanceTrial.HELD)
                    .cannotBeJudged("back at its prompt, it looks like a task that has begun to show a spinner"),
            ec2(
                    "a cron script that logs through logger",
                    m -> {},
                    startedBy((m, job) -> m.cron(script(
                            m,
                            "report.sh",
                            "exec > >(tee report.log | logger -t report) 2>&1\n" + m.program("task " + job))))),
            ec2(
                    "a cron script that follows its task's log",
                    m -> {},
                    startedBy((m, job) -> m.cron(script(
                            m,
                            "report.sh",
                            ": >task.log\n" + m.program("task " + job) + " >task.log &\ntail --pid=$! -f task.log\n"
                                    + m.program("tick upload"))))),
            ec2(
                    "a unit whose script ends with tail",
                    m -> m.unit(
                            "orders",
                            script(m, "start.sh", ": >app.log\n" + m.poller() + " >>app.log &\ntail -F app.log")),
                    QUEUE),
            beanstalk(
                    "a Laravel worker from cron",
                    m -> TypicalInstances.phpFpm(m)
                            .redis()
                            .cron("flock -n /run/queue.lock " + laravel() + " --max-time=55"),
                    LARAVEL),
            ec2(
                    "a cron job with a container that it starts again",
                    OperatedInstances::engine,
                    startedBy((m, job) -> m.after(
                                    OperatedInstances.dockerRun(m, "--init --name=report", m.program("task " + job))
                                            .replace(" run ", " create "))
                            .cron(docker("start -a report")))),
            ec2(
                    "a task under su in a login",
                    m -> {},
                    startedBy((m, job) ->
                            m.tmux("sudo su -s /bin/bash nobody -c \"" + m.program("task " + job) + "\""))));

    private LookalikeInstances() {}

    private static String script(Machine machine, String name, String lines) {
        return machine.app.write(name, "#!/bin/bash\n" + lines);
    }

    /** Types each line into a login of its own, beside a poller. */
    private static void logins(Machine machine, String... lines) {
        List.of(lines).forEach(machine::tmux);
        machine.after("sleep 2").unit("orders", machine.poller());
    }

    private static Machine sshWithNoTerminal(Machine machine, String line) {
        machine.app.start(Programs.require("ssh") + " -n " + Machine.SSH_LOGIN + " '" + line + "'");
        return machine;
    }

    /** Python under another name stands in for a compiled program. */
    private static String binary(Machine machine, String name) {
        machine.after("ln -sf /usr/bin/python3 /run/bin/" + name);
        return "/run/bin/" + name;
    }

    private static String pollerNamed(Machine machine, String name) {
        return binary(machine, name) + " " + machine.poller().split(" ", 2)[1];
    }

    /** A command that runs the poller as its child, passes TERM on, and waits for it. */
    private static String hashicorp(Machine machine, String name, String command) {
        machine.app.write(command, "import serving\nserving.forwarder(*'" + machine.poller() + "'.split())");
        return binary(machine, name) + " " + command;
    }

    /** Like ffmpeg, it reads single keys from its terminal while it works, so that q can end it. */
    private static String ffmpeg(Machine machine) {
        return binary(machine, "ffmpeg") + " "
                + machine.app.write(
                        "convert.py", "import records, sys, tty\ntty.setcbreak(0)\nrecords.run(sys.argv[1])");
    }

    /** It listens on [::] for both families, as Go's and Node's servers do by default. */
    private static String dualStackServer(Machine machine) {
        machine.app.write("dual.py", """
                import http.server, os, socket, records

                class Handler(http.server.BaseHTTPRequestHandler):
                    def do_GET(self):
                        if self.path.startswith("/records/"):
                            records.run(os.path.basename(self.path))
                        self.wfile.write(b"HTTP/1.0 200 OK\\r\\nContent-Length: 4\\r\\n\\r\\ndone")

                class Server(http.server.ThreadingHTTPServer):
                    address_family = socket.AF_INET6

                Server(("::", 8000), Handler).serve_forever()""");
        return machine.app.python("dual.py");
    }
}
