package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.HomeMadeInstances.pollers;
import static dev.gracefuldrain.instances.Load.CELERY;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.RQ;
import static dev.gracefuldrain.instances.Load.SIDEKIQ;
import static dev.gracefuldrain.instances.Load.request;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.OperatedInstances.dockerRun;
import static dev.gracefuldrain.instances.OperatedInstances.engine;
import static dev.gracefuldrain.instances.OperatedInstances.jvm;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;
import static dev.gracefuldrain.instances.TypicalInstances.celery;
import static dev.gracefuldrain.instances.TypicalInstances.gunicorn;
import static dev.gracefuldrain.instances.TypicalInstances.node;
import static dev.gracefuldrain.instances.TypicalInstances.web;

import dev.gracefuldrain.shapes.Application;
import dev.gracefuldrain.testing.Programs;
import java.util.List;

/** Instances whose workers and servers run for long, behind the launchers and wrappers that teams give them. */
final class ServingInstances {
    private static final String POLLER_JS = "poller.js SIGTERM";
    private static final String PM2_SETTINGS =
            "PM2_HOME=/run/pm2 PM2_DISCRETE_MODE=true PM2_DISABLE_VERSION_CHECK=true";

    static final List<TypicalInstance> ALL = List.of(
            beanstalk("an npm script that runs another", m -> m.procfile("worker", npm(m, "npm run worker")), QUEUE),
            beanstalk(
                    "an npm script with a worker in the background",
                    m -> m.procfile("web", npm(m, "node " + POLLER_JS + " & node express.js"))
                            .nginx(),
                    REQUEST,
                    QUEUE),
            beanstalk(
                    "a script that waits for two pollers",
                    m -> m.procfile("worker", script(m, m.poller() + " &", m.poller() + " &", "wait")),
                    QUEUE,
                    QUEUE),
            beanstalk(
                    "a script that kills its group as it exits",
                    m -> m.procfile(
                                    "web",
                                    script(m, "trap 'kill 0' EXIT", m.poller() + " &", gunicorn() + " &", "wait"))
                            .nginx(),
                    QUEUE,
                    REQUEST),
            beanstalk(
                    "a poller whose output goes through tee",
                    m -> web(m).procfile("worker", script(m, m.app.worker("chatty") + " 2>&1 | tee /dev/null | wc")),
                    QUEUE),
            beanstalk("Sidekiq under bundle exec", m -> m.redis().procfile("worker", bundled(m)), SIDEKIQ)
                    .withJobsOf(6),
            beanstalk(
                    "Celery under a launcher that passes TERM on",
                    m -> m.redis().procfile("worker", serving(m, "forwarder " + celery())),
                    CELERY),
            beanstalk(
                            "a JVM from a script without exec",
                            m -> m.procfile("worker", script(m, jvm(m), "echo stopped")),
                            QUEUE)
                    .idle("drained", "unverified"),
            beanstalk(
                    "uvicorn with two workers",
                    m -> m.procfile("web", Programs.require("uvicorn") + " --workers 2 jobs:asgi")
                            .nginx(),
                    REQUEST),
            beanstalk(
                            "a background task in gunicorn's uvicorn worker",
                            m -> m.procfile(
                                            "web",
                                            Programs.require("gunicorn")
                                                    + " -k uvicorn.workers.UvicornWorker serving:background")
                                    .nginx(),
                            startedBy((m, job) -> m.after("curl -s http://127.0.0.1/" + job)))
                    .withJobsOf(8),
            beanstalk(
                    "a Node cluster that replaces its workers",
                    m -> m.procfile("web", node("cluster.js SIGTERM ./express.js"))
                            .nginx(),
                    REQUEST),
            ec2("foreman with a server and a poller", ServingInstances::foreman, QUEUE, REQUEST),
            ec2("gunicorn that a Unix socket activates", ServingInstances::activatedGunicorn, REQUEST),
            ec2(
                    "puma on a Unix socket",
                    m -> behindNginx(m.unit("puma", Programs.require("puma") + " -w 1 -b unix:///run/web.sock")),
                    REQUEST),
            ec2(
                    "gunicorn with threads and a kept connection",
                    m -> kept(m.unit("web", gunicorn() + " --threads 4 --keep-alive 600 --graceful-timeout 2")),
                    request(8000)),
            ec2("celery multi in a forking unit", ServingInstances::celeryMulti, CELERY),
            ec2(
                    "RQ with its scheduler",
                    m -> m.redis().unit("rq", Programs.require("rq") + " worker --with-scheduler"),
                    RQ),
            ec2(
                    "an asyncio poller that logs through logger",
                    m -> m.unit(
                            "orders", script(m, "exec > >(logger -t orders) 2>&1", "exec " + serving(m, "event-loop"))),
                    QUEUE,
                    QUEUE),
            ec2(
                    "a pool of spawned processes",
                    m -> m.unit("orders", serving(m, "spawned-pool"), "KillMode=mixed"),
                    QUEUE,
                    QUEUE),
            ec2("npm start under pm2", ServingInstances::npmUnderPm2, QUEUE),
            ec2(
                    "pm2-runtime in a container",
                    m -> withPm2(m, "/modules/pm2/bin/pm2-runtime poller.js -- SIGINT"),
                    QUEUE),
            ec2(
                    "npm start as a container's first process",
                    m -> contained(m, "-e npm_config_update_notifier=false", npm(m, "node " + POLLER_JS)),
                    QUEUE),
            ec2("supervisord in a container", ServingInstances::supervisordInAContainer, QUEUE, request(8000)),
            ec2(
                    "a container that ends with the first of two programs",
                    m -> contained(m, "", script(m, gunicorn() + " &", m.poller() + " &", "wait -n")),
                    QUEUE,
                    request(8000)),
            ec2(
                            "a container that tail keeps alive",
                            m -> contained(m, "", script(m, m.poller() + " &", "tail -f /dev/null")),
                            QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2(
                    "a container with an init and a health check",
                    m -> contained(m, "--init --health-interval=1s --health-cmd='sleep 0.7'", m.poller()),
                    QUEUE),
            ec2(
                    "a container with Celery behind its server",
                    m -> contained(m.redis(), "", script(m, celery() + " &", "exec " + gunicorn())),
                    request(8000),
                    CELERY),
            // The rows from here on were written with the plans at hand.
            beanstalk("pm2-runtime", m -> m.procfile("worker", pm2("-runtime poller.js -- SIGINT")), QUEUE),
            beanstalk(
                    "pm2-runtime with a cluster of servers",
                    m -> m.procfile("web", pm2("-runtime -i 2 express.js")).nginx(),
                    REQUEST),
            beanstalk(
                    "pm2 start with no daemon",
                    m -> m.procfile("worker", pm2(" start poller.js --no-daemon -- SIGINT")),
                    QUEUE),
            ec2(
                    "pm2 from user data, with its log followed",
                    m -> m.userData(
                            "env " + PM2_SETTINGS + " " + script(m, pm2(" start poller.js -- SIGINT"), pm2(" logs"))),
                    QUEUE),
            beanstalk(
                    "a poller with metrics that calls the site",
                    m -> m.nginx("return 200;").procfile("worker", pollers(m, "calls-a-sidecar 80")),
                    QUEUE),
            ec2(
                    "a site whose requests call a second gunicorn",
                    m -> secondServer(m, gunicorn() + " -b 127.0.0.1:7000").nginx(),
                    REQUEST),
            ec2(
                    "a site with no front end that calls a second gunicorn",
                    m -> secondServer(m, gunicorn() + " -b 127.0.0.1:7000"),
                    request(8000)),
            ec2(
                    "a site whose requests call an unknown server",
                    m -> secondServer(m, pollers(m, "sidecar 7000")).nginx(),
                    REQUEST),
            ec2("a Node cluster of pollers", m -> m.unit("orders", node("cluster.js SIGTERM ./poller.js")), QUEUE)
                    .busyOrIdle("drained", "unverified"),
            ec2("a pool with a manager", m -> m.unit("orders", serving(m, "managed-pool"), "KillMode=mixed"), QUEUE),
            ec2("an executor with a fork server", m -> m.unit("orders", serving(m, "executor forkserver")), QUEUE),
            ec2("an executor with spawned processes", m -> m.unit("orders", serving(m, "executor spawn")), QUEUE),
            ec2(
                    "a container whose script starts pm2 and follows its log",
                    m -> withPm2(
                            m, script(m, "cd /modules/pm2/bin; ./pm2 start $OLDPWD/poller.js -- SIGINT", "./pm2 logs")),
                    QUEUE),
            ec2(
                    "a container whose script leaves a daemon",
                    m -> contained(m, "", script(m, "setsid --fork " + m.poller(), "exec " + gunicorn())),
                    request(8000),
                    QUEUE),
            beanstalk("a container on Docker's bridge", ServingInstances::bridged, REQUEST),
            ec2("a poller under node --watch", m -> m.unit("orders", node("--watch " + POLLER_JS)), QUEUE));

    private ServingInstances() {}

    static String serving(Machine machine, String arguments) {
        return machine.app.python("serving.py " + arguments);
    }

    private static String script(Machine machine, String... lines) {
        return machine.app.write("start.sh", "#!/bin/bash\n" + String.join("\n", lines));
    }

    private static String npm(Machine machine, String start) {
        machine.app.write(
                "package.json",
                "{\"scripts\": {\"start\": \"%s\", \"worker\": \"node %s\"}}".formatted(start, POLLER_JS));
        return Programs.require("npm") + " start";
    }

    private static String bundled(Machine machine) {
        machine.app.write("Gemfile", "gem 'sidekiq'");
        return Programs.require("/usr/bin/bundle*") + " exec " + TypicalInstances.sidekiq();
    }

    private static Machine contained(Machine machine, String options, String line) {
        return engine(machine)
                .after(dockerRun(machine, "-d --restart=always --stop-timeout=2 --tmpfs /tmp " + options, line));
    }

    private static String pm2(String rest) {
        return Application.requireNodePackage("pm2").resolve("bin/pm2") + rest;
    }

    private static Machine secondServer(Machine machine, String line) {
        machine.unit("api", line).app.awaitPort(7000);
        return machine.unit("site", Programs.require("gunicorn") + " --timeout 0 serving:calling");
    }

    /** Beanstalk's Docker platform has nginx call the container's own address. */
    private static void bridged(Machine machine) {
        engine(machine)
                .after(dockerRun(machine, "-d --tmpfs /tmp", gunicorn() + " -b 0.0.0.0:8000")
                        .replace(" --network=host", ""))
                .after("timeout 60 bash -c 'until : </dev/tcp/172.17.0.2/8000; do sleep 0.1; done'")
                .nginx("proxy_pass http://172.17.0.2:8000; proxy_read_timeout 1h;");
    }

    private static void withPm2(Machine machine, String line) {
        String modules = Application.requireNodePackage("pm2").getParent() + ":/modules:ro -e NODE_PATH=/modules";
        contained(machine, "-e " + PM2_SETTINGS.replace(" ", " -e ") + " -v " + modules, line);
    }

    private static void npmUnderPm2(Machine machine) {
        npm(machine, "node poller.js SIGINT");
        machine.pm2("npm -- start");
    }

    private static void kept(Machine machine) {
        machine.records.finish("../metrics");
        TypicalInstances.monitored(machine);
    }

    static Machine behindNginx(Machine machine) {
        return machine.after("timeout 60 sh -c 'until [ -S /run/web.sock ]; do sleep 0.1; done'")
                .nginx("proxy_pass http://unix:/run/web.sock; proxy_read_timeout 1h;");
    }

    private static void foreman(Machine machine) {
        machine.app.write("Procfile", "web: " + gunicorn() + " -b 127.0.0.1:8000\nworker: " + machine.poller());
        machine.unit("app", Programs.require("foreman") + " start --timeout 2").nginx();
    }

    /** The units are those of gunicorn's manual. */
    private static void activatedGunicorn(Machine machine) {
        machine.app.writeUnit(
                "web",
                "Type=notify\nKillMode=mixed\nTimeoutStopSec=2\nExecStart=" + gunicorn()
                        + "\n[Unit]\nRequires=web.socket");
        machine.scene.machine.write("/etc/systemd/system/web.socket", "[Socket]\nListenStream=/run/web.sock\n");
        behindNginx(machine.after("systemctl daemon-reload && systemctl start web.socket"));
    }

    /** The unit is that of Celery's manual. */
    private static void celeryMulti(Machine machine) {
        String multi =
                Programs.require("celery") + " -A tasks multi %s w1 --pidfile=/run/%%%%n.pid --logfile=/run/w.log";
        machine.redis().app.startUnit("celery", """
                Type=forking
                Restart=always
                ExecStart=%s -c 1 --without-mingle --without-gossip
                ExecStop=%s""".formatted(multi.formatted("start"), multi.formatted("stopwait")));
    }

    private static void supervisordInAContainer(Machine machine) {
        String config = machine.app.write("contained.conf", """
                [supervisord]
                nodaemon=true
                [program:web]
                autorestart=true
                command=%s
                [program:orders]
                autorestart=true
                command=%s""".formatted(gunicorn(), machine.poller()));
        contained(machine, "", "supervisord -c " + config);
    }
}
