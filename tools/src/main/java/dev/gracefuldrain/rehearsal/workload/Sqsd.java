package dev.gracefuldrain.rehearsal.workload;

import static java.util.stream.Collectors.joining;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.workload.SqsQueue.Receipt;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;

/** Jobs that come as they do on a Beanstalk worker: from a queue, through sqsd, to port 80. */
final class Sqsd implements Intake {
    private static final String PID_FILE = "/var/run/aws-sqsd/default.pid";
    private static final String CONFIG_FILE = "/etc/aws-sqsd.d/default.yaml";
    private static final Duration LONG_POLL = Duration.ofSeconds(20);

    private final LocalInstance instance;
    private final SqsQueue queue;
    private final Service service;
    private final boolean returnsFail;

    Sqsd(WorkloadHome home, SqsdModel model, Supervision supervision) {
        Path folder = home.newFolder();
        instance = home.instance();
        returnsFail = model.quirks().contains(SqsdModel.Quirk.RETURNS_FAIL);
        queue = new SqsQueue(model);
        instance.onClose(queue::close);
        Path socket = folder.resolve("queue.sock");
        instance.serveBeside(socket, poller -> Lines.write(poller, answer(Lines.read(poller))));

        instance.claim(PID_FILE);
        instance.write(CONFIG_FILE, """
                ---
                http_connections: %d
                http_port: 80
                inactivity_timeout: %d
                visibility_timeout: %d
                error_visibility_timeout: %d
                """.formatted(
                        model.httpConnections(),
                        model.inactivityTimeout().toSeconds(),
                        model.visibilityTimeout().toSeconds(),
                        model.errorVisibilityTimeout().toSeconds()));
        Command command =
                SqsdDaemon.command(socket, model).under(Command.shell("echo $$ >" + PID_FILE + "; exec \"$@\""));
        service = Service.start(home, folder, command, supervision, "sqsd", "ready");
    }

    private String answer(String question) throws InterruptedIOException {
        String[] words = question.split(" ", -1);
        try {
            switch (words[0]) {
                case "receive" -> {
                    return queue.receive(Integer.parseInt(words[1]), LONG_POLL).stream()
                            .map(Receipt::format)
                            .collect(joining(" "));
                }
                case "delete" -> queue.delete(Receipt.parse(words[1]));
                case "release" -> {
                    if (returnsFail) {
                        return "error";
                    }
                    queue.release(Receipt.parse(words[1]));
                }
                default -> throw new IllegalArgumentException(question);
            }
            return "ok";
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException(question);
        }
    }

    Service service() {
        return service;
    }

    @Override
    public Delivery offer(String id, Work work) {
        queue.send(id, work);
        return new Delivery() {
            @Override
            public JobState judge(JobState journalled) {
                return switch (journalled) {
                    case FINISHED -> queue.isDeleted(id) ? JobState.FINISHED : JobState.UNACKNOWLEDGED;
                    case QUEUED -> queue.isOutOfRetries(id) ? JobState.DEAD_LETTERED : JobState.QUEUED;
                    default -> journalled;
                };
            }

            @Override
            public int receives() {
                return queue.receives(id);
            }

            @Override
            public Duration hiddenFor() {
                return queue.hiddenFor(id);
            }
        };
    }

    @Override
    public boolean isClosed() {
        return !instance.isListening(Nginx.USUAL_PORT);
    }
}
