package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.Load.CELERY;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.request;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.node;

import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.util.List;

/** Instances with what running them adds: scheduled jobs, containers, logins, agents and init scripts. */
final class OperatedInstances {
    static final List<TypicalInstance> ALL = List.of(
            beanstalk("Laravel schedule from cron", TypicalInstances::phpFpm, startedBy(OperatedInstances::schedule)),
            ec2("a Node task from cron", m -> {}, startedBy((m, job) -> m.cron(node("task.js " + job)))),
            ec2("run-parts with two scripts", m -> {}, startedBy(OperatedInstances::runParts)),
            beanstalk(
                    "a cron job that calls the site",
                    TypicalInstances::web,
                    startedBy((m, job) -> m.cron("curl -s http://127.0.0.1/records/" + job))),
            ec2(
                    "docker exec from cron",
                    m -> m.container("app", m.poller()),
                    startedBy((m, job) -> m.cron(docker("exec app " + m.program("task " + job))))),
            ec2(
                    "docker run from cron",
                    OperatedInstances::engine,
                    startedBy((m, job) -> m.cron(dockerRun(m, "--rm --init", m.program("task " + job))))),
            ec2(
                    "docker run from a timer",
                    OperatedInstances::engine,
                    startedBy((m, job) ->
                            m.timer("report", dockerRun(m, "--rm --init", m.program("task " + job)), "1h"))),
            ec2("cron in a container", OperatedInstances::engine, startedBy(OperatedInstances::cronInAContainer))
                    .withJobsOf(8)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                    "a unit that is docker run",
                    m -> engine(m)
                            .unit(
                                    "orders",
                                    dockerRun(m, "--rm --name=orders", m.poller()),
                                    "ExecStop=" + docker("stop -t 1 orders")),
                    QUEUE),
            ec2(
                    "a unit that is compose up",
                    m -> new Compose(m).service("orders", m.poller()).attachedIn("shop"),
                    QUEUE),
            ec2(
                    "a oneshot unit with compose and a sidecar",
                    m -> new Compose(m)
                            .service("sidecar", m.app.python("pollers.py sidecar 7000"), 2)
                            .service("orders", m.app.python("pollers.py calls-a-sidecar 7000"), 20, "sidecar")
                            .detachedIn("shop"),
                    QUEUE),
            ec2(
                            "an idle container whose first process has no handler",
                            m -> m.container("toolbox", "tail -f /dev/null").unit("orders", m.poller()),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                            "Express as a container's first process",
                            m -> m.container("web", node("express.js")).nginx(),
                            REQUEST)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                    "a container whose command is in shell form",
                    m -> engine(m).after(dockerRun(m, "-d --restart=always", "sh -c 'cd . && " + m.poller() + "'")),
                    QUEUE),
            ec2("a SysV init script", OperatedInstances::sysV, QUEUE),
            ec2("a JVM with a shutdown hook", m -> m.unit("orders", jvm(m)), QUEUE)
                    .idle("drained", "unverified"),
            ec2("a poller that exits 143", m -> m.unit("orders", others(m, "exits-with 143")), QUEUE),
            ec2(
                            "Celery with beat",
                            m -> m.redis()
                                    .unit("celery", celery("worker -c 1 --without-mingle --without-gossip"))
                                    .unit("celerybeat", celery("beat")),
                            CELERY)
                    .withJobsOf(5),
            ec2(
                    "a graceful server with a kept connection and a poller",
                    m -> TypicalInstances.monitored(
                            m.unit("api", others(m, "graceful-server")).unit("orders", m.poller())),
                    request(8000),
                    QUEUE),
            ec2(
                    "idle logins with sudo -i",
                    m -> m.ssh("sudo -i").tmux("sudo -i").ssh("bash -l").unit("orders", m.poller()),
                    QUEUE),
            ec2("an idle login with su", m -> m.tmux("su -").unit("orders", m.poller()), QUEUE),
            ec2("an idle login with sudo su", m -> m.tmux("sudo su -").unit("orders", m.poller()), QUEUE),
            ec2(
                    "an idle login with sudo and no use_pty",
                    m -> withoutPty(m).tmux("sudo -i").unit("orders", m.poller()),
                    QUEUE),
            ec2(
                    "watch and journalctl in logins",
                    m -> m.tmux("watch -n 1 ls")
                            .ssh("sudo journalctl -f")
                            .after("sleep 2")
                            .unit("orders", m.poller()),
                    QUEUE),
            ec2(
                    "idle consoles in logins",
                    m -> m.redis()
                            .ssh("python3")
                            .tmux("redis-cli")
                            .tmux("node")
                            .after("sleep 2")
                            .unit("orders", m.poller()),
                    QUEUE),
            ec2(
                    "a task typed in screen",
                    m -> screen(m, "-S work bash"),
                    startedBy((m, job) -> m.after(
                            "SCREENDIR=/run/screens screen -S work -X stuff '" + m.program("task " + job) + "\n'"))),
            ec2(
                    "a task in screen that leaves a shell",
                    m -> screen(m, "bash"),
                    startedBy((m, job) -> screen(m, "bash -c '" + m.program("task " + job) + "; exec bash'"))),
            ec2("Run Command at work", m -> {}, startedBy(OperatedInstances::runCommand))
                    .withJobsOf(8),
            ec2("user data that still runs", m -> {}, startedBy(OperatedInstances::runningUserData))
                    .withJobsOf(8),
            ec2(
                    "a unit of another user, through a login shell",
                    m -> m.unit("orders", "bash -lc '" + m.poller() + "'", "User=nobody"),
                    QUEUE),
            ec2(
                    "a supervisord program through su",
                    m -> m.supervisord("orders: su -s /bin/sh nobody -c \"" + m.poller() + "\"\nstopasgroup=true"),
                    QUEUE),
            ec2(
                    "a poller that is bound to a server",
                    m -> m.unit("api", others(m, "graceful-server"))
                            .unit(
                                    "orders",
                                    m.program("poller-that-calls 8000"),
                                    "[Unit]",
                                    "BindsTo=api.service",
                                    "After=api.service"),
                    QUEUE),
            ec2(
                    "a poller that is part of another",
                    m -> m.unit("orders", m.poller())
                            .unit("mails", m.poller(), "[Unit]", "PartOf=orders.service", "Requires=orders.service"),
                    QUEUE,
                    QUEUE),
            ec2(
                    "a unit that crashes again and again",
                    m -> m.unit("broken", others(m, "crash")).unit("orders", m.poller()),
                    QUEUE),
            ec2(
                            "a worker that exits when it has no job",
                            m -> m.unit("orders", others(m, "one-job-or-none"), "RestartSec=5"),
                            QUEUE)
                    .replacesAWorkerWithin(7),
            ec2(
                            "a supervisord program that exits when it has no job",
                            m -> m.supervisord("orders: " + others(m, "one-job-or-none")),
                            QUEUE)
                    .replacesAWorkerWithin(3),
            ec2(
                            "a container that exits when it has no job",
                            m -> m.container("orders", others(m, "one-job-or-none")),
                            QUEUE)
                    .replacesAWorkerWithin(7),
            ec2(
                            "a shell loop around a one-job worker",
                            m -> m.unit(
                                    "orders",
                                    m.app.write(
                                            "loop.sh",
                                            "#!/bin/bash\nwhile true; do " + others(m, "one-job-or-none")
                                                    + "; sleep 1; done")),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2("a timer that starts a daemon after the boot", OperatedInstances::delayedDaemon, QUEUE),
            ec2("a packaged mail daemon and a stray ssh-agent", OperatedInstances::mailAndAgent, QUEUE),
            ec2("rpm that owns one unit of two", OperatedInstances::rpm, QUEUE),
            // The rows from here on were written with the plans at hand.
            ec2(
                    "an import that tail feeds in a login",
                    m -> m.after("seq 1000000 >rows.csv"),
                    startedBy((m, job) -> m.tmux("tail -n +2 rows.csv | "
                            + m.app.write("import.sh", "#!/bin/bash\nresult=$(" + m.program("task " + job) + ")")))),
            ec2(
                    "a task under sudo in a login",
                    m -> {},
                    startedBy((m, job) -> m.tmux("sudo -u nobody " + m.program("task " + job)))),
            ec2(
                    "a task under sudo over ssh",
                    m -> {},
                    startedBy((m, job) -> m.ssh("sudo " + m.program("task " + job)))),
            ec2(
                    "a task in a shell from sudo -i",
                    m -> m.tmux("sudo -i"),
                    startedBy((m, job) -> m.after(
                            "sleep 2; tmux -S /run/tmux.sock send-keys '" + m.program("task " + job) + "' Enter"))),
            ec2(
                    "a task under docker exec -it in a login",
                    m -> m.container("app", m.poller()),
                    startedBy((m, job) -> m.tmux(docker("exec -it app " + m.program("task " + job))))),
            ec2(
                    "a task under docker exec -d",
                    m -> m.container("app", m.poller()),
                    startedBy((m, job) -> m.after(docker("exec -d app " + m.program("task " + job))))),
            ec2(
                    "an idle shell and log reader for a container",
                    m -> m.container("app", m.poller())
                            .tmux(docker("exec -it app bash"))
                            .tmux(docker("logs -f app"))
                            .after("sleep 2"),
                    QUEUE),
            ec2(
                    "a task from cron after a sleep",
                    m -> {},
                    startedBy((m, job) -> m.cron("sleep 1; " + m.program("task " + job)))),
            ec2("a cron script whose loop ends with exit", m -> {}, startedBy(OperatedInstances::retryingScript))
                    .withJobsOf(8),
            ec2("a deploy script at work", m -> {}, startedBy(OperatedInstances::deployScript))
                    .withJobsOf(8),
            ec2("an ExecStartPre that migrates", m -> {}, startedBy(OperatedInstances::migrationBeforeStart))
                    .withJobsOf(8),
            ec2("an ExecStop that kills after a wait", OperatedInstances::impatientStop, QUEUE),
            ec2(
                    "a cron job that ends by asking supervisord",
                    m -> m.supervisord("orders: " + m.poller()),
                    startedBy((m, job) -> m.cron(
                            m.program("task " + job) + " && supervisorctl -c /etc/supervisor/supervisord.conf pid && "
                                    + m.program("tick report")))));

    private OperatedInstances() {}

    private static String others(Machine machine, String arguments) {
        return machine.app.python("others.py " + arguments);
    }

    private static String celery(String arguments) {
        return Programs.require("celery") + " -A tasks " + arguments;
    }

    static String jvm(Machine machine) {
        return Programs.require("java") + " -Xshare:auto -XX:TieredStopAtLevel=1 " + machine.app.file("Orders.java");
    }

    static Machine engine(Machine machine) {
        Docker.start(machine.scene.machine);
        return machine;
    }

    static String docker(String arguments) {
        return Docker.CLIENT.require() + " --host unix:///run/docker.sock --config /run/docker-client " + arguments;
    }

    static String dockerRun(Machine machine, String options, String line) {
        return docker("run %1$s --network=host -v %2$s:%2$s -w %2$s %3$s %4$s %5$s"
                .formatted(
                        options, machine.app.file(""), String.join(" ", Docker.MACHINE_PROGRAMS), Docker.IMAGE, line));
    }

    /** Laravel's schedule:run starts each task through a shell, and this one with runInBackground(). */
    private static void schedule(Machine machine, String job) {
        machine.app.write(
                "artisan", "<?php exec('(php task.php " + job + " >/dev/null 2>&1; true) >/dev/null 2>&1 &');");
        machine.cron(Programs.require("php") + " artisan schedule:run >>/dev/null 2>&1");
    }

    private static void runParts(Machine machine, String job) {
        machine.app.write("daily/backup", "#!/bin/sh\n" + machine.program("task " + job));
        machine.app.write("daily/upload", "#!/bin/sh\n" + machine.program("tick upload"));
        machine.cron("run-parts --report daily");
    }

    private static void cronInAContainer(Machine machine, String job) {
        machine.app.write("cron.d/app", "MAILTO=\"\"\n@reboot root " + machine.program("task " + job));
        machine.after("chmod 644 cron.d/app");
        machine.after(dockerRun(
                machine,
                "-d --init --restart=always --tmpfs /var/run --tmpfs /run --tmpfs /var/spool/cron"
                        + " -v /etc/pam.d:/etc/pam.d:ro -v " + machine.app.file("cron.d") + ":/etc/cron.d",
                "/usr/sbin/cron -f"));
    }

    /** The unit is the one that systemd's generator writes for an init script. */
    private static void sysV(Machine machine) {
        String script = machine.app.write(
                "init.d/orders", """
                #!/bin/sh
                case $1 in
                start) start-stop-daemon -S -b -m -p /run/orders.pid -c nobody -a %s ;;
                stop) start-stop-daemon -K -p /run/orders.pid --retry=TERM/2/KILL/5 ;;
                esac""".formatted(machine.poller().replaceFirst(" ", " -- ")));
        machine.app.startUnit("orders", """
                Type=forking
                Restart=no
                TimeoutSec=5min
                KillMode=process
                GuessMainPID=no
                RemainAfterExit=yes
                SuccessExitStatus=5 6
                ExecStart=%1$s start
                ExecStop=%1$s stop
                [Unit]
                SourcePath=%1$s""".formatted(script));
    }

    private static void screen(Machine machine, String line) {
        machine.after("mkdir -p -m 700 /run/screens && SCREENDIR=/run/screens systemd-run --quiet --scope"
                + " --slice=user-0.slice --unit=session-$$ " + Programs.require("screen") + " -dm " + line);
    }

    /** Amazon Linux's sudo runs its command on the caller's own terminal. */
    private static Machine withoutPty(Machine machine) {
        return machine.after("grep -v use_pty /etc/sudoers >/run/sudoers && chmod 440 /run/sudoers"
                + " && mount --no-mtab --bind /run/sudoers /etc/sudoers");
    }

    /** Another Run Command's script, under the agent and its worker for documents. */
    private static void runCommand(Machine machine, String job) {
        String script = machine.app.write("orchestration/_script.sh", "#!/bin/sh\n" + machine.program("task " + job));
        String worker = machine.app.write("document", "import os\nos.system('" + script + "')");
        machine.after("ln -s /usr/bin/python3 /run/bin/ssm-document-worker");
        machine.app.writeUnit(
                "amazon-ssm-agent", agent(machine, "amazon-ssm-agent", "/run/bin/ssm-document-worker -S " + worker));
        machine.after("systemctl daemon-reload && systemctl kill -s KILL amazon-ssm-agent");
    }

    /** A script of CodeDeploy's, such as one that migrates the database. */
    private static void deployScript(Machine machine, String job) {
        String script = machine.app.write("after-install.sh", "#!/bin/sh\n" + machine.program("task " + job));
        machine.after("ln -s /usr/bin/python3 /run/bin/codedeploy-agent");
        machine.app.startUnit("codedeploy-agent", agent(machine, "codedeploy-agent", script));
    }

    /** The settings of an agent that runs this line once, as its child. */
    static String agent(Machine machine, String name, String line) {
        return "Restart=always\nExecStart=/run/bin/" + name + " -S "
                + machine.app.write("agent.py", "import os\nos.system('" + line + "')\nimport bystander") + " system";
    }

    private static void retryingScript(Machine machine, String job) {
        machine.cron(machine.app.write("sync.sh", """
                #!/bin/bash
                while true; do
                  %s && exit 0
                  sleep 5
                done""".formatted(machine.program("task " + job))));
    }

    private static void migrationBeforeStart(Machine machine, String job) {
        machine.app.writeUnit(
                "orders",
                "Restart=always\nExecStartPre=" + machine.program("task " + job) + "\nExecStart=" + machine.poller());
        machine.after("systemctl start --no-block orders");
    }

    private static void impatientStop(Machine machine) {
        String stop = machine.app.write("stop.sh", "#!/bin/sh\nkill $MAINPID\nsleep 2\nkill -9 $MAINPID || true");
        machine.unit("orders", machine.poller(), "ExecStop=" + stop, "TimeoutStopSec=20");
    }

    private static void runningUserData(Machine machine, String job) {
        machine.app.write("user-data", machine.program("task " + job) + "\n" + machine.program("tick report"));
        machine.after("systemctl start --no-block cloud-final");
    }

    private static void delayedDaemon(Machine machine) {
        machine.app.writeUnit("orders", "Restart=on-failure\nExecStart=" + machine.poller());
        machine.scene.machine.write("/etc/systemd/system/orders.timer", "[Timer]\nOnActiveSec=1ms\nAccuracySec=10ms\n");
        machine.after("systemctl daemon-reload && systemctl start orders.timer").ago(Duration.ofDays(2));
    }

    private static void mailAndAgent(Machine machine) {
        machine.packaged("postfix", machine.app.python("bystander.py system"))
                .after("systemd-run --quiet --scope --slice=user-0.slice --unit=session-3 ssh-agent -a /run/agent.sock"
                        + " >/dev/null")
                .unit("orders", machine.poller());
    }

    /** As on Amazon Linux, there are no lists of dpkg's. rpm owns the system's units, and not the team's. */
    private static void rpm(Machine machine) {
        Programs.require("rpmbuild");
        machine.packaged("vendor-agent", machine.app.python("bystander.py system"));
        machine.app.write("system.spec", """
                Name: system
                Version: 1
                Release: 1
                Summary: The system's units
                License: MIT
                BuildArch: noarch
                AutoReqProv: no
                %description
                %install
                mkdir -p %{buildroot}/usr/lib/systemd/system
                cp /usr/lib/systemd/system/* %{buildroot}/usr/lib/systemd/system
                %files
                /usr/lib/systemd/system/*""");
        machine.app.write("macros/macros", "%_dbpath /run/rpmdb\n%_tmppath /run\n%__os_install_post %{nil}");
        machine.scene.machine.claim("/etc/rpm/macros");
        machine.after("cp macros/macros /etc/rpm/macros && rpmbuild --quiet -bb system.spec"
                + " && rpm -i --justdb --nodeps --force-debian rpmbuild/RPMS/noarch/*.rpm"
                + " && mount --no-mtab -t tmpfs instance-own /var/lib/dpkg/info");
        machine.app.writeUnit("orders", "Restart=always\nExecStart=" + machine.poller());
        machine.after("mv /etc/systemd/system/orders.service /lib/systemd/system/"
                + " && ln -s /lib/systemd/system/orders.service /etc/systemd/system/ && systemctl start orders");
    }
}
