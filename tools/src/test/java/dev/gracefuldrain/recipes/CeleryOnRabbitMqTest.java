package dev.gracefuldrain.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.script.Drain;
import dev.gracefuldrain.script.Scene;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.testing.Programs;
import dev.gracefuldrain.workloads.App;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class CeleryOnRabbitMqTest {
    static final String RECIPE = "Celery with acks_late on RabbitMQ";

    private static final Path UNPACKED = Path.of(".tools/rabbitmq/usr/lib").toAbsolutePath();

    /** A second worker gets a plain TERM. Once the broker has dropped it, the recipe's has had as long to be dropped. */
    @Test
    void theTaskFinishesAndIsNotQueuedAgainAsItIsAfterTerm() {
        Programs.require("celery");
        try (Scene scene = Scene.start()) {
            App app = new App(scene.machine);
            startBroker(app);
            scene.machine.write(
                    "/etc/app.env", "PATH=/usr/bin PYTHONPATH=" + app.file("rabbitmq") + ":" + app.file(""));
            startWorker(app, "celery");
            startWorker(app, "plain");
            enqueue(app, "celery", "slow");
            enqueue(app, "plain", "other");
            List.of("slow", "other").forEach(app::awaitStart);

            Drain drain = scene.drain(Recipes.under(RECIPE));

            Await.until(
                    () -> "the consumer to be cancelled:\n" + drain.command().stdout(),
                    Await.PATIENCE,
                    () -> !drain.command().isAlive() || count(app, "celery", "consumer") == 0);
            app.run("kill -TERM $(cat plain.pid)");
            Await.until("the task that got TERM to be queued again", () -> count(app, "plain", "message") == 1);
            assertThat(count(app, "celery", "message")).isZero();
            enqueue(app, "celery", "next");
            scene.assertHeldBy(drain);
            app.finish("slow");
            scene.assertReleasedBy(drain);
            assertThat(app.hasFinished("slow")).isTrue();
            assertThat(app.hasStarted("next")).isFalse();
            assertThat(count(app, "celery", "message")).isEqualTo(1);

            CommandStep step = (CommandStep) Recipes.under(RECIPE).steps().get(0);
            scene.machine
                    .run(Command.of("bash", "-c", step.resume().orElseThrow()))
                    .orThrow();
            app.finish("next");
            // With one task prefetched at most, it gets this one only if it has acknowledged the first.
            Await.until("the resumed worker to run the next task", () -> app.hasFinished("next"));
        }
    }

    private static void startBroker(App app) {
        Path rabbitmq = Programs.require(UNPACKED + "/rabbitmq/lib/rabbitmq_server-*");
        app.start(UNPACKED + "/erlang/bin/epmd");
        app.awaitPort(4369);
        app.start("env PATH=" + UNPACKED
                + "/erlang/bin:$PATH HOME=$FOLDER RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_NODE_IP_ADDRESS=127.0.0.1"
                + " RABBITMQ_MNESIA_BASE=$FOLDER/broker RABBITMQ_LOG_BASE=$FOLDER/broker"
                + " RABBITMQ_ENABLED_PLUGINS_FILE=$FOLDER/plugins " + rabbitmq.resolve("sbin/rabbitmq-server"));
        app.awaitPort(5672);
    }

    /** Each worker has the name of its queue. */
    private static void startWorker(App app, String queue) {
        app.start("env PYTHONPATH=$FOLDER celery --workdir rabbitmq -A tasks worker --concurrency 1 --without-mingle"
                + " --without-gossip -n %1$s@%%h -Q %1$s --pidfile $FOLDER/%1$s.pid".formatted(queue));
    }

    private static void enqueue(App app, String queue, String job) {
        python(app, "tasks.run.apply_async(['%s'], queue='%s')".formatted(job, queue));
    }

    private static int count(App app, String queue, String what) {
        return Integer.parseInt(python(app, "print(tasks.ask('%s').%s_count)".formatted(queue, what))
                .strip());
    }

    private static String python(App app, String statement) {
        return app.run("cd rabbitmq && PYTHONPATH=$FOLDER python3 -c \"import tasks; " + statement + "\"");
    }
}
