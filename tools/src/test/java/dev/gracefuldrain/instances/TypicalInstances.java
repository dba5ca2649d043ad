package dev.gracefuldrain.instances;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static dev.gracefuldrain.instances.Load.BULLMQ;
import static dev.gracefuldrain.instances.Load.CELERY;
import static dev.gracefuldrain.instances.Load.DELAYED_JOB;
import static dev.gracefuldrain.instances.Load.LARAVEL;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.RQ;
import static dev.gracefuldrain.instances.Load.SIDEKIQ;
import static dev.gracefuldrain.instances.Load.SQSD;
import static dev.gracefuldrain.instances.Load.request;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.TypicalInstance.beanstalk;
import static dev.gracefuldrain.instances.TypicalInstance.ec2;

import dev.gracefuldrain.shapes.Application;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The instances that {@code auto} is measured on. Each was listed before it was run. */
public final class TypicalInstances {
    private static final String GEMS = "/usr/share/rubygems-integration/all/gems/";

    private static final Load RAKE_BY_CRON =
            startedBy((m, job) -> m.cron(Programs.require("rake") + " -f nightly.rake report JOB=" + job));

    private static final List<TypicalInstance> COMMON = List.of(
            ec2("nginx and gunicorn", TypicalInstances::site, REQUEST),
            ec2("a poller alone", m -> m.unit("orders", m.poller()), QUEUE),
            ec2("a poller beside a site", m -> site(m).unit("orders", m.poller()), REQUEST, QUEUE),
            ec2("a pool of pollers", m -> m.unit("orders", m.app.worker("pool")), QUEUE),
            ec2("a poller left by user data", m -> site(m).userData(m.poller()), QUEUE),
            ec2("a poller that cron started days ago", m -> m.cron(m.poller()).ago(Duration.ofDays(2)), QUEUE),
            ec2("a poller in a container", m -> m.container("orders", m.poller()), QUEUE),
            ec2("Horizon under supervisord", m -> site(m).supervisord("horizon: " + horizon(m)), QUEUE),
            ec2(
                            "a poller and Celery under supervisord",
                            m -> m.redis().supervisord("orders: " + m.poller(), "celery: " + celery()),
                            CELERY,
                            QUEUE)
                    .withJobsOf(5),
            ec2("Celery", m -> m.redis().unit("celery", celery()), CELERY),
            ec2("a rake task from cron", TypicalInstances::site, RAKE_BY_CRON),
            ec2(
                    "a task that outlives cron's shell",
                    TypicalInstances::site,
                    startedBy((m, job) -> m.cron(m.program("task " + job) + " >/dev/null 2>&1 &"))),
            ec2("a task from at", TypicalInstances::site, startedBy((m, job) -> m.at(m.program("task " + job)))),
            ec2(
                    "a timer's task",
                    TypicalInstances::site,
                    startedBy((m, job) -> m.timer("report", m.program("task " + job), "1h"))),
            ec2(
                    "a migration in tmux",
                    m -> site(m).tmux("top")
                            .tmux(Programs.require("less") + " records.py")
                            .tmux(Programs.require("vi") + " -n records.py"),
                    startedBy((m, job) -> m.tmux(m.program("task " + job)))),
            ec2("a migration over ssh", TypicalInstances::site, startedBy((m, job) -> m.ssh(m.program("task " + job)))),
            ec2(
                    "Express in pm2's cluster mode",
                    m -> m.pm2("express.js --instances 2").nginx(),
                    REQUEST),
            ec2(
                            "a server with a monitor's open connection",
                            m -> monitored(m.unit("api", m.program("server 8000"))),
                            request(8000))
                    .busyOrIdle("drained", "unverified"),
            ec2("Sidekiq whose database is behind HAProxy", TypicalInstances::sidekiqBehindHaproxy, SIDEKIQ),
            ec2(
                    "Sidekiq that calls its own nginx",
                    m -> m.redis().nginx("return 200;").unit("sidekiq", sidekiq(), "Environment=CALLS=80"),
                    SIDEKIQ),
            ec2("resque-pool", m -> m.unit("resque-pool", ruby("resque-pool")), QUEUE),
            ec2("delayed_job under monit", TypicalInstances::delayedJobUnderMonit, DELAYED_JOB)
                    .replacesAWorkerWithin(8),
            ec2("Solid Queue in its async mode", m -> m.unit("jobs", ruby("solid_queue.rb")), QUEUE)
                    .withJobsOf(7)
                    .busy("drained", "cut-short"),
            ec2(
                    "GitLab's runner with a service container",
                    Machine::gitlabRunner,
                    startedBy((m, job) -> m.records.offer(job))),
            ec2("Sidekiq beside two unknown agents", TypicalInstances::sidekiqAndAgents, SIDEKIQ)
                    .busyOrIdle("drained", "unverified"),
            beanstalk("gunicorn", TypicalInstances::web, REQUEST),
            beanstalk("puma", m -> m.procfile("web", puma("--workers 2")).nginx(), REQUEST),
            beanstalk(
                    "uvicorn",
                    m -> m.procfile("web", Programs.require("uvicorn") + " jobs:asgi")
                            .nginx(),
                    REQUEST),
            beanstalk("Express", m -> m.procfile("web", node("express.js")).nginx(), REQUEST),
            beanstalk("Express under npm", m -> m.procfile("web", npmStart(m)).nginx(), REQUEST),
            beanstalk("php-fpm", TypicalInstances::phpFpm, REQUEST),
            beanstalk(
                    "gunicorn in a container",
                    m -> m.container("web", gunicorn() + " --worker-tmp-dir /dev/shm")
                            .nginx(),
                    REQUEST),
            beanstalk("a worker tier", m -> {}, SQSD),
            beanstalk("a worker tier with a task from cron", m -> {}, SQSD, RAKE_BY_CRON)
                    .withJobsOf(10),
            beanstalk(
                            "puma and Sidekiq",
                            m -> m.redis().procfile("web", puma("")).nginx().procfile("worker", sidekiq()),
                            SIDEKIQ,
                            REQUEST)
                    .withJobsOf(6),
            beanstalk("Sidekiq in a unit from a hook", m -> web(m).redis().unit("sidekiq", sidekiq()), SIDEKIQ),
            beanstalk("Celery", m -> web(m).redis().procfile("worker", celery()), CELERY),
            beanstalk("Celery under supervisord", m -> web(m).redis().supervisord("celery: " + celery()), CELERY),
            beanstalk("RQ", m -> web(m).redis().procfile("worker", Programs.require("rq") + " worker"), RQ),
            beanstalk("BullMQ", m -> web(m).redis().procfile("worker", bullMq()), BULLMQ),
            beanstalk("Laravel's queue", m -> phpFpm(m).redis().unit("laravel-worker", laravel()), LARAVEL),
            beanstalk("Horizon in a unit from a hook", m -> phpFpm(m).unit("horizon", horizon(m)), QUEUE),
            beanstalk("a poller", m -> web(m).procfile("worker", m.poller()), REQUEST, QUEUE),
            beanstalk("a poller left by a deploy's hook", m -> web(m).deployHook(m.poller()), QUEUE),
            beanstalk(
                    "a poller that calls its own nginx",
                    m -> m.nginx("return 200;").procfile("worker", m.program("poller-that-calls 80")),
                    QUEUE),
            beanstalk(
                            "a poller with metrics and no handler",
                            m -> web(m).procfile("worker", m.program("poller-with-metrics 9100")),
                            QUEUE)
                    .busyOrIdle("unverified"),
            beanstalk("a clock with no handler", m -> web(m).procfile("clock", m.program("clock")), REQUEST)
                    .busyOrIdle("unverified"),
            beanstalk("a rake task from cron", TypicalInstances::web, RAKE_BY_CRON),
            beanstalk(
                            "Solid Queue forked by puma",
                            m -> m.procfile("web", puma("-C puma-with-jobs.rb")).nginx(),
                            QUEUE)
                    .withJobsOf(7)
                    .busy("drained", "cut-short"),
            beanstalk(
                            "a job in a thread of the web server",
                            m -> m.procfile("web", m.program("server-with-a-job-thread 8000"))
                                    .nginx(),
                            QUEUE)
                    .busyOrIdle("drained", "unverified")
                    .cannotBeJudged("the job has no process and no connection, and the server exits 0 without it"));

    public static final List<TypicalInstance> ALL = Stream.of(
                    COMMON,
                    HomeMadeInstances.ALL,
                    OperatedInstances.ALL,
                    ScheduledInstances.ALL,
                    ServingInstances.ALL,
                    CombinedInstances.ALL,
                    LookalikeInstances.ALL,
                    GuidedInstances.ALL,
                    AmbiguousInstances.ALL)
            .flatMap(List::stream)
            .toList();

    private TypicalInstances() {}

    static TypicalInstance named(String name) {
        return ALL.stream().filter(each -> each.toString().equals(name)).collect(onlyElement());
    }

    static Machine site(Machine machine) {
        return machine.unit("gunicorn", gunicorn()).nginx();
    }

    static Machine web(Machine machine) {
        return machine.procfile("web", gunicorn()).nginx();
    }

    static Machine phpFpm(Machine machine) {
        machine.after("mkdir -p /run/php")
                .packaged(
                        "php-fpm",
                        Programs.require("/usr/sbin/php-fpm*") + " -n --nodaemonize --allow-to-run-as-root -y "
                                + machine.app.file("php-fpm.conf"));
        machine.app.awaitPort(9000);
        return machine.nginx("fastcgi_pass 127.0.0.1:9000; fastcgi_read_timeout 1h; fastcgi_param REQUEST_METHOD GET;"
                + " fastcgi_param REQUEST_URI $uri; fastcgi_param SCRIPT_FILENAME " + machine.app.file("job.php")
                + ";");
    }

    static void monitored(Machine machine) {
        machine.app.awaitPort(8000);
        machine.packaged("uptime-monitor", machine.program("monitor 8000"), "RestartSec=5")
                .awaiting("monitors");
    }

    private static void sidekiqBehindHaproxy(Machine machine) {
        String config = machine.app.write("database.cfg", """
                listen database
                    mode tcp
                    bind 127.0.0.1:5432
                    timeout connect 1m
                    timeout client 1h
                    timeout server 1h
                    server primary 127.0.0.1:5433""");
        machine.redis()
                .packaged("database", machine.program("server 5433"))
                .packaged("haproxy", Programs.require("haproxy") + " -Ws -f " + config, "Type=notify", "KillMode=mixed")
                .unit("sidekiq", sidekiq(), "Environment=CALLS=5432", "[Unit]", "After=haproxy.service");
    }

    private static void delayedJobUnderMonit(Machine machine) {
        List.of("delayed_job_active_record-*", "daemons-*").forEach(gem -> Programs.require(GEMS + gem));
        machine.after("mkdir -p log tmp/pids && ruby delayed.rb")
                .monit("tmp/pids/delayed_job.pid", "ruby bin/delayed_job start");
    }

    private static void sidekiqAndAgents(Machine machine) {
        machine.redis()
                .unit("sidekiq", sidekiq())
                .unit("acme-agent", machine.program("agent"))
                .awaiting("agents")
                .packaged("vendor-agent", machine.app.python("bystander.py system"));
    }

    static String gunicorn() {
        return Programs.require("gunicorn") + " --timeout 0 jobs:web";
    }

    private static String puma(String options) {
        return Programs.require("puma") + " --bind tcp://127.0.0.1:8000 " + options;
    }

    static String sidekiq() {
        return Programs.require("sidekiq") + " --require ./calling-jobs.rb --concurrency 1";
    }

    static String celery() {
        return Programs.require("celery") + " -A tasks worker --concurrency 1 --without-mingle --without-gossip";
    }

    static String laravel() {
        Programs.require("/usr/share/php/Illuminate");
        return Programs.require("php") + " artisan queue:work --timeout=3000 --sleep=1";
    }

    private static String horizon(Machine machine) {
        return Programs.require("php") + " " + machine.app.file("horizon/artisan") + " horizon";
    }

    private static String bullMq() {
        Application.requireNodePackage("bullmq");
        return node("bull-worker.js");
    }

    private static String npmStart(Machine machine) {
        machine.app.write("package.json", "{\"scripts\": {\"start\": \"node express.js\"}}");
        return Programs.require("npm") + " start";
    }

    static String node(String file) {
        return Programs.require("node") + " " + file;
    }

    static String ruby(String file) {
        Programs.require("ruby");
        return "ruby " + file;
    }
}
