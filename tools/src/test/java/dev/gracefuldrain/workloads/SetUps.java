package dev.gracefuldrain.workloads;

import static dev.gracefuldrain.workloads.SetUp.frontEnd;
import static dev.gracefuldrain.workloads.SetUp.server;
import static dev.gracefuldrain.workloads.SetUp.worker;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** One or more set-ups for each workload of the catalog that can be installed. */
public final class SetUps {
    /** Python's workers rewrite their titles only where setproctitle is installed. */
    private static final String UNTITLED = "PYTHONPATH=untitled ";

    static final String SETPROCTITLE = "/usr/lib/python3/dist-packages/setproctitle";
    private static final String GEMS = "/usr/share/rubygems-integration/all/gems/";
    private static final String PHP_FPM = "/usr/sbin/php-fpm*";

    private static final String GUNICORN = "gunicorn --workers 2 --timeout 0 jobs:web";
    private static final String PUMA = "puma --bind tcp://127.0.0.1:8000";
    private static final String UVICORN = "uvicorn jobs:asgi";
    private static final String UWSGI =
            "uwsgi-core --plugin python3 --master --processes 2 --http-socket 127.0.0.1:8000 --module jobs:web";
    static final String SIDEKIQ = "sidekiq -r ./sidekiq_job.rb";
    private static final String CELERY = "celery -A tasks worker --concurrency 1 --without-mingle --without-gossip";

    private static final Path HUEY_BIN = Path.of(".tools/huey_consumer/bin").toAbsolutePath();
    private static final String HUEY_CONSUMER = HUEY_BIN + "/huey_consumer";
    private static final String HUEY = HUEY_CONSUMER + " huey_tasks.queue --max-delay 0.2";

    static final String TO_SIDEKIQ = "ruby -r ./sidekiq_job -e 'SidekiqJob.perform_async ARGV[0]'";
    static final String TO_CELERY = "python3 -c 'import sys, tasks; tasks.run.delay(sys.argv[1])'";
    private static final String TO_DELAYED_JOB = "ruby -r ./delayed -e 'Delayed::Job.enqueue Job.new(ARGV[0])'";
    private static final String TO_LARAVEL = "php artisan dispatch";
    private static final String TO_HUEY = HUEY_BIN + "/python huey_tasks.py";
    static final String TO_RQ = "rq enqueue --timeout 1h jobs.run";

    public static final List<SetUp> ALL = List.of(
            frontEnd("nginx", proxying("nginx -c $FOLDER/nginx.conf -g 'daemon off;'"))
                    .needs("nginx")
                    .stopsWithin(5),
            // Apache will not serve as root, and an unprivileged instance has no other user to change to.
            server(
                            "Apache",
                            8080,
                            unit("mkdir -p /run/apache2 && chmod +x job.cgi && exec unshare --map-user=33"
                                    + " --map-group=33 apache2 -f $FOLDER/apache2.conf -DFOREGROUND"))
                    .needs("apache2"),
            frontEnd("HAProxy", proxying("haproxy -Ws -f haproxy.cfg")).needs("haproxy"),
            frontEnd("Caddy", proxying("caddy run --config Caddyfile"))
                    .needs("caddy")
                    .stopsWithin(5),
            server("puma", 8000, unit(PUMA)).variant("single").needs("puma"),
            server("puma", 8000, unit(PUMA + " --workers 2"))
                    .variant("cluster")
                    .needs("puma")
                    .stopsWithin(30),
            server("unicorn", 8000, unit("unicorn -c unicorn.rb"))
                    .needs("unicorn")
                    .stopsWithin(60),
            server(
                            "Passenger",
                            8000,
                            app -> app.startProcfileUnit(
                                    "web",
                                    "passenger start --engine builtin --port 8000 --user root"
                                            + " --disable-security-update-check --disable-anonymous-telemetry"))
                    .needs("passenger")
                    .stopsWithin(0),
            server("gunicorn", 8000, unit(GUNICORN))
                    .variant("with titles")
                    .needs("gunicorn", SETPROCTITLE)
                    .stopsWithin(30),
            server("gunicorn", 8000, unit(UNTITLED + GUNICORN))
                    .needs("gunicorn")
                    .stopsWithin(30),
            server("uWSGI", 8000, unit(UWSGI)).needs("uwsgi-core").stopsWithin(0),
            server("uWSGI", 8000, unit(UWSGI + " --auto-procname"))
                    .variant("with titles")
                    .needs("uwsgi-core")
                    .stopsWithin(0),
            server("uvicorn", 8000, unit(UVICORN)).needs("uvicorn"),
            server("uvicorn", 8000, unit(UVICORN + " --workers 2"))
                    .variant("with workers")
                    .needs("uvicorn"),
            server("php-fpm", 80, SetUps::phpFpm).needs("nginx", PHP_FPM).stopsWithin(0),
            server(
                            "Tomcat",
                            8000,
                            unit(
                                    "mkdir -p tomcat/temp && CATALINA_BASE=$FOLDER/tomcat"
                                            + " CATALINA_OPTS=-XX:TieredStopAtLevel=1 exec /usr/share/tomcat10/bin/catalina.sh run"))
                    .needs("/usr/share/tomcat10/bin/catalina.sh")
                    .stopsWithin(2),
            worker("Sidekiq", withRedis(SIDEKIQ), TO_SIDEKIQ).needs("sidekiq").stopsWithin(25),
            worker("delayed_job", withDatabase(unit("rake jobs:work")), TO_DELAYED_JOB)
                    .needs("rake", GEMS + "delayed_job_active_record-*"),
            worker(
                            "delayed_job",
                            withDatabase(app -> app.run("mkdir log && ruby bin/delayed_job -n 2 start")),
                            TO_DELAYED_JOB)
                    .variant("as daemons")
                    .needs(GEMS + "delayed_job_active_record-*", GEMS + "daemons-*")
                    .stopsWithin(20),
            worker("Celery", withRedis(CELERY), TO_CELERY)
                    .variant("with titles")
                    .needs("celery", SETPROCTITLE),
            worker("Celery", withRedis(UNTITLED + CELERY), TO_CELERY).needs("celery"),
            worker("RQ", withRedis("rq worker"), TO_RQ).variant("with titles").needs("rq", SETPROCTITLE),
            worker("RQ", withRedis(UNTITLED + "rq worker"), TO_RQ).needs("rq"),
            // A Procfile line that no entry knew would get its unit's TERM, on which Huey drops its task.
            worker("Huey", withHueysTables(app -> app.startProcfileUnit("worker", HUEY)), TO_HUEY)
                    .variant("in the Procfile")
                    .needs(HUEY_CONSUMER)
                    .stopsWithin(0),
            worker("Huey", withHueysTables(unit(HUEY + " --workers 2 --worker-type process")), TO_HUEY)
                    .variant("with processes")
                    .needs(HUEY_CONSUMER)
                    .stopsWithin(0),
            worker("Laravel queue:work", withRedis("php artisan queue:work --timeout=3000"), TO_LARAVEL)
                    .needs("php", "/usr/share/php/Illuminate"),
            worker("Laravel queue:listen", withRedis("php artisan queue:listen --timeout=3000"), TO_LARAVEL)
                    .needs("php", "/usr/share/php/Illuminate")
                    .stopsWithin(0),
            worker(
                            "Symfony Messenger",
                            withRedis("php bin/console messenger:consume async"),
                            "php bin/console dispatch")
                    .needs("php", "/usr/share/php/Symfony/Component/Messenger/Bridge/Redis"),
            worker("BullMQ", afterRedis(app -> app.startProcfileUnit("worker", NodeJobs.LINE)), NodeJobs.LINE)
                    .variant("in the Procfile")
                    .needs(NodeJobs.BULLMQ),
            worker("BullMQ", afterRedis(NodeJobs::startUnderPm2), NodeJobs.LINE)
                    .variant("under pm2")
                    .needs(NodeJobs.BULLMQ)
                    .stopsWithin(2));

    private SetUps() {}

    private static Consumer<App> unit(String line) {
        return app -> app.startUnit("subject", line);
    }

    /** The server behind it is in no catalog, so only the front end can hold the instance. */
    private static Consumer<App> proxying(String line) {
        return app -> {
            app.writeNginxLocation("proxy_pass http://127.0.0.1:8000; proxy_read_timeout 1h;");
            app.start("python3 jobs.py");
            app.awaitPort(8000);
            unit(line).accept(app);
        };
    }

    private static Consumer<App> withRedis(String line) {
        return afterRedis(unit(line));
    }

    private static Consumer<App> afterRedis(Consumer<App> start) {
        Consumer<App> redis = App::startRedis;
        return redis.andThen(start);
    }

    /** The table is made first, since two processes that made it at once would collide. */
    private static Consumer<App> withDatabase(Consumer<App> start) {
        Consumer<App> table = app -> app.run("ruby delayed.rb");
        return table.andThen(start);
    }

    private static Consumer<App> withHueysTables(Consumer<App> start) {
        Consumer<App> tables = app -> app.run(HUEY_BIN + "/python -c 'import huey_tasks'");
        return tables.andThen(start);
    }

    private static void phpFpm(App app) {
        unit("mkdir -p /run/php && exec " + PHP_FPM + " -n --nodaemonize --allow-to-run-as-root -y php-fpm.conf")
                .accept(app);
        app.startNginx("fastcgi_pass 127.0.0.1:9000; fastcgi_read_timeout 1h; fastcgi_param REQUEST_METHOD GET;"
                + " fastcgi_param REQUEST_URI $uri; fastcgi_param SCRIPT_FILENAME " + app.file("job.php") + ";");
        app.awaitPort(9000);
    }
}
