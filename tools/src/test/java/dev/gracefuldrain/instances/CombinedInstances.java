package dev.gracefuldrain.instances;

import static dev.gracefuldrain.instances.HomeMadeInstances.pollers;
import static dev.gracefuldrain.instances.Load.CELERY;
import static dev.gracefuldrain.instances.Load.LARAVEL;
import static dev.gracefuldrain.instances.Load.QUEUE;
import static dev.gracefuldrain.instances.Load.REQUEST;
import static dev.gracefuldrain.instances.Load.SIDEKIQ;
import static dev.gracefuldrain.instances.Load.SQSD;
import static dev.gracefuldrain.instances.Load.startedBy;
import static dev.gracefuldrain.instances.OperatedInstances.dockerRun;
import static dev.gracefuldrain.instances.OperatedInstances.engine;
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

import dev.gracefuldrain.testing.Programs;
import java.util.List;

/** Instances that combine several programs, whose jobs run other programs, or whose drains pass half-way. */
final class CombinedInstances {
    private static final Load TASK_BY_CRON = startedBy((m, job) -> m.cron(m.program("task " + job)));

    /** The job begins well after its worker, so that the two do not look as if they had started together. */
    private static final Load LATER = (m, job) -> QUEUE.begin(m.after("sleep 6"), job);

    static final List<TypicalInstance> ALL = List.of(
            ec2("a worker that runs ffmpeg", m -> m.unit("videos", media(m, "runs " + ffmpeg(m))), QUEUE),
            ec2(
                            "a worker with no handler that runs ffmpeg",
                            m -> m.unit("videos", media(m, "runs-with-no-handler " + ffmpeg(m))),
                            LATER)
                    .busyOrIdle("drained", "unverified"),
            ec2("a shell loop that runs ffmpeg and uploads", m -> m.unit("videos", loop(m, ffmpeg(m))), LATER)
                    .busyOrIdle("drained", "unverified"),
            ec2("a shell loop that runs Node and uploads", m -> m.unit("videos", loop(m, node("task.js"))), LATER)
                    .busyOrIdle("drained", "unverified"),
            beanstalk(
                    "a container whose worker runs ffmpeg",
                    m -> m.container("videos", media(m, "runs " + ffmpeg(m))),
                    LATER),
            beanstalk(
                    "a container whose worker has run ffmpeg since it started",
                    m -> m.container("videos", media(m, "runs " + ffmpeg(m))),
                    QUEUE),
            ec2(
                    "a worker that runs a container for each job",
                    m -> engine(m).unit("builds", media(m, "runs " + jobContainer(m))),
                    LATER),
            ec2(
                            "Celery that runs a container past half-way",
                            m -> celeryRuns(engine(m), jobContainer(m))
                                    .unit("celery", celery())
                                    .deadlineIn(26),
                            CELERY)
                    .withJobsOf(16),
            ec2(
                    "Celery that runs ffmpeg and recycles its children",
                    m -> celeryRuns(m, ffmpeg(m)).supervisord("celery: " + celery() + " --max-tasks-per-child 1"),
                    CELERY),
            ec2(
                    "a whole Django instance",
                    m -> site(m).redis()
                            .supervisord(
                                    "celery: " + celery(),
                                    "beat: " + Programs.require("celery") + " -A tasks beat",
                                    "orders: " + m.poller())
                            .unit("sidecar", pollers(m, "sidecar 7000")),
                    CELERY,
                    TASK_BY_CRON,
                    QUEUE,
                    REQUEST),
            beanstalk(
                    "Laravel's worker with max-jobs beside a site and cron",
                    m -> phpFpm(m).redis().supervisord("queue: " + laravel() + " --max-jobs=1\nstopasgroup=true"),
                    LARAVEL,
                    REQUEST,
                    TASK_BY_CRON),
            ec2(
                    "a poller that recycles itself while cron's task runs",
                    m -> m.unit("orders", media(m, "boots-in 2 1")),
                    QUEUE,
                    TASK_BY_CRON),
            ec2(
                    "a pool that recycles its children beside Sidekiq",
                    m -> m.redis().unit("sidekiq", sidekiq()).unit("orders", media(m, "recycling-pool")),
                    QUEUE,
                    SIDEKIQ),
            ec2(
                            "a poller that takes 8 s to boot",
                            m -> site(m).unit("orders", media(m, "boots-in 8")).awaiting("booting"))
                    .busyOrIdle("unverified")
                    .cannotBeJudged("it looks like a poller that will never have a handler"),
            beanstalk(
                    "Celery that takes 8 s to boot",
                    m -> web(m).redis()
                            .after(
                                    "sed -i '1i import records, time; records.note(\"booting\", 1); time.sleep(8)' tasks.py")
                            .procfile("worker", celery())
                            .awaiting("booting")),
            ec2(
                            "a cron job that calls the site past half-way",
                            m -> site(m).after("touch ping.finish").deadlineIn(24),
                            startedBy((m, job) -> m.cron("bash export.sh " + job + " && rm records/" + job
                                    + ".finished && curl -sf http://127.0.0.1/ping && touch records/" + job
                                    + ".finished")))
                    .withJobsOf(15),
            ec2(
                            "a poller that calls a container past half-way",
                            m -> m.container("pdf", m.app.python("others.py graceful-server"))
                                    .unit("orders", m.program("poller-that-calls 8000"))
                                    .deadlineIn(24),
                            LATER)
                    .busy("unverified")
                    .cannotBeJudged("the container looks like a worker with a port, which must be told in time")
                    .withJobsOf(18),
            beanstalk(
                            "a worker tier with a poller and Sidekiq",
                            m -> m.redis().procfile("jobs", sidekiq()).procfile("orders", m.poller()),
                            SQSD,
                            SIDEKIQ,
                            QUEUE)
                    .withJobsOf(5),
            beanstalk(
                    "Compose with a site, Celery, Redis and a poller",
                    m -> new Compose(m)
                            .service("redis", Programs.require("redis-server") + " --bind 127.0.0.1")
                            .service("web", gunicorn() + " --worker-tmp-dir /dev/shm")
                            .service("celery", celery())
                            .service("orders", m.poller())
                            .detachedIn("eb-docker-compose")
                            .nginx(),
                    CELERY,
                    QUEUE,
                    REQUEST),
            ec2("GitHub's runner as a service", m -> githubRunner(m, ffmpeg(m)), startedBy(CombinedInstances::offer)),
            ec2(
                            "GitHub's runner whose step runs a container past half-way",
                            m -> githubRunner(engine(m), jobContainer(m)).deadlineIn(24),
                            startedBy(CombinedInstances::offer))
                    .withJobsOf(15),
            ec2(
                    "a worker that runs git through a script",
                    m -> m.supervisord("mirror: "
                            + media(
                                    m,
                                    "runs "
                                            + m.app.write(
                                                    "mirror.sh",
                                                    "#!/bin/bash\nset -e\ntrap 'rm -rf checkout' EXIT\n"
                                                            + Programs.require("git") + " -c 'alias.mirror=!"
                                                            + m.program("task") + "' mirror $1"))),
                    QUEUE),
            // The rows from here on were written with the plans at hand.
            ec2("a poller that boots while cron's task runs", m -> {}, TASK_BY_CRON, (m, job) -> {
                        m.unit("orders", media(m, "boots-in 8")).records.offer(job);
                        return new Load.Job(
                                job, () -> {}, () -> m.records.finish(job), () -> m.records.finishedAt(job));
                    })
                    .withJobsOf(12),
            ec2(
                            "a build agent whose job runs a test server",
                            m -> m.unit(
                                    "builds",
                                    media(
                                            m,
                                            "runs "
                                                    + m.app.write(
                                                            "build.sh", """
                            #!/bin/bash
                            %s &
                            %s $1
                            kill $!
                            wait""".formatted(gunicorn(), m.program("task"))))),
                            LATER)
                    .busy(InstanceTrial.HELD)
                    .cannotBeJudged("it looks like a wrapper, which must be told after its server"),
            ec2(
                            "a worker whose first job calls system()",
                            m -> m.unit(
                                    "videos", media(m, "runs " + m.app.write("convert.py", """
                                    #!/usr/bin/python3 -S
                                    import os, sys
                                    os.system("%s " + sys.argv[1])""".formatted(ffmpeg(m))))),
                            QUEUE)
                    .busy("unverified")
                    .cannotBeJudged("the job looks like a worker that a start script left beside this one"),
            ec2(
                    "a Node worker that runs ffmpeg under pm2",
                    m -> m.after("sed -i 's/program.py`, \"task\"/media.py`, \"ffmpeg\"/' poller.js")
                            .pm2("poller.js -- SIGINT"),
                    LATER),
            ec2(
                            "ffmpeg from cron beside a poller past half-way",
                            m -> site(m).unit("orders", m.poller()).deadlineIn(30),
                            QUEUE,
                            startedBy((m, job) -> m.cron(ffmpeg(m) + " " + job)))
                    .withJobsOf(10),
            ec2(
                            "a cron job with two containers past half-way",
                            m -> engine(m)
                                    .after("ln -s job-1.finish records/part-2.finish")
                                    .deadlineIn(24),
                            startedBy((m, job) -> m.cron("echo " + job + " part-2 | xargs -n 1 -P 2 " + jobContainer(m))
                                    .awaiting("part-2.started")))
                    .withJobsOf(18),
            beanstalk("a worker tier with a job past half-way", m -> m.deadlineIn(36), SQSD)
                    .withJobsOf(22),
            beanstalk(
                            "a request that outlasts half-way beside Celery",
                            m -> web(m).redis().procfile("worker", celery()).deadlineIn(30),
                            CELERY,
                            REQUEST)
                    .withJobsOf(10));

    private CombinedInstances() {}

    private static String media(Machine machine, String arguments) {
        return machine.app.python("media.py") + " " + arguments;
    }

    /** A command line that runs the job whose name follows it. */
    private static String ffmpeg(Machine machine) {
        // A link would show that it is Python, whose handlers are always the program's own.
        machine.after("cp -n /usr/bin/python3 ffmpeg");
        return machine.app.file("ffmpeg") + " -S " + machine.app.file("media.py") + " ffmpeg";
    }

    private static String jobContainer(Machine machine) {
        return dockerRun(machine, "--rm", ffmpeg(machine));
    }

    private static void offer(Machine machine, String job) {
        machine.after("sleep 6").records.offer(job);
    }

    private static String loop(Machine machine, String job) {
        return machine.app.write("videos.sh", """
                #!/bin/bash
                while true; do
                  name=$(python3 -S -c 'import records; print(records.take() or "")')
                  if [[ -n $name ]]; then
                    %s $name && %s
                  else
                    sleep 1
                  fi
                done""".formatted(job, machine.program("tick upload")));
    }

    /** Starts Redis, and has Celery's task run this line with the job's name. */
    private static Machine celeryRuns(Machine machine, String line) {
        machine.app.write("tasks.py", """
                import celery, subprocess
                app = celery.Celery("tasks", broker="redis://127.0.0.1")
                @app.task(name="run")
                def run(name):
                    subprocess.run("%s " + name, shell=True, check=True)""".formatted(line));
        return machine.redis();
    }

    /** The chain that svc.sh installs: a script, a Node service, the listener, and a worker for each job. */
    private static Machine githubRunner(Machine machine, String step) {
        machine.after("mkdir -p bin && ln -s /usr/bin/python3 bin/Runner.Listener"
                + " && ln -s /usr/bin/python3 bin/Runner.Worker");
        machine.app.write(
                "spawnclient",
                "import subprocess, sys\nsubprocess.run('%s ' + sys.argv[1], shell=True)".formatted(step));
        machine.app.write("run", """
                import records, signal, subprocess, sys
                signal.signal(signal.SIGTERM, lambda *_: sys.exit())
                signal.signal(signal.SIGINT, lambda *_: sys.exit())
                while True:
                    job = records.take()
                    subprocess.run([records.path("bin/Runner.Worker"), "spawnclient", job]) if job else records.idle()""");
        machine.app.write("bin/RunnerService.js", """
                const listener = require("child_process").spawn(`${__dirname}/Runner.Listener`, ["run", "--startuptype", "service"]);
                for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => listener.kill("SIGINT"));""");
        String script = machine.app.write("runsvc.sh", """
                #!/bin/bash
                trap 'kill -INT $PID' TERM INT
                %s ./bin/RunnerService.js &
                PID=$!
                wait $PID
                trap - TERM INT
                wait $PID""".formatted(Programs.require("node")));
        return machine.unit("actions.runner.acme", script, "KillMode=process", "Restart=no");
    }
}
