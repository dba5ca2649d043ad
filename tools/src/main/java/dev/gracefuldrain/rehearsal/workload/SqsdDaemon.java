package dev.gracefuldrain.rehearsal.workload;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.gracefuldrain.rehearsal.instance.Command;
import dev.gracefuldrain.rehearsal.workload.SqsQueue.Receipt;
import dev.gracefuldrain.rehearsal.workload.SqsdModel.Quirk;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.Uncheck;

/**
 * The stand-in for sqsd, as a process in the instance. It keeps many polls open, posts each message to port 80, deletes
 * it on a 200, and on anything else gives it back and polls on, with no back-off. As in sqsd, one event thread runs the
 * timers and handles every answer, so a delete waits for the refusals that are ahead of it.
 */
final class SqsdDaemon {
    private static final int LARGEST_BATCH = 10;
    private static final double CONNECTIONS_A_POLL = 2.5;
    private static final long POLL_TIMER_MILLIS = 150;
    private static final long DELETE_TIMER_MILLIS = 2000;

    private final Path queue;
    private final int connections;
    private final int inactivityMillis;
    private final Duration returnTime;
    private final Set<Quirk> quirks;
    private final BlockingQueue<Runnable> events = new LinkedBlockingQueue<>();

    // Only the event thread touches these.
    private final Queue<Receipt> unposted = new ArrayDeque<>();
    private final List<Receipt> undeleted = new ArrayList<>();
    private int openPolls;
    private int openRequests;
    private boolean stopping;
    private boolean stopped;

    private SqsdDaemon(String[] arguments) {
        queue = Path.of(arguments[0]);
        connections = Integer.parseInt(arguments[1]);
        inactivityMillis = Integer.parseInt(arguments[2]);
        returnTime = Duration.parse(arguments[3]);
        quirks = Arrays.stream(arguments).skip(4).map(Quirk::valueOf).collect(toSet());
    }

    static Command command(Path queue, SqsdModel model) {
        return Command.java(
                        SqsdDaemon.class,
                        queue.toString(),
                        Integer.toString(model.httpConnections()),
                        Long.toString(model.inactivityTimeout().toMillis()),
                        model.returnTime().toString())
                .withArguments(model.quirks().stream().map(Quirk::name).toList());
    }

    public static void main(String[] arguments) throws Exception {
        new SqsdDaemon(arguments).run();
    }

    private void run() throws InterruptedException, ReflectiveOperationException {
        // sqsd traps INT alone. TERM ends this JVM at once, as it would sqsd.
        onInterrupt(() -> {
            System.out.println("Got INT signal");
            events.add(this::beginToStop);
        });
        System.out.println("ready");
        Stopwatch sincePolls = Stopwatch.createStarted();
        Stopwatch sinceDeletes = Stopwatch.createStarted();
        while (!hasStopped()) {
            List<Runnable> ready = new ArrayList<>();
            Optional.ofNullable(events.poll(POLL_TIMER_MILLIS, TimeUnit.MILLISECONDS))
                    .ifPresent(ready::add);
            events.drainTo(ready);
            if (sinceDeletes.elapsed().toMillis() >= DELETE_TIMER_MILLIS) {
                sinceDeletes.reset().start();
                deleteAnswered();
            }
            if (sincePolls.elapsed().toMillis() >= POLL_TIMER_MILLIS && !stopping) {
                sincePolls.reset().start();
                openMorePolls();
            }
            ready.forEach(Runnable::run);
        }
        if (quirks.contains(Quirk.STOP_WAITS_FOR_JOBS)) {
            deleteAnswered();
        }
    }

    /** With no message in hand it exits at once, and leaves its polls open at SQS. */
    private void beginToStop() {
        stopping = true;
        stopped = openRequests == 0;
    }

    /** With one in hand it waits for its polls, but not for its requests. */
    private boolean hasStopped() {
        boolean waitsForJobs = quirks.contains(Quirk.STOP_WAITS_FOR_JOBS) && openRequests > 0;
        return stopped || (stopping && openPolls == 0 && !waitsForJobs);
    }

    /** Each poll may fill every free connection, so together they can take more than there is room for. */
    private void openMorePolls() {
        int free = connections - openRequests;
        int mostPolls = (int) Math.ceil(connections / CONNECTIONS_A_POLL);
        int more = free == 0 ? 0 : Math.min(Math.max(free / LARGEST_BATCH, 1), mostPolls - openPolls);
        for (int i = 0; i < more; i++) {
            openPolls++;
            Lines.inBackground(() -> {
                String answer = ask("receive " + Math.min(free, LARGEST_BATCH));
                events.add(() -> received(answer));
            });
        }
    }

    private void received(String receipts) {
        openPolls--;
        Arrays.stream(receipts.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(Receipt::parse)
                .forEach(unposted::add);
        postWhileThereIsRoom();
    }

    private void postWhileThereIsRoom() {
        while (openRequests < connections && !unposted.isEmpty()) {
            Receipt receipt = unposted.remove();
            openRequests++;
            Lines.inBackground(() -> {
                boolean done = post(receipt);
                events.add(() -> answered(receipt, done));
            });
        }
    }

    private void answered(Receipt receipt, boolean done) {
        if (done) {
            undeleted.add(receipt);
            if (quirks.contains(Quirk.DELETES_AT_ONCE) || undeleted.size() == LARGEST_BATCH) {
                deleteAnswered();
            }
        } else {
            // Nothing catches an error from this call, so it ends sqsd.
            Uninterruptibles.sleepUninterruptibly(returnTime);
            checkState(ask("release " + receipt.format()).equals("ok"), "ChangeMessageVisibility failed");
        }
        openRequests--;
        postWhileThereIsRoom();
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

    private void deleteAnswered() {
        undeleted.forEach(receipt -> ask("delete " + receipt.format()));
        undeleted.clear();
    }

    @CanIgnoreReturnValue
    private String ask(String question) {
        return Uncheck.get(() -> Lines.ask(queue, question));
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
