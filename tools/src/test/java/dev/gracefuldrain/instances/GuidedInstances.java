package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.InstanceTrial.HELD;
import static dev.gracefuldrain.instances.Load.BULLMQ;
import static dev.gracefuldrain.instances.Load.CELERY;
import static dev.gracefuldrain.instances.Load.DELAYED_JOB;
import static dev.gracefuldrain.instances.Load.LARAVEL;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.RQ;
import static dev.gracefuldrain.instances.Load.SIDEKIQ;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.OperatedInstances.docker;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.celery;
import static dev.gracefuldrain.instances.TypicalInstances.gunicorn;
import static dev.gracefuldrain.instances.TypicalInstances.laravel;
import static dev.gracefuldrain.instances.TypicalInstances.node;
import static dev.gracefuldrain.instances.TypicalInstances.phpFpm;
import static dev.gracefuldrain.instances.TypicalInstances.sidekiq;
import static dev.gracefuldrain.instances.TypicalInstances.site;
import static dev.gracefuldrain.instances.TypicalInstances.web;

import dev.gracefuldrain.shapes.Application;
import dev.gracefuldrain.testing.Programs;
import java.util.List;

/** Instances as the guides of Rails, Django, Laravel, Node and Java set them up, with what operators leave on them. */
final class GuidedInstances {
    static final List<TypicalInstance> ALL = List.of(
            beanstalk("Apache in front of php-fpm", GuidedInstances::apacheAndPhpFpm, REQUEST),
            ec2("uWSGI's emperor behind nginx", m -> emperor(m, ""), REQUEST),
            ec2("Celery that uWSGI has attached", m -> emperor(m.redis(), "attach-daemon = " + celery()), CELERY),
            ec2(
                    "Celery that uWSGI has attached with no shell",
                    m -> emperor(m.redis(), "attach-daemon = exec " + celery()),
                    CELERY),
            ec2(
                    "Celery that a lone uWSGI has attached",
                    m -> uwsgi(m.redis(), "--ini vassals/shop.ini", "attach-daemon = " + celery()),
                    CELERY),
            ec2(
                    "unicorn that a deploy over ssh left",
                    m -> leftByALogin(m, Programs.require("unicorn") + " -D -c unicorn.rb")
                            .nginx(),
                    REQUEST),
            ec2(
                    "Sidekiq that a deploy over ssh left",
                    m -> leftByALogin(m.redis(), "nohup " + sidekiq() + " &"),
                    SIDEKIQ),
            ec2(
                    "Sidekiq in a user's notify unit",
                    m -> HomeMadeInstances.usersUnit(
                            m.redis(), "Type=notify\nWatchdogSec=10\nRestart=always\nExecStart=" + sidekiq()),
                    SIDEKIQ),
            beanstalk("rake jobs:work", m -> web(m).procfile("worker", rakeJobsWork(m)), DELAYED_JOB),
            ec2("Celery with embedded beat", m -> m.redis().supervisord("celery: " + celery() + " --beat"), CELERY),
            // This pool also runs the task that it has fetched ahead, so that one ends by itself.
            ec2(
                    "Celery with threads, as a module",
                    m -> m.redis()
                            .after("touch records/after-job-1.finish")
                            .unit("celery", celery().replaceFirst("^\\S+", "python3 -m celery") + " --pool threads"),
                    CELERY),
            ec2("manage.py rqworker", m -> m.redis().supervisord("rq: " + rqworker(m)), RQ),
            ec2("a development server under nohup", GuidedInstances::runserver, REQUEST)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                            "Laravel's schedule:work",
                            m -> m.supervisord("schedule: " + scheduleWork(m) + "\nstopasgroup=true"),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2("a PHP request whose caller has left", TypicalInstances::phpFpm, startedBy((m, job) -> {
                m.after("sed -i '1a ignore_user_abort(true);' job.php");
                m.after("curl -s -m 1 http://127.0.0.1/records/" + job + " || true");
            })),
            ec2("Compose with Laravel's worker and a scheduler's loop", GuidedInstances::laravelInCompose, LARAVEL)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                    "compose run from cron",
                    m -> new Compose(m).service("orders", m.poller()).detachedIn("shop"),
                    startedBy((m, job) -> m.cron(compose("run --rm -T orders " + m.program("task " + job))))),
            ec2(
                            "a script that pm2 runs on a schedule",
                            m -> {},
                            startedBy((m, job) ->
                                    m.pm2("task.js --no-autorestart --cron-restart \"0 3 1 1 *\" -- " + job)))
                    .withJobsOf(8)
                    .busyOrIdle("unverified")
                    .cannotBeJudged("it looks like a worker that pm2 restarts each night, which would never end"),
            ec2("Express and pm2-logrotate", GuidedInstances::pm2Logrotate, REQUEST),
            ec2("a Python poller under pm2", m -> m.pm2("job-worker.py --interpreter python3 -- plain"), QUEUE),
            ec2("an ecosystem file with a site and BullMQ", GuidedInstances::ecosystem, BULLMQ, REQUEST),
            ec2(
                    "pm2's logs and monitor in logins",
                    m -> m.pm2("express.js")
                            .nginx()
                            .tmux(pm2("logs"))
                            .tmux(pm2("monit"))
                            .after("sleep 4"),
                    REQUEST),
            ec2("a Node poller under forever", GuidedInstances::forever, QUEUE).busyOrIdle("drained", "unverified"),
            ec2("a Node poller that keeps a browser open", GuidedInstances::browser, QUEUE),
            beanstalk(
                    "a jar that serves behind nginx",
                    m -> m.procfile("web", javaServer(m)).nginx(),
                    REQUEST),
            ec2(
                    "a jar that serves under nohup",
                    m -> leftByALogin(m, "nohup " + javaServer(m) + " &").nginx(),
                    REQUEST),
            ec2("a site beside exporters that were installed by hand", GuidedInstances::exporters, REQUEST),
            ec2("Celery beside supervisord's event listener", GuidedInstances::eventListener, CELERY),
            ec2("a poller that writes to an s3fs mount", GuidedInstances::s3fs, QUEUE),
            ec2(
                    "irb and a container's console in logins",
                    m -> m.container("app", m.poller())
                            .tmux(Programs.require("irb") + " -f")
                            .tmux(docker("exec -it app python3"))
                            .after("sleep 4"),
                    QUEUE),
            ec2("an idle SFTP login and a forwarded port", GuidedInstances::sftpAndTunnel, REQUEST),
            ec2("a remote editor's server in a login", GuidedInstances::remoteEditor, REQUEST)
                    .busyOrIdle(HELD)
                    .cannotBeJudged(
                            "its shell reads a loop from its input, which looks like a script that is sent over ssh"),
            ec2(
                            "a shell that reads its jobs from a watcher",
                            m -> m.unit("uploads", watcher(m)),
                            (m, job) -> QUEUE.begin(m.after("sleep 6"), job))
                    .busyOrIdle(HELD)
                    .cannotBeJudged("it looks like a loop over a list that a program is still printing"),
            // The rows from here on were written with the script's code at hand.
            ec2("a poller that rc.local left", GuidedInstances::rcLocal, QUEUE),
            beanstalk(
                    "a container command that migrates",
                    TypicalInstances::web,
                    startedBy(GuidedInstances::containerCommand)),
            beanstalk(
                            "a poller with a health check on 8080 and no handler",
                            m -> web(m).procfile("worker", m.program("poller-with-metrics 8080")),
                            QUEUE)
                    .busyOrIdle("unverified"),
            ec2("a Node consumer with no handler under pm2", GuidedInstances::consumerUnderPm2, QUEUE)
                    .busyOrIdle("unverified"),
            ec2(
                    "a cron script with a task beside Laravel's worker",
                    Machine::redis,
                    startedBy((m, job) -> m.cron(m.app.write(
                            "minute.sh",
                            "#!/bin/bash\n" + laravel() + " --max-time=55 &\n" + m.program("task " + job)
                                    + "\nwait")))),
            ec2(
                    "Sidekiq that cron has piped to a log",
                    m -> m.redis()
                            .cron(m.app.write("jobs.sh", "#!/bin/bash\n" + sidekiq() + " 2>&1 | tee -a jobs.log")),
                    SIDEKIQ),
            ec2(
                    "Sidekiq that its unit pipes to a log",
                    m -> m.redis()
                            .unit(
                                    "sidekiq",
                                    m.app.write("jobs.sh", "#!/bin/bash\n" + sidekiq() + " 2>&1 | tee -a jobs.log")),
                    SIDEKIQ),
            ec2(
                    "a cron script that logs itself and runs RQ",
                    m -> m.redis()
                            .cron(m.app.write(
                                    "jobs.sh",
                                    "#!/bin/bash\nexec > >(tee -a jobs.log) 2>&1\n" + Programs.require("rq")
                                            + " worker\necho ended")),
                    RQ),
            ec2(
                    "a poller whose name begins as a mount's does",
                    m -> m.unit("ingest", binary(m, "s3-ingest") + "job-worker.py plain"),
                    QUEUE),
            ec2(
                    "nginx, gunicorn, cron and Celery under supervisord",
                    GuidedInstances::allUnderSupervisord,
                    CELERY,
                    REQUEST),
            ec2(
                    "an idle GitLab runner beside the site's container",
                    m -> m.gitlabRunner()
                            .after(OperatedInstances.dockerRun(m, "-d --restart=always --tmpfs /tmp", gunicorn()))
                            .nginx(),
                    REQUEST),
            ec2(
                    "compose run in tmux",
                    m -> new Compose(m).service("orders", m.poller()).detachedIn("shop"),
                    startedBy((m, job) -> m.tmux(compose("run --rm orders " + m.program("task " + job))))),
            ec2(
                            "compose up of a batch from cron",
                            m -> new Compose(m).service("orders", m.poller()).detachedIn("shop"),
                            startedBy(GuidedInstances::composeBatch))
                    .withJobsOf(8));

    private GuidedInstances() {}

    /** The login has ended, and what it started stays in its scope. */
    private static Machine leftByALogin(Machine machine, String line) {
        return machine.after("systemd-run --quiet --scope --slice=user-0.slice --unit=session-$$ setsid --wait bash "
                + machine.app.write("deploy.sh", line) + " >>output.log 2>&1 </dev/null");
    }

    /** Python under another name stands in for a compiled program. */
    private static String binary(Machine machine, String name) {
        machine.after("cp /usr/bin/python3 " + name);
        return machine.app.file(name) + " -S ";
    }

    private static String pm2(String arguments) {
        return Application.requireNodePackage("pm2").resolve("bin/pm2") + " " + arguments;
    }

    private static void apacheAndPhpFpm(Machine machine) {
        String config = machine.app.write("httpd.conf", """
                LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
                LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
                LoadModule proxy_module /usr/lib/apache2/modules/mod_proxy.so
                LoadModule proxy_fcgi_module /usr/lib/apache2/modules/mod_proxy_fcgi.so
                ServerName localhost
                Listen 80
                User www-data
                Group www-data
                PidFile /run/httpd.pid
                DefaultRuntimeDir /run
                ErrorLog /run/httpd.log
                Timeout 3600
                ProxyPass / fcgi://127.0.0.1:9000/
                ProxyFCGISetEnvIf true SCRIPT_FILENAME %s""".formatted(machine.app.file("job.php")));
        phpFpm(machine)
                .after("systemctl stop nginx")
                .packaged(
                        "httpd",
                        Programs.require("apache2") + " -DFOREGROUND -f " + config,
                        "KillSignal=SIGWINCH",
                        "KillMode=mixed");
    }

    /** The unit is that of uWSGI's manual. */
    private static void emperor(Machine machine, String setting) {
        uwsgi(machine, "--emperor " + machine.app.file("vassals"), setting);
    }

    private static void uwsgi(Machine machine, String options, String setting) {
        machine.app.write("vassals/shop.ini", """
                [uwsgi]
                plugin = python3
                chdir = %s
                module = jobs:web
                master = true
                processes = 2
                socket = /run/web.sock
                %s""".formatted(machine.app.file(""), setting));
        machine.unit(
                        "uwsgi",
                        Programs.require("uwsgi-core") + " " + options,
                        "KillSignal=SIGQUIT",
                        "Type=notify",
                        "NotifyAccess=all",
                        "TimeoutStopSec=20")
                .after("timeout 60 sh -c 'until [ -S /run/web.sock ]; do sleep 0.1; done'")
                .nginx("include /etc/nginx/uwsgi_params; uwsgi_pass unix:/run/web.sock; uwsgi_read_timeout 1h;");
    }

    private static String rakeJobsWork(Machine machine) {
        machine.app.write("Rakefile", "require './delayed'\nrequire 'delayed/tasks'\ntask :environment");
        machine.after("ruby delayed.rb");
        return Programs.require("rake") + " jobs:work";
    }

    /** django-rq's command runs RQ's own worker. */
    private static String rqworker(Machine machine) {
        Programs.require("rq");
        machine.app.write("manage.py", "import redis, rq\nrq.Worker(['default'], connection=redis.Redis()).work()");
        return "python3 manage.py rqworker default";
    }

    /** Django's reloader is a parent that runs the server as its child. Both exit 0 on TERM. */
    private static void runserver(Machine machine) {
        machine.app.write("manage.py", """
                import os, signal, subprocess, sys, threading, time, wsgiref.simple_server, jobs
                signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
                if "RUN_MAIN" not in os.environ:
                    sys.exit(subprocess.run([sys.executable, *sys.argv], env={**os.environ, "RUN_MAIN": "true"}).returncode)
                server = wsgiref.simple_server.make_server("127.0.0.1", 8000, jobs.web)
                threading.Thread(target=server.serve_forever, daemon=True).start()
                while True:
                    time.sleep(1)""");
        leftByALogin(machine, "nohup python3 manage.py runserver &").nginx();
    }

    /** It has no handler, and starts schedule:run through a shell whenever a task is due. */
    private static String scheduleWork(Machine machine) {
        machine.app.write("artisan", """
                <?php
                if ($argv[1] === "schedule:run") exit(passthru("python3 -S job-worker.py one-job"));
                while (true) {
                    usleep(100000);
                    if (glob("queue/*")) exec("php artisan schedule:run");
                }""");
        return Programs.require("php") + " artisan schedule:work";
    }

    private static void laravelInCompose(Machine machine) {
        machine.after("cp -rL /etc/php php-etc");
        String php = "env PHP_INI_SCAN_DIR="
                + machine.app.run("ls -d $PWD/php-etc/*/cli/conf.d").strip() + " ";
        new Compose(machine.redis())
                .service("queue", php + laravel())
                .service("scheduler", "sh -c 'while true; do php -r 1\\; & sleep 60; done'")
                .detachedIn("shop");
    }

    /** The module is a Node program with a timer and no handler, which pm2 runs as one of its applications. */
    private static void pm2Logrotate(Machine machine) {
        String module = "/run/pm2/modules/pm2-logrotate/node_modules/pm2-logrotate";
        machine.pm2("express.js")
                .after("mkdir -p %1$s && echo 'setInterval(() => {}, 30000)' >%1$s/app.js".formatted(module))
                .after(pm2("start " + module + "/app.js --name pm2-logrotate"))
                .nginx();
    }

    private static void ecosystem(Machine machine) {
        Application.requireNodePackage("bullmq");
        machine.app.write("ecosystem.config.js", """
                module.exports = { apps: [
                  { name: "web", script: "express.js" },
                  { name: "worker", script: "bull-worker.js", max_memory_restart: "500M" },
                ] };""");
        machine.after("sed -i s/SIGTERM/SIGINT/ bull-worker.js")
                .redis()
                .pm2("ecosystem.config.js")
                .nginx();
    }

    /** forever's monitor is a detached Node program, which starts its child again whenever it exits. */
    private static void forever(Machine machine) {
        String monitor = machine.app.write("node_modules/forever/bin/monitor", """
                const start = () => require("child_process")
                  .spawn(process.execPath, process.argv.slice(2))
                  .on("exit", start);
                start();""");
        // As a real one does, the poller has a connection to its queue, and has run for a while.
        machine.app.write("worker.js", "require('net').connect(6379, '127.0.0.1');\nrequire('./poller.js');");
        machine.redis()
                .userData("setsid " + node(monitor + " worker.js SIGTERM"))
                .after("sleep 6");
    }

    /** Puppeteer starts the browser in a group of its own, and kills it as Node exits. */
    private static void browser(Machine machine) {
        String chrome = binary(machine, "chrome").split(" ", -1)[0];
        machine.app.write("render.js", """
                const browser = require("child_process")
                  .spawn("%s", ["-S", "pollers.py", "sidecar", "9222"], { detached: true });
                process.on("exit", () => browser.kill("SIGKILL"));
                require("./poller.js");""".formatted(chrome));
        machine.unit("render", node("render.js SIGTERM"), "KillMode=mixed").awaiting("sidecars");
    }

    /** Like Spring Boot before 3.4, it drops its open requests on TERM, and exits 143. */
    private static String javaServer(Machine machine) {
        return Programs.require("java") + " -XX:TieredStopAtLevel=1 " + machine.app.write("Shop.java", """
                import java.io.File;

                public class Shop {
                    public static void main(String[] arguments) throws Exception {
                        var server = com.sun.net.httpserver.HttpServer.create(new java.net.InetSocketAddress(8000), 0);
                        server.createContext("/", exchange -> {
                            String stem = "." + exchange.getRequestURI();
                            new File(stem + ".started").createNewFile();
                            while (!new File(stem + ".finish").exists()) {
                                java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
                            }
                            new File(stem + ".finished").createNewFile();
                            exchange.sendResponseHeaders(200, 4);
                            exchange.getResponseBody().write("done".getBytes());
                            exchange.close();
                        });
                        server.start();
                    }
                }""");
    }

    private static void exporters(Machine machine) {
        site(machine)
                .unit("node_exporter", binary(machine, "node_exporter") + "program.py server 9100")
                .unit("nginx-exporter", binary(machine, "nginx-prometheus-exporter") + "program.py server 9113")
                .unit("promtail", binary(machine, "promtail-linux-amd64") + "pollers.py sidecar 9080")
                .unit("xray", binary(machine, "xray") + "program.py clock")
                .app
                .awaitPort(9080);
    }

    /** As superlance's memmon does, it waits for supervisord's events, and has no handler. */
    private static void eventListener(Machine machine) {
        String memmon = machine.app.write("bin/memmon", """
                #!/usr/bin/python3
                from supervisor import childutils
                while True:
                    childutils.listener.wait()
                    childutils.listener.ok()""");
        String config = machine.app.write(
                "memmon.conf", "[eventlistener:memmon]\nevents=TICK_60\ncommand=" + memmon + " -a 500MB");
        machine.redis().after("cp " + config + " /etc/supervisor/conf.d").supervisord("celery: " + celery());
    }

    /** A file system's daemon has no port, and unmounts on TERM. The job fails if it has gone by then. */
    private static void s3fs(Machine machine) {
        machine.app.write("bucket", """
                import os, records, signal
                signal.signal(signal.SIGTERM, lambda *_: (os.unlink("mounted"), os._exit(0)))
                open("mounted", "w").close()
                signal.pause()""");
        machine.app.write("uploads.py", """
                import os, pollers, records, signal
                signal.signal(signal.SIGTERM, pollers.stop)
                pollers.poll(lambda name: records.run(name, lambda: os.stat("mounted")))""");
        machine.userData("setsid " + binary(machine, "s3fs") + "bucket /mnt/uploads")
                .after("until [[ -e mounted ]]; do sleep 0.1; done")
                .unit("uploads", machine.app.python("uploads.py"), "TimeoutStopSec=20");
    }

    private static void sftpAndTunnel(Machine machine) {
        String ssh = Programs.require("ssh") + " ";
        machine.app.start(ssh + "-N -L 5432:127.0.0.1:5433 " + Machine.SSH_LOGIN);
        machine.app.start("sh -c 'sleep 3600 | " + ssh + Machine.SSH_LOGIN + " "
                + Programs.require("/usr/lib/openssh/sftp-server") + "'");
        site(machine).after("sleep 2");
    }

    /** VS Code logs in with no terminal, starts its server, and keeps the login open with a loop that sleeps. */
    private static void remoteEditor(Machine machine) {
        String server = machine.app.write(
                ".vscode-server/bin/stable/out/server-main.js", "require('net').createServer().listen(0, '127.0.0.1')");
        String lines = machine.app.write(
                "typed", node(server) + " --start-server &\nwhile true; do sleep 180; printf ' '; done");
        machine.app.start(Programs.require("ssh") + " -T " + Machine.SSH_LOGIN + " bash <" + lines);
        site(machine).after("sleep 2");
    }

    /** The watcher stands in for inotifywait, which prints the name of each new file. */
    private static String watcher(Machine machine) {
        machine.app.write("names.py", """
                import os, records
                seen = set()
                while True:
                    for name in sorted(set(os.listdir("queue")) - seen):
                        seen.add(name)
                        print(name, flush=True)
                    records.idle()""");
        return machine.app.write("uploads.sh", """
                #!/bin/bash
                %s names.py -m queue | while read -r name; do
                  rm "queue/$name" && %s "$name"
                done""".formatted(binary(machine, "inotifywait"), machine.program("task")));
    }

    private static String compose(String arguments) {
        return "DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=/run/docker-client "
                + Programs.require("docker-compose") + " -p shop -f shop.yaml " + arguments;
    }

    private static void composeBatch(Machine machine, String job) {
        machine.app.write("batch.yaml", """
                services:
                  report:
                    extends: {file: shop.yaml, service: orders}
                    restart: "no"
                    command: %s""".formatted(machine.program("task " + job)));
        machine.cron(compose("-f batch.yaml up --exit-code-from report report"));
    }

    /** The unit is that of Amazon Linux 2, and of the guides for Ubuntu. systemd takes the daemon for its main process. */
    private static void rcLocal(Machine machine) {
        String script = machine.app.write("rc.local", "#!/bin/sh\nnohup " + machine.poller() + " >/dev/null 2>&1 &");
        machine.app.startUnit("rc-local", "Type=forking\nTimeoutSec=0\nRemainAfterExit=yes\nExecStart=" + script);
    }

    /** cfn-init gives each command to sh. Amazon Linux's is bash, which becomes the command's one program. */
    private static void containerCommand(Machine machine, String job) {
        String init = machine.app.write(
                "cfn-init",
                "import subprocess\nsubprocess.run(['bash', '-c', '" + machine.program("task " + job) + "'])");
        String engine = machine.app.write(
                "engine", "import subprocess\nsubprocess.run(['bash', '-c', 'python3 -S " + init + "'])");
        String agent = machine.app.write(
                "agent.py",
                "import subprocess\nsubprocess.run(['bash', '-c', '" + binary(machine, "platform-engine") + engine
                        + "'])\nimport bystander");
        machine.app.writeUnit(
                "cfn-hup",
                "Restart=always\nExecStart=/run/bin/cfn-hup -S " + agent + " system\n[Unit]\nPartOf=aws-eb.target");
        machine.after("systemctl daemon-reload && systemctl kill -s KILL cfn-hup");
    }

    /** It runs each job in its own process, as sqs-consumer and node-cron do, and sets no handler. */
    private static void consumerUnderPm2(Machine machine) {
        machine.app.write("consumer.js", """
                const fs = require("fs");
                const { setTimeout: sleep } = require("timers/promises");
                (async () => {
                  for (;; await sleep(100)) {
                    const [name] = fs.readdirSync("queue").sort();
                    if (!name) continue;
                    fs.unlinkSync(`queue/${name}`);
                    fs.writeFileSync(`records/${name}.started`, `${process.pid}\\n`);
                    while (!name.startsWith("short") && !fs.existsSync(`records/${name}.finish`)) await sleep(100);
                    fs.writeFileSync(`records/${name}.finished`, "");
                  }
                })();""");
        machine.pm2("consumer.js");
    }

    private static void allUnderSupervisord(Machine machine) {
        site(machine.redis())
                .after("systemctl stop nginx gunicorn cron")
                .supervisord(
                        "web: " + gunicorn(), "nginx: nginx -g 'daemon off;'", "cron: cron -f", "celery: " + celery())
                .app
                .awaitPort(8000);
    }
}
