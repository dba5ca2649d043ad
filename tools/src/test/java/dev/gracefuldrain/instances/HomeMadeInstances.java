package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.request;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.gunicorn;
import static dev.gracefuldrain.instances.TypicalInstances.node;
import static dev.gracefuldrain.instances.TypicalInstances.ruby;
import static dev.gracefuldrain.instances.TypicalInstances.web;

import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.util.List;

/** Instances whose programs, units and stop commands a team has written for itself. */
final class HomeMadeInstances {
    private static final String AWAIT_MAIN = "while kill -0 $MAINPID 2>/dev/null; do sleep 0.2; done";

    static final List<TypicalInstance> ALL = List.of(
            ec2("a wrapper that passes TERM on", HomeMadeInstances::forwardingWrapper, QUEUE),
            ec2(
                    "an ExecStop that sends USR1 and waits",
                    m -> m.unit(
                            "orders",
                            pollers(m, "two-ways-to-stop SIGUSR1"),
                            "ExecStop=" + m.app.write("stop.sh", "#!/bin/sh\nkill -USR1 $MAINPID\n" + AWAIT_MAIN),
                            "TimeoutStopSec=20"),
                    QUEUE),
            ec2(
                    "an ExecStop that writes a stop file",
                    m -> m.unit(
                            "orders",
                            pollers(m, "stop-file"),
                            "ExecStop=" + m.app.write("stop.sh", "#!/bin/sh\ntouch stop\n" + AWAIT_MAIN),
                            "TimeoutStopSec=20"),
                    QUEUE),
            ec2(
                    "a KillSignal of QUIT",
                    m -> m.unit("orders", pollers(m, "two-ways-to-stop SIGQUIT"), "KillSignal=SIGQUIT"),
                    QUEUE),
            ec2("a oneshot unit with start and stop scripts", HomeMadeInstances::startAndStopScripts, QUEUE),
            ec2(
                    "a notify unit with a watchdog",
                    m -> m.unit("orders", pollers(m, "watchdog"), "Type=notify", "WatchdogSec=3"),
                    QUEUE),
            ec2("a template of Ruby pollers under a target", HomeMadeInstances::templateUnderATarget, QUEUE, QUEUE),
            ec2(
                    "an ExecStopPost that uploads",
                    m -> m.unit("orders", m.poller(), "ExecStopPost=" + m.program("tick upload"), "TimeoutStopSec=20"),
                    QUEUE),
            ec2("a user's unit with linger", m -> usersUnit(m, "Restart=always\nExecStart=" + m.poller()), QUEUE),
            ec2("a socket with a service for each connection", HomeMadeInstances::acceptingSocket, request(8000))
                    .withJobsOf(8),
            ec2(
                    "a cron line with flock, sudo and a pipe",
                    m -> {},
                    startedBy((m, job) -> m.cron("flock -n /run/report.lock timeout 1h sudo -u nobody "
                            + m.program("task " + job) + " 2>&1 | logger -t report"))),
            ec2(
                    "a cron script that waits in a loop",
                    m -> {},
                    startedBy((m, job) -> m.cron("bash export.sh " + job + " && " + m.program("tick mail")))),
            ec2(
                    "a poller that cron keeps alive with flock",
                    m -> m.cronEachSecond("env -u LD_PRELOAD flock -n /run/orders.lock " + m.poller())
                            .ago(Duration.ofDays(2)),
                    QUEUE),
            ec2("a timer whose service is simple", m -> {}, startedBy(HomeMadeInstances::simpleTimer)),
            ec2("a path unit that empties a folder", HomeMadeInstances::pathUnit, QUEUE),
            ec2(
                            "a backfill from systemd-run",
                            m -> {},
                            startedBy((m, job) ->
                                    m.after("systemd-run --quiet --unit=backfill " + m.program("task " + job))))
                    .withJobsOf(8),
            ec2(
                    "a restart loop in tmux",
                    m -> m.tmux("while true; do " + m.poller() + "; sleep 1; done")
                            .ago(Duration.ofDays(2)),
                    QUEUE),
            ec2(
                            "a task under nohup after a logout",
                            m -> {},
                            startedBy((m, job) ->
                                    m.after("systemd-run --quiet --scope --slice=user-0.slice --unit=session-2"
                                            + " sh -c 'nohup " + m.program("task " + job)
                                            + " >nohup.out 2>&1 </dev/null &'")))
                    .withJobsOf(8),
            ec2("a task that user data left", m -> {}, startedBy((m, job) -> m.userData(m.program("task " + job))))
                    .withJobsOf(8)
                    .busy("drained", "unverified"),
            ec2(
                    "a Node poller with children and metrics",
                    m -> m.unit("orders", node("poller.js SIGTERM 9100"), "KillMode=mixed"),
                    QUEUE),
            ec2("a shell poller", m -> m.unit("orders", "bash poller.sh", "KillMode=mixed"), QUEUE),
            ec2("a Python process pool", m -> m.unit("orders", pollers(m, "process-pool")), QUEUE),
            ec2(
                    "a group of PHP pollers under supervisord",
                    m -> m.after("printf '[group:app]\\nprograms=orders\\n' >/etc/supervisor/conf.d/group.conf")
                            .supervisord(
                                    "orders: sh -c \"cd . && " + Programs.require("php") + " poller.php >>php.log\""
                                            + "\nnumprocs=2\nprocess_name=orders_%(process_num)s\nstopasgroup=true"),
                    QUEUE,
                    QUEUE),
            ec2("a Node poller under pm2", m -> m.pm2("poller.js -- SIGINT"), QUEUE),
            ec2("a poller under runit with a log", HomeMadeInstances::runit, QUEUE)
                    .replacesAWorkerWithin(3),
            ec2(
                            "a poller under monit",
                            m -> m.monit(
                                    "worker.pid",
                                    "/usr/sbin/start-stop-daemon -S -b -p " + m.app.file("worker.pid") + " -a "
                                            + m.poller().replaceFirst(" ", " -- ")),
                            QUEUE)
                    .replacesAWorkerWithin(4),
            ec2(
                    "a poller with metrics that calls a sidecar",
                    m -> m.unit("sidecar", pollers(m, "sidecar /run/sidecar.sock"))
                            .awaiting("sidecars")
                            .unit("orders", pollers(m, "calls-a-sidecar /run/sidecar.sock")),
                    QUEUE),
            ec2("supervisord whose priorities put a sidecar last", HomeMadeInstances::sidecarByPriority, QUEUE),
            beanstalk(
                            "a task that a request left behind",
                            m -> m.procfile("web", Programs.require("gunicorn") + " pollers:web")
                                    .nginx(),
                            startedBy((m, job) -> m.after("curl -s http://127.0.0.1/" + job)))
                    .withJobsOf(8),
            beanstalk("a task that PHP left behind", TypicalInstances::phpFpm, startedBy(HomeMadeInstances::phpExec)),
            beanstalk(
                            "a clock that runs its tasks as children",
                            m -> web(m).procfile("clock", pollers(m, "clock-with-tasks")),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            beanstalk(
                    "a start script with a server and a poller",
                    m -> m.procfile(
                                    "web",
                                    m.app.write("start.sh", "#!/bin/sh\n" + m.poller() + " &\nexec " + gunicorn()))
                            .nginx(),
                    REQUEST,
                    QUEUE),
            // The rows from here on were written with the plans at hand.
            ec2(
                    "a pool whose ExecStop is a bare kill",
                    m -> m.unit("orders", m.app.worker("pool"), "ExecStop=/bin/kill $MAINPID"),
                    QUEUE),
            ec2(
                    "a shell poller whose ExecStop is pkill",
                    m -> m.unit(
                            "orders",
                            "bash poller.sh",
                            "ExecStop=/usr/bin/pkill -F /run/orders.pid",
                            "ExecStartPost=/bin/sh -c 'echo $MAINPID >/run/orders.pid'"),
                    QUEUE),
            ec2(
                    "a shell poller whose ExecStop is a bare kill",
                    m -> m.unit("orders", "bash poller.sh", "ExecStop=/bin/kill $MAINPID"),
                    QUEUE),
            ec2("a poller from systemd-run", m -> m.after("systemd-run --quiet --unit=orders " + m.poller()), QUEUE),
            ec2(
                    "a user's unit with a KillSignal",
                    m -> usersUnit(m, "KillSignal=SIGQUIT\nExecStart=" + pollers(m, "two-ways-to-stop SIGQUIT")),
                    QUEUE),
            ec2("a poller whose unit is named for AWS", m -> m.unit("aws-sqs-consumer", m.poller()), QUEUE),
            ec2("supervisord in the team's own unit", HomeMadeInstances::ownSupervisord, QUEUE),
            ec2(
                    "a log that is followed through grep in tmux",
                    m -> m.unit("orders", m.poller()).tmux("tail -F output.log | grep ERROR"),
                    QUEUE),
            ec2(
                    "a poller that was started in tmux two hours ago",
                    m -> m.tmux(m.poller()).ago(Duration.ofHours(2)),
                    QUEUE),
            ec2(
                    "a Ruby poller that cron started at boot, 20 minutes ago",
                    m -> m.cron("flock -n /run/orders.lock " + ruby("poller.rb"))
                            .ago(Duration.ofMinutes(20)),
                    QUEUE),
            ec2(
                    "two commands on one line in tmux",
                    m -> {},
                    startedBy((m, job) -> m.tmux(m.program("task " + job) + " && " + m.program("tick index")))),
            ec2(
                    "a timer with two commands",
                    m -> {},
                    startedBy((m, job) -> m.timer(
                            "report", m.program("task " + job) + "\nExecStart=" + m.program("tick mail"), "1h"))),
            ec2(
                    "a poller that is ordered after its sidecar",
                    m -> m.unit("sidecar", pollers(m, "sidecar 7000"))
                            .awaiting("sidecars")
                            .unit("orders", pollers(m, "calls-a-sidecar 7000"), "[Unit]", "After=sidecar.service"),
                    QUEUE));

    private HomeMadeInstances() {}

    static String pollers(Machine machine, String arguments) {
        return machine.app.python("pollers.py " + arguments);
    }

    private static void forwardingWrapper(Machine machine) {
        String wrapper = machine.app.write("start.sh", """
                #!/bin/bash
                %s &
                child=$!
                trap 'kill -TERM $child; wait $child' TERM
                wait $child""".formatted(machine.poller()));
        machine.unit("orders", wrapper, "KillMode=mixed");
    }

    private static void startAndStopScripts(Machine machine) {
        String start = machine.app.write("start.sh", "#!/bin/sh\nnohup " + machine.poller() + " >/dev/null 2>&1 &");
        String stop =
                machine.app.write("stop.sh", "#!/bin/sh\nMAINPID=$(cat worker.pid)\nkill $MAINPID\n" + AWAIT_MAIN);
        machine.app.startUnit("orders", "Type=oneshot\nRemainAfterExit=yes\nExecStart=" + start + "\nExecStop=" + stop);
    }

    private static void templateUnderATarget(Machine machine) {
        machine.app.writeUnit(
                "orders@",
                "ExecStart=/usr/bin/env " + ruby("poller.rb") + "\nRestart=always\n[Unit]\nPartOf=orders.target");
        machine.scene.machine.write(
                "/etc/systemd/system/orders.target", "[Unit]\nRequires=orders@1.service orders@2.service\n");
        machine.after("systemctl daemon-reload && systemctl start orders.target");
    }

    /** The user's own systemd runs as logind starts it for a user who lingers. */
    static void usersUnit(Machine machine, String settings) {
        machine.after("mkdir -p /run/user/0 .config/systemd/user");
        machine.app.write(".config/systemd/user/default.target", "[Unit]\nWants=orders.service");
        machine.app.write(
                ".config/systemd/user/orders.service",
                "[Unit]\nDefaultDependencies=no\nConflicts=shutdown.target\nBefore=shutdown.target\n" + "[Service]\n"
                        + settings);
        machine.app.writeUnit("user@", """
                Type=notify
                Slice=user-0.slice
                Environment=XDG_RUNTIME_DIR=/run/user/0
                ExecStart=/lib/systemd/systemd --user
                Delegate=yes
                KillMode=mixed
                TimeoutStopSec=20""");
        machine.after("systemctl start user@0");
    }

    private static void acceptingSocket(Machine machine) {
        machine.app.writeUnit("convert@", "StandardInput=socket\nExecStart=" + pollers(machine, "one-connection"));
        machine.scene.machine.write(
                "/etc/systemd/system/convert.socket", "[Socket]\nListenStream=127.0.0.1:8000\nAccept=yes\n");
        machine.after("systemctl daemon-reload && systemctl start convert.socket");
    }

    private static void simpleTimer(Machine machine, String job) {
        machine.app.writeUnit("report", "ExecStart=" + machine.program("task " + job));
        machine.scene.machine.write("/etc/systemd/system/report.timer", "[Timer]\nOnActiveSec=1ms\nAccuracySec=10ms\n");
        machine.after("systemctl daemon-reload && systemctl start report.timer");
    }

    private static void pathUnit(Machine machine) {
        machine.app.writeUnit("inbox", "Type=oneshot\nExecStart=" + machine.app.worker("one-job"));
        machine.scene.machine.write(
                "/etc/systemd/system/inbox.path", "[Path]\nDirectoryNotEmpty=" + machine.app.file("queue") + "\n");
        machine.after("systemctl daemon-reload && systemctl start inbox.path");
    }

    /** This is how pip's supervisord is run where no package has it. */
    private static void ownSupervisord(Machine machine) {
        String config = machine.app.write("own-supervisord.conf", """
                [supervisord]
                logfile=/run/supervisord.log
                pidfile=/run/supervisord.pid
                childlogdir=/run
                [unix_http_server]
                file=/run/supervisord.sock
                [rpcinterface:supervisor]
                supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
                [supervisorctl]
                serverurl=unix:///run/supervisord.sock
                [program:orders]
                autorestart=true
                stopwaitsecs=2
                command=%s""".formatted(machine.poller()));
        machine.app.startUnit("supervisord", """
                Type=forking
                ExecStart=/usr/bin/supervisord -c %1$s
                ExecStop=/usr/bin/supervisorctl -c %1$s shutdown
                KillMode=process
                Restart=on-failure""".formatted(config));
    }

    private static void sidecarByPriority(Machine machine) {
        String config = machine.app.write("programs.conf", """
                [program:sidecar]
                priority=1
                command=%s
                [program:orders]
                priority=9
                stopwaitsecs=20
                command=%s""".formatted(
                        pollers(machine, "sidecar 7000"), pollers(machine, "calls-a-sidecar 7000")));
        machine.after("cp " + config + " /etc/supervisor/conf.d && systemctl start supervisor")
                .awaiting("sidecars");
    }

    private static void runit(Machine machine) {
        machine.after("mkdir -p service/orders/log/main");
        machine.app.write("service/orders/run", "#!/bin/sh\nexec 2>&1\nexec " + machine.poller());
        machine.app.write("service/orders/log/run", "#!/bin/sh\nexec svlogd main");
        machine.packaged("runit", Programs.require("runsvdir") + " -P " + machine.app.file("service"));
    }

    private static void phpExec(Machine machine, String job) {
        machine.app.write("job.php", "<?php exec('nohup " + machine.program("task " + job) + " >/dev/null 2>&1 &');");
        machine.after("curl -s http://127.0.0.1/export");
    }
}
