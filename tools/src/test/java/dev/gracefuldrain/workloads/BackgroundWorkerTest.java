package dev.gracefuldrain.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.workload.Docker;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.testing.Instances;
import dev.gracefuldrain.testing.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After {@code worker & exec program}, the worker is the child of a program that knows nothing of it. */
@Execution(CONCURRENT)
class BackgroundWorkerTest {
    enum Place {
        PROCFILE,
        CONTAINER
    }

    enum Worker {
        BULLMQ(NodeJobs.LINE, NodeJobs.LINE),
        RQ("rq worker", SetUps.TO_RQ),
        /** No catalog knows it, and it runs on gunicorn's interpreter. */
        PYTHON("python3 own_worker.py", SetUps.TO_RQ);

        final String line;
        final String enqueue;

        Worker(String line, String enqueue) {
            this.line = line;
            this.enqueue = enqueue;
        }
    }

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            PROCFILE :: BULLMQ :: WORKER & exec tail -f /dev/null
            CONTAINER :: RQ :: WORKER & exec gunicorn jobs:web
            """)
    void itsJobFinishesAndItTakesNoOther(Place place, Worker worker, String line) {
        Stream.of("rq", "gunicorn", "uvicorn", "sidekiq", "nginx", NodeJobs.BULLMQ)
                .forEach(Programs::require);
        try (Scene scene = Scene.withSystemd()) {
            App app = new App(scene.machine);
            app.startRedis();
            app.writeNginxLocation("proxy_pass http://127.0.0.1:8000;");
            start(scene, app, place, line.replace("WORKER", worker.line));
            app.run(worker.enqueue + " job");
            app.awaitStart("job");
            awaitServers(app, line);

            Drain drain = scene.drain(Scene.spec(DrainStep.auto()));

            scene.assertHeldBy(drain);
            app.run(worker.enqueue + " next");
            scene.assertHeldBy(drain);
            app.finish("job");
            scene.assertReleasedBy(drain);
            assertThat(app.hasFinished("job")).as(drain.command().stdout()).isTrue();
            assertThat(app.hasStarted("next")).as(drain.command().stdout()).isFalse();
        }
    }

    @ParameterizedTest(name = "{0}; {1}; {2}")
    @CsvSource(delimiterString = " :: ", quoteCharacter = '`', textBlock = """
            PROCFILE :: BULLMQ :: WORKER & exec sleep 9999
            PROCFILE :: BULLMQ :: WORKER & exec redis-server --bind 127.0.0.1 --port 6380
            PROCFILE :: BULLMQ :: WORKER & exec gunicorn jobs:web
            PROCFILE :: RQ :: WORKER & exec gunicorn jobs:web
            PROCFILE :: RQ :: WORKER & gunicorn jobs:web & exec nginx -e stderr -c $FOLDER/nginx.conf -g 'daemon off;'
            CONTAINER :: BULLMQ :: WORKER & exec tail -f /dev/null
            CONTAINER :: BULLMQ :: WORKER & sleep infinity
            CONTAINER :: BULLMQ :: WORKER & exec gunicorn jobs:web
            CONTAINER :: BULLMQ :: WORKER & gunicorn jobs:web & exec nginx -e stderr -c $FOLDER/nginx.conf -g 'daemon off;'
            CONTAINER :: PYTHON :: sleep 6; WORKER & exec gunicorn jobs:web
            PROCFILE :: PYTHON :: sleep 6; WORKER & exec gunicorn jobs:web
            CONTAINER :: PYTHON :: sleep 6; WORKER & exec uvicorn jobs:asgi
            CONTAINER :: BULLMQ :: sleep 6; WORKER & exec gunicorn jobs:web
            CONTAINER :: RQ :: while true; do WORKER; done & exec gunicorn jobs:web
            CONTAINER :: RQ :: while true; do WORKER; done & exec rq worker other
            PROCFILE :: RQ :: while true; do WORKER; done & exec gunicorn jobs:web
            CONTAINER :: RQ :: WORKER & exec sleep infinity
            CONTAINER :: RQ :: WORKER & exec sidekiq -r ./sidekiq_job.rb
            CONTAINER :: RQ :: WORKER & exec rq worker other
            CONTAINER :: BULLMQ :: WORKER & trap 'kill $!' TERM; wait
            """)
    @Tag("large")
    void theSameHoldsBesideOtherPrograms(Place place, Worker worker, String line) {
        itsJobFinishesAndItTakesNoOther(place, worker, line);
    }

    private static void start(Scene scene, App app, Place place, String line) {
        if (place == Place.PROCFILE) {
            app.startProcfileUnit("app", line);
            return;
        }
        Docker docker = Instances.orSkip(() -> Docker.start(scene.machine));
        String folder = app.file("");
        docker.startContainer(
                Path.of(folder),
                List.of(
                        "--restart=always",
                        "--stop-timeout=1",
                        "--network=host",
                        "--tmpfs=/run",
                        "--volume=" + NodeJobs.MODULES + ":" + NodeJobs.MODULES + ":ro",
                        "--env=TMPDIR=/run",
                        "--env=FOLDER=" + folder,
                        "--workdir=" + folder),
                List.of("sh", "-c", line));
    }

    private static void awaitServers(App app, String line) {
        if (line.contains("jobs:")) {
            app.awaitPort(8000);
        }
        if (line.contains("nginx")) {
            app.awaitPort(80);
        }
    }
}
