package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.rehearsal.workload.Job;
import dev.gracefuldrain.rehearsal.workload.JobState;
import dev.gracefuldrain.rehearsal.workload.Work;
import dev.gracefuldrain.rehearsal.workload.Workload;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.Signal;
import dev.gracefuldrain.testing.Programs;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class AutoStepTest {
    private static final DrainSpec AUTO = Scene.spec(DrainStep.auto());

    /** Each has a workload's name in it, and is none. */
    private static final List<String> LOOKALIKES = List.of(
            "tail -F /var/log/sidekiq.log",
            "grep celery worker",
            "less /var/log/rq worker",
            "vim /etc/gunicorn.conf.py",
            "journalctl -f -u puma",
            "watch php artisan queue:work",
            "/usr/bin/nginx-prometheus-exporter",
            "/usr/bin/haproxy_exporter",
            "python3 /usr/bin/celery -A tasks beat",
            "python3 /usr/bin/celery -A worker flower",
            "/usr/bin/python3 /usr/bin/rq info --interval 5",
            "man uwsgi");

    @Test
    void everyJobAndRequestFinishesUnderThreeSupervisorsAndNoBystanderIsSignalled() {
        Stream.of("gunicorn", "sidekiq", "celery", "supervisord", "redis-server", NodeJobs.BULLMQ)
                .forEach(Programs::require);
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            app.run("supervisord -c supervisord.conf");
            app.awaitPort(6379);
            app.startProcfileUnit("web", "gunicorn --workers 2 --graceful-timeout 1 --timeout 0 jobs:web");
            app.startUnit("jobs", SetUps.SIDEKIQ);
            NodeJobs.startUnderPm2(app);
            app.startNginx("proxy_pass http://127.0.0.1:8000;");
            Bystanders bystanders = Bystanders.start(app, LOOKALIKES);
            List<String> jobs = enqueueThree(app, "slow");
            jobs.forEach(app::awaitStart);
            app.awaitPort(8000);
            RunningCommand caller = app.request(80, "request");
            app.request(80, "left").killGroup();
            String redis = app.run("redis-cli info server | grep run_id");

            Drain drain = scene.drain(AUTO);

            drain.awaitOutput("waiting for");
            List<String> next = enqueueThree(app, "next");
            app.finish("request");
            assertThat(caller.await().stdout()).isEqualTo("done 200");
            for (String job : Stream.concat(jobs.stream(), Stream.of("left")).toList()) {
                scene.assertHeldBy(drain);
                app.finish(job);
                Await.until("job " + job + " to finish", () -> app.hasFinished(job));
            }
            scene.assertReleasedBy(drain);
            assertThat(next).noneMatch(app::hasStarted);
            assertThat(app.run("redis-cli info server | grep run_id")).isEqualTo(redis);
            bystanders.assertUntouched();
        }
    }

    @Test
    void anInstanceWithOnlyLookalikesHasNothingToFindUnlessThatIsOptional() {
        try (Scene scene = Scene.start()) {
            Bystanders bystanders = Bystanders.start(new App(scene.machine), LOOKALIKES);

            scene.drain(AUTO).endsWith(12, "nothing-found");

            bystanders.assertUntouched();
        }
        try (Scene scene = Scene.start()) {
            scene.assertReleasedBy(scene.drain(Scene.spec(DrainStep.auto().asOptional())));
        }
    }

    @Test
    void whatIsIgnoredOrNamedByAnotherStepIsNotAutosToSignal() {
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            List<String> ignored = List.of("celery -A reports worker", "node ticker.js");
            app.start(Bystanders.line(ignored.get(0)));
            app.startProcfileUnit("ticker", Bystanders.line(ignored.get(1)));
            Bystanders bystanders = Bystanders.awaitStart(app, ignored);
            DrainStep own = DrainStep.processMatching("^celery -A shop worker$").withSignal(Signal.USR2);
            Workload worker = scene.workloads(DrainSpec.of(own)).get(0);
            Job job = worker.start(Work.untilTold());

            Drain drain = scene.drain(
                    Scene.spec(DrainStep.auto().asOptional(), own).withIgnore(List.of("-A reports", "^ticker")));

            scene.assertHeldBy(drain);
            job.finish();
            scene.assertReleasedBy(drain);
            assertThat(job.state()).isEqualTo(JobState.FINISHED);
            assertThat(worker.signals()).containsExactly(Signal.USR2);
            bystanders.assertUntouched();
        }
    }

    @Test
    void sqsdDeletesTheMessageOfAFinishedJobAndLeavesTheNext() {
        try (Scene scene = Scene.start()) {
            Workload worker =
                    scene.workloads(DrainSpec.of(DrainStep.beanstalkWorker())).get(0);
            Job job = worker.start(Work.untilTold());

            Drain drain = scene.drain(AUTO);

            scene.assertHeldBy(drain);
            Job next = worker.offer(Work.untilTold());
            job.finish();
            scene.assertReleasedBy(drain);
            scene.machine.kill();
            assertThat(List.of(job.state(), next.state())).containsExactly(JobState.FINISHED, JobState.QUEUED);
        }
    }

    private static List<String> enqueueThree(App app, String name) {
        List<String> jobs = List.of(name + "-sidekiq", name + "-celery", name + "-bull");
        app.run(SetUps.TO_SIDEKIQ + " " + jobs.get(0));
        app.run(SetUps.TO_CELERY + " " + jobs.get(1));
        app.run(NodeJobs.LINE + " " + jobs.get(2));
        return jobs;
    }
}
