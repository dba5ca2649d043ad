package dev.gracefuldrain.rehearsal.workload;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A worker environment's queue, outside the instance, with SQS's rules on visibility and redrive. It assumes the worst
 * of the other workers: none is free for a waiting message, yet one takes any job that reappears before its delete.
 */
final class SqsQueue {
    /** The receives after which a message goes to the dead-letter queue, by Beanstalk's default. */
    private static final int MAX_RETRIES = 10;

    private final SqsdModel model;
    private final Map<String, Message> messages = new LinkedHashMap<>();
    private boolean closed;

    private static final class Message {
        final long millis;
        long visibleAt = System.nanoTime();
        int receives;
        boolean deleted;

        Message(long millis) {
            this.millis = millis;
        }

        boolean isVisible() {
            return System.nanoTime() - visibleAt >= 0;
        }
    }

    /** One receive of a message. Only the latest can delete or release it. */
    record Receipt(String id, long millis, int receive) {
        static Receipt parse(String text) {
            String[] parts = text.split(",", -1);
            return new Receipt(parts[0], Long.parseLong(parts[1]), Integer.parseInt(parts[2]));
        }

        String format() {
            return id + "," + millis + "," + receive;
        }
    }

    SqsQueue(SqsdModel model) {
        this.model = model;
    }

    synchronized void send(String id, Work work) {
        messages.put(id, new Message(work.length().toMillis()));
    }

    /** A long poll. As on SQS, it takes messages even if the poller has been paused, or has exited, since it asked. */
    synchronized List<Receipt> receive(int most, Duration wait) throws InterruptedException {
        long start = System.nanoTime();
        List<Receipt> taken = new ArrayList<>();
        while (!closed) {
            messages.forEach((id, message) -> {
                if (taken.size() < most && !message.deleted && message.isVisible() && hasRetries(message)) {
                    message.visibleAt =
                            System.nanoTime() + model.visibilityTimeout().toNanos();
                    taken.add(new Receipt(id, message.millis, ++message.receives));
                }
            });
            if (!taken.isEmpty() || System.nanoTime() - start >= wait.toNanos()) {
                break;
            }
            wait(200);
        }
        return taken;
    }

    synchronized void delete(Receipt receipt) {
        held(receipt).ifPresent(message -> message.deleted = true);
    }

    /** Gives a message back, to be visible after the error timeout. */
    synchronized void release(Receipt receipt) {
        held(receipt)
                .ifPresent(message -> message.visibleAt =
                        System.nanoTime() + model.errorVisibilityTimeout().toNanos());
    }

    synchronized boolean isDeleted(String id) {
        return message(id).deleted;
    }

    /** Whether no worker will be given it again. */
    synchronized boolean isOutOfRetries(String id) {
        return !hasRetries(message(id));
    }

    synchronized int receives(String id) {
        return message(id).receives;
    }

    /** How long it is until another worker can have it. */
    synchronized Duration hiddenFor(String id) {
        return Duration.ofNanos(Math.max(0, message(id).visibleAt - System.nanoTime()));
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private static boolean hasRetries(Message message) {
        return message.receives < MAX_RETRIES;
    }

    private Optional<Message> held(Receipt receipt) {
        return Optional.of(message(receipt.id()))
                .filter(message -> message.receives == receipt.receive() && !message.isVisible());
    }

    private Message message(String id) {
        return requireNonNull(messages.get(id), id);
    }
}
