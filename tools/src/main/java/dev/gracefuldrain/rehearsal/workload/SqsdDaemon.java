package dev.gracefuldrain.rehearsal.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.SqsQueue.Receipt;
import dev.gracefuldrain.rehearsal.workload.SqsdModel.Quirk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The stand-in for sqsd, as a process in the instance. It polls whenever it has a free connection, posts each message
 * to port 80, deletes it on a 200, and on anything else gives it back and polls on, with no back-off.
 */
final class SqsdDaemon {
    private static final int LARGEST_BATCH = 10;
    private static final long DELETE_TIMER_MILLIS = 2000;

    private final Path queue;
    private final int connections;
    private final int inactivityMillis;
    private final Set<Quirk> quirks;
    private final Semaphore free;
    private final Queue<Receipt> answered = new ConcurrentLinkedQueue<>();
    private volatile boolean stopping;

    private SqsdDaemon(String[] arguments) {
        queue = Path.of(arguments[0]);
        connections = Integer.parseInt(arguments[1]);
        inactivityMillis = Integer.parseInt(arguments[2]);
        quirks = Arrays.stream(arguments).skip(3).map(Quirk::valueOf).collect(toSet());
        free = new Semaphore(connections);
    }

    static Command command(Path queue, SqsdModel model) {
        return Command.java(
                        SqsdDaemon.class,
                        queue.toString(),
                        Integer.toString(model.httpConnections()),
                        Long.toString(model.inactivityTimeout().toMillis()))
                .withArguments(model.quirks().stream().map(Quirk::name).toList());
    }

    public static void main(String[] arguments) throws Exception {
        new SqsdDaemon(arguments).run();
    }

    private void run() throws IOException, InterruptedException, ReflectiveOperationException {
        // sqsd traps INT alone. TERM ends this JVM at once, as it would sqsd.
        onInterrupt(() -> {
            stopping = true;
            System.out.println("Got INT signal");
        });
        Lines.inBackground(this::deleteOnATimer);
        System.out.println("ready");
        while (!stopping) {
            if (free.tryAcquire(100, TimeUnit.MILLISECONDS)) {
                free.release();
                poll(Math.min(free.availablePermits(), LARGEST_BATCH));
            }
        }
        if (quirks.contains(Quirk.STOP_WAITS_FOR_JOBS)) {
            free.acquire(connections);
            deleteAnswered();
        }
    }

    private void poll(int most) throws IOException, InterruptedException {
        for (String word : Lines.ask(queue, "receive " + most).split(" ", -1)) {
            if (!word.isEmpty()) {
                free.acquire();
                Lines.inBackground(() -> deliver(Receipt.parse(word)));
            }
        }
    }

    private void deliver(Receipt receipt) {
        if (!post(receipt)) {
            tell("release", receipt);
        } else if (quirks.contains(Quirk.DELETES_AT_ONCE)) {
            tell("delete", receipt);
        } else {
            answered.add(receipt);
        }
        free.release();
    }

    private boolean post(Receipt receipt) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Nginx.USUAL_PORT)) {
            long start = System.nanoTime();
            socket.setSoTimeout(inactivityMillis);
            socket.getOutputStream()
                    .write((Application.request(receipt.id(), receipt.millis()) + "\r\n").getBytes(UTF_8));
            String status = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            if (status == null) {
                // When the server closes the connection, sqsd posts again at once.
                return post(receipt);
            }
            boolean late = System.nanoTime() - start > TimeUnit.MILLISECONDS.toNanos(inactivityMillis);
            return status.contains(" 200 ") && !(late && quirks.contains(Quirk.TIMEOUT_BEATS_ANSWER));
        } catch (IOException e) {
            System.out.println(receipt.id() + ": " + e);
            return false;
        }
    }

    private void deleteOnATimer() {
        try {
            while (true) {
                Thread.sleep(DELETE_TIMER_MILLIS);
                deleteAnswered();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void deleteAnswered() {
        for (Receipt receipt = answered.poll(); receipt != null; receipt = answered.poll()) {
            tell("delete", receipt);
        }
    }

    private void tell(String verb, Receipt receipt) {
        try {
            Lines.ask(queue, verb + " " + receipt.format());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A shutdown hook cannot tell INT from TERM. Naming sun.misc.Signal draws a warning that cannot be suppressed. */
    private static void onInterrupt(Runnable action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object proxy =
                Proxy.newProxyInstance(handler.getClassLoader(), new Class<?>[] {handler}, (self, method, with) -> {
                    action.run();
                    return self;
                });
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance("INT"), proxy);
    }
}
