package dev.gracefuldrain.catalog;

import static dev.gracefuldrain.catalog.Role.FRONT_END;
import static dev.gracefuldrain.catalog.Role.JOB;
import static dev.gracefuldrain.catalog.Role.RUNNER;
import static dev.gracefuldrain.catalog.Role.SERVER;
import static dev.gracefuldrain.catalog.Role.WORKER;
import static dev.gracefuldrain.catalog.Trait.IDLE_TITLE;
import static dev.gracefuldrain.catalog.Trait.LAST_CALL_SIGNAL;
import static dev.gracefuldrain.catalog.Trait.OWN_LISTENERS;
import static dev.gracefuldrain.catalog.Trait.READY_TITLE;
import static dev.gracefuldrain.catalog.Trait.SIGNAL;
import static dev.gracefuldrain.catalog.Trait.STOP_SECONDS;
import static dev.gracefuldrain.catalog.Trait.THREADS;
import static dev.gracefuldrain.catalog.Workload.notRun;
import static dev.gracefuldrain.catalog.Workload.run;

import java.util.List;
import java.util.stream.Stream;

/** The programs that do the work. A new one needs an entry here, and a set-up in the tests. */
final class Workloads {
    /** What comes before a script's name: its folder, and perhaps an interpreter with flags such as {@code -m}. */
    private static final String SCRIPT = "^([^ ]+( -[^ ]+)* )?([^ ]*/)?";

    private static final String SIDEKIQ_TITLE = "^sidekiq [0-9].*\\[[0-9]+ of [0-9]+ busy]";
    private static final String SIDEKIQ_STARTING =
            "^([^ ]*/)?(j?ruby[0-9.]*( -[^ ]+)* ([^ ]*/)?)?(bundle[0-9.]* exec ([^ ]*/)?)?sidekiq( -| *$)";

    /** The options before Celery's command, each with its value, since an application may be called "worker". */
    private static final String CELERY_OPTIONS =
            "( (-[Ab]|--[a-z-]+) [^ -][^ ]*| (--[^ ]+=|-[Ab])[^ ]+| -[qC]| --quiet| --no-color)*";

    private static final String NO_SAFE_SIGNAL = "a request that arrives as the instance is released";
    private static final String AFTER_THE_CHECK = ", for a request that arrives as it is signalled";

    private static final List<Workload> FRONT_ENDS = List.of(
            run(
                    "nginx",
                    entry("nginx", FRONT_END, "nginx", "^nginx: master process", "QUIT"),
                    "`worker_shutdown_timeout`"),
            run(
                    "Apache",
                    entry("apache", FRONT_END, "apache httpd", "^[^ ]*(apache2|httpd)( -| *$)", "WINCH"),
                    "`GracefulShutdownTimeout`"),
            run("HAProxy", entry("haproxy", FRONT_END, "haproxy", " -f", "USR1"), "`hard-stop-after`"),
            run(
                    "Caddy",
                    entry("caddy", FRONT_END, "caddy", "caddy (run|reverse-proxy|file-server)", "TERM"),
                    "`grace_period`"));

    private static final List<Workload> SERVERS = List.of(
            run(
                    "puma",
                    entry("puma", SERVER, "puma", "^puma [0-9]", "TERM"),
                    "`worker_shutdown_timeout` (30 s)" + AFTER_THE_CHECK),
            run(
                    "unicorn",
                    entry("unicorn", SERVER, "unicorn unicorn_rails", "^[^ ]+ master", "QUIT"),
                    "its `timeout` (60 s), as at any time"),
            run(
                    "Passenger",
                    entry("passenger", SERVER, "Passenger", "^Passenger core", "none")
                            .with(OWN_LISTENERS),
                    NO_SAFE_SIGNAL + "; inside nginx or Apache it stops with them, even if a caller has left"),
            run(
                    "gunicorn",
                    entry(
                                    "gunicorn",
                                    SERVER,
                                    "gunicorn python",
                                    "^gunicorn: master|" + SCRIPT + "gunicorn3?( |$)",
                                    "TERM")
                            .with(STOP_SECONDS, "30"),
                    "its `timeout` (30 s), as at any time; `graceful_timeout` (30 s)" + AFTER_THE_CHECK),
            run(
                    "uWSGI",
                    entry("uwsgi", SERVER, "uwsgi uwsgi-core uwsgi_python uWSGI", "^", "none"),
                    NO_SAFE_SIGNAL + "; the jobs of its spooler and mules are not seen"),
            run(
                    "uvicorn",
                    entry("uvicorn", SERVER, "uvicorn python", SCRIPT + "uvicorn( |$)", "TERM"),
                    "`--timeout-graceful-shutdown`"),
            run(
                    "php-fpm",
                    entry("php-fpm", SERVER, "php-fpm", ": master process", "QUIT"),
                    "work after `fastcgi_finish_request`, unless `process_control_timeout` is set"),
            run(
                    "Tomcat",
                    entry("tomcat", SERVER, "java", "catalina\\.startup\\.Bootstrap start", "none"),
                    NO_SAFE_SIGNAL + "; the application's own threads are not seen"));

    private static final List<Workload> WORKERS = List.of(
            run(
                    "Sidekiq",
                    entry(
                                    "sidekiq",
                                    WORKER,
                                    "sidekiq ruby jruby bundle",
                                    SIDEKIQ_TITLE + "|" + SIDEKIQ_STARTING,
                                    "TSTP")
                            .with(READY_TITLE, SIDEKIQ_TITLE)
                            // The title is up to 10 s old, so "0 busy" counts only in one that was written after the
                            // signal.
                            .with(IDLE_TITLE, "\\[0 of [0-9]+ busy].* stopping")
                            .with(LAST_CALL_SIGNAL, "TERM")
                            .with(STOP_SECONDS, "25")
                            .with(THREADS, "3"),
                    "nothing, but an iterable job is requeued by design"),
            run(
                    "delayed_job",
                    entry(
                            "delayed_job",
                            WORKER,
                            "delayed_job ruby rake rails",
                            "^[^ ]*delayed_job[^ ]* *$|(rake|rails) jobs:work( |$)|/delayed_job( .*)? run( |$)",
                            "TERM"),
                    "`raise_signal_exceptions`; `--monitor` starts a new worker"),
            run(
                    "Celery",
                    entry(
                            "celery",
                            WORKER,
                            "celeryd celery python",
                            ":MainProcess]|" + SCRIPT + "celery" + CELERY_OPTIONS + " worker( |$)",
                            "TERM"),
                    "a second TERM from elsewhere; `REMAP_SIGTERM`"),
            run(
                    "RQ",
                    entry(
                            "rq",
                            WORKER,
                            "rq rqworker python",
                            "^rq:|" + SCRIPT + "(rq |(manage\\.py |django-admin )?rq)worker(-pool)?( |$)",
                            "TERM"),
                    "a second TERM from elsewhere; the job's own timeout (180 s)"),
            run(
                    "Huey",
                    entry("huey", WORKER, "python", "[ /.]huey_consumer(\\.py)? | run_huey( |$)", "INT"),
                    "a TERM or a second INT from elsewhere"),
            notRun(
                    "Dramatiq",
                    entry("dramatiq", WORKER, "python", "(/|-m )dramatiq(-gevent)? ", "TERM")
                            .with(STOP_SECONDS, "600"),
                    "`--worker-shutdown-timeout` (10 minutes); an actor's `time_limit`; a second TERM from elsewhere"),
            run(
                    "Laravel queue:work",
                    entry("laravel", WORKER, "php", "artisan queue:work", "TERM"),
                    "its `--timeout` (60 s); PHP without pcntl"),
            run(
                    "Laravel queue:listen",
                    KnownProgram.of("laravel-listener", RUNNER, "php", "artisan queue:listen"),
                    "its `--timeout` (60 s)"),
            // The master stops its own supervisors and workers, and would replace any that was told before it.
            notRun(
                    "Laravel Horizon",
                    entry("horizon", WORKER, "php", "artisan horizon( |$)", "TERM"),
                    "its supervisors' `timeout` (60 s)"),
            run(
                    "Symfony Messenger",
                    entry("messenger", WORKER, "php", "console messenger:consume( |$)", "TERM"),
                    "PHP without pcntl"),
            // A pool's master replaces a worker that exits. With one entry for both, only the master is told.
            notRun(
                    "Resque, resque-pool",
                    entry("resque", WORKER, "resque- resque-pool-master", "^resque-[0-9p]", "QUIT"),
                    "a TERM from elsewhere"),
            notRun(
                    "Shoryuken",
                    entry("shoryuken", WORKER, "shoryuken ruby", "(^|/)shoryuken( start| -| *$)", "USR1"),
                    "a TERM from elsewhere. Some versions apply `timeout` (8 s) to USR1 too, so raise that to your longest job"),
            notRun(
                    "GoodJob",
                    entry("good_job", WORKER, "good_job ruby", "(^|/)good_job( start| -| *$)", "TERM"),
                    "`shutdown_timeout`, if you set one. In its async modes it runs inside the web server, and is not seen"),
            notRun(
                    "Solid Queue",
                    entry(
                                    "solid-queue",
                                    WORKER,
                                    "solid-queue-supervisor solid-queue-fork-supervisor solid-queue-async-supervisor",
                                    "^",
                                    "TERM")
                            .with(STOP_SECONDS, "5"),
                    "it has no safe signal: after `shutdown_timeout` (5 s) it puts its jobs back. Raise that to your longest job"),
            notRun(
                    "GitLab Runner",
                    entry("gitlab-runner", WORKER, "gitlab-runner", " run(-single)?( |$)", "QUIT")
                            .with(Trait.STARTS_CONTAINERS),
                    "its `shutdown_timeout`, after a TERM from elsewhere"),
            notRun(
                    "Buildkite agent",
                    entry("buildkite", WORKER, "buildkite-agent", "agent start", "TERM")
                            .with(Trait.STARTS_CONTAINERS),
                    "a QUIT or a second TERM from elsewhere"),
            notRun(
                    "GitHub Actions runner",
                    entry("github-runner", WORKER, "Runner", "Runner\\.Listener run", "none")
                            .with(Trait.STARTS_CONTAINERS),
                    "it has no safe signal, so it can take a job as the instance is released. Use ephemeral runners"),
            // Other products have an agent.jar too, so that name counts only with one of Jenkins's options.
            notRun(
                    "Jenkins agent",
                    entry(
                                    "jenkins",
                                    WORKER,
                                    "java",
                                    "-jar ([^ ]*/)?(remoting\\.jar|agent\\.jar .*-(secret|workDir))",
                                    "none")
                            .with(Trait.STARTS_CONTAINERS),
                    "it has no safe signal, so it can take a job as the instance is released. Only its child processes show a job, and a Pipeline's `sh` step detaches from it"));

    static final List<Workload> DESCRIBED =
            Stream.of(FRONT_ENDS, SERVERS, WORKERS).flatMap(List::stream).toList();

    /** What {@code queue:listen} runs for each job has no handler, and would otherwise pass for {@code queue:work}. */
    private static final KnownProgram LARAVEL_JOB =
            KnownProgram.of("laravel-job", JOB, "php", "artisan'? '?queue:work'? .*--once");

    static final List<KnownProgram> ALL = Stream.concat(
                    Stream.of(LARAVEL_JOB), DESCRIBED.stream().map(Workload::program))
            .toList();

    private Workloads() {}

    private static KnownProgram entry(String name, Role role, String runsAs, String command, String signal) {
        return KnownProgram.of(name, role, runsAs, command).with(SIGNAL, signal);
    }
}
