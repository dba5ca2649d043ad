package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.rehearsal.instance.Await;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.rehearsal.instance.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;

/** A real Sidekiq process. Its Redis runs beside the instance, so that the queue can be read after a kill. */
final class Sidekiq implements Intake {
    static final Program SIDEKIQ = new Program("sidekiq", "ruby-sidekiq");
    static final Program REDIS = new Program("redis-server", "redis-server");

    private final LocalInstance instance;
    private final Path socket;
    private final Service service;

    Sidekiq(WorkloadHome home, Supervision supervision, String unit) {
        Path folder = home.newFolder();
        instance = home.instance();
        socket = folder.resolve("redis.sock");
        Path log = instance.startBeside(Command.of(
                REDIS.require(),
                "--port",
                "0",
                "--unixsocket",
                socket.toString(),
                "--save",
                "",
                "--dir",
                folder.toString()));
        Await.until(() -> "Redis to start:\n" + TextFiles.read(log), Await.PATIENCE, () -> Files.exists(socket));

        String job = TextFiles.unpack(Sidekiq.class, "job.rb", folder).toString();
        Command command = Command.of(SIDEKIQ.require(), "--require", job, "--concurrency", "5", "--verbose")
                .with(Map.of(
                        "REDIS_URL",
                        "unix://" + socket,
                        "JOBS",
                        home.jobsFolder().toString()));
        service = Service.start(home, folder, command, supervision, unit, "ready");
        home.beforeUse(() -> Await.until(
                "Sidekiq to set its title",
                () -> instance.commandLine(service.pid()).contains(" busy]")));
    }

    Service service() {
        return service;
    }

    @Override
    public Delivery offer(String id, Work work) {
        ObjectNode job = JsonNodeFactory.instance.objectNode();
        job.put("class", "RehearsalJob").put("jid", id).put("queue", "default").put("retry", false);
        job.putArray("args").add(id).add(work.length().toMillis());
        String entry = " queue:default '" + job + "'";
        redis("LPUSH" + entry);
        BooleanSupplier isInRedis = () -> redis("LPOS" + entry).startsWith(":");
        return journalled -> switch (journalled) {
            case LOST -> isInRedis.getAsBoolean() ? JobState.REQUEUED : JobState.LOST;
            // Sidekiq takes a job off the queue to run it, so one that it held at the kill is gone.
            case QUEUED -> instance.isAlive() || isInRedis.getAsBoolean() ? JobState.QUEUED : JobState.LOST;
            default -> journalled;
        };
    }

    @Override
    public boolean isClosed() {
        return service.output().contains("Terminating quiet");
    }

    private String redis(String command) {
        String answer = Uncheck.get(() -> Lines.ask(socket, command));
        checkState(!answer.startsWith("-"), "Redis answered %s to %s", answer, command);
        return answer;
    }
}
