package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.function.Uncheck;

/** Jobs that come as HTTP requests to a port of the instance. */
record Requests(LocalInstance instance, int port) implements Intake {
    @Override
    public Delivery offer(String id, Work work) {
        try {
            SocketChannel connection = instance.connect(port);
            Lines.write(connection, Application.request(id, work.length().toMillis()));
            Caller caller = new Caller(instance, connection);
            Lines.inBackground(caller::awaitAnswer);
            return caller;
        } catch (IOException e) {
            return journalled -> JobState.REFUSED;
        }
    }

    @Override
    public boolean isClosed() {
        return !instance.isListening(port);
    }

    private static final class Caller implements Delivery {
        private final LocalInstance instance;
        private final SocketChannel connection;
        private final CompletableFuture<Boolean> got200 = new CompletableFuture<>();
        private volatile boolean left;

        Caller(LocalInstance instance, SocketChannel connection) {
            this.instance = instance;
            this.connection = connection;
        }

        void awaitAnswer() {
            try (connection) {
                got200.complete(Lines.read(connection).contains(" 200 "));
            } catch (IOException e) {
                got200.complete(false);
            }
        }

        @Override
        public JobState judge(JobState journalled) {
            if (left) {
                return journalled;
            }
            // A kill closes every connection, so the request is about to end and can be waited for.
            if (!got200.isDone() && instance.isAlive()) {
                return journalled == JobState.FINISHED ? JobState.RUNNING : journalled;
            }
            if (got200.join()) {
                return journalled;
            }
            return journalled == JobState.QUEUED ? JobState.REFUSED : JobState.LOST;
        }

        @Override
        public void abandon() {
            left = true;
            Uncheck.run(connection::close);
        }
    }
}
