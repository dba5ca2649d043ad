package dev.gracefuldrain.rehearsal.aws.account;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.stack.MadeUpAccount;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One made-up account in one region. Its monitor guards the state of every service, so that an action sees all of them
 * at one moment. Nothing that blocks may run under it.
 */
public final class Account implements AutoCloseable {
    private final String region;
    private final Set<Quirk> quirks = ConcurrentHashMap.newKeySet();
    private final List<Notice> notices = new ArrayList<>();
    private final List<Consumer<Notice>> noticeListeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<JsonNode>> eventListeners = new CopyOnWriteArrayList<>();
    private final ThreadFactory threads = new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("local-aws-%d")
            .build();
    private final ExecutorService workers = Executors.newCachedThreadPool(threads);
    private final ScheduledExecutorService timers = Executors.newSingleThreadScheduledExecutor(threads);

    public Account(String region) {
        this.region = region;
    }

    public String id() {
        return DeployedStack.ACCOUNT;
    }

    public String region() {
        return region;
    }

    public String zone() {
        return region + "a";
    }

    public String partition() {
        return MadeUpAccount.partitionOf(region);
    }

    public String arn(String service, String resource) {
        return String.join(":", "arn", partition(), service, region, id(), resource);
    }

    public String globalArn(String service, String resource) {
        return String.join(":", "arn", partition(), service, "", id(), resource);
    }

    public void enable(Quirk quirk) {
        quirks.add(quirk);
    }

    public boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    public synchronized void notice(Notice.Kind kind, String subject, String text) {
        Notice notice = new Notice(Instant.now(), kind, subject, text);
        notices.add(notice);
        noticeListeners.forEach(listener -> listener.accept(notice));
    }

    public synchronized List<Notice> notices() {
        return List.copyOf(notices);
    }

    /** The listener runs under the account's lock. */
    public void onNotice(Consumer<Notice> listener) {
        noticeListeners.add(listener);
    }

    /** Puts a service's event on the default bus. */
    public void publish(String source, String detailType, List<String> resources, JsonNode detail) {
        JsonNode event = event(source, detailType, resources, detail);
        eventListeners.forEach(listener -> listener.accept(event));
    }

    /** An event in EventBridge's envelope. */
    public JsonNode event(String source, String detailType, List<String> resources, JsonNode detail) {
        ObjectNode event = Json.object()
                .put("version", "0")
                .put("id", UUID.randomUUID().toString())
                .put("detail-type", detailType)
                .put("source", source)
                .put("account", id())
                .put("time", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString())
                .put("region", region);
        event.set("resources", Json.of(resources));
        event.set("detail", detail);
        return event;
    }

    /** The listener runs under the account's lock. */
    public void onEvent(Consumer<JsonNode> listener) {
        eventListeners.add(listener);
    }

    /** Runs a task that may block, outside the lock. Does nothing once the account is closed. */
    public void inBackground(Runnable task) {
        try {
            workers.execute(() -> reporting(task));
        } catch (RejectedExecutionException closed) {
            // Whatever the task would have acted on is being torn down.
        }
    }

    /** Like {@link #inBackground}, after a pause. */
    public void after(Duration pause, Runnable task) {
        CompletableFuture.delayedExecutor(pause.toNanos(), TimeUnit.NANOSECONDS, this::inBackground)
                .execute(task);
    }

    /** Checks some deadlines several times a second. Timers would not do, since records can be aged. */
    public void watch(Runnable deadlines) {
        var unused = timers.scheduleWithFixedDelay(() -> reporting(deadlines), 200, 200, TimeUnit.MILLISECONDS);
    }

    private void reporting(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            if (!workers.isShutdown()) {
                notice(Notice.Kind.PROBLEM, "", "the local AWS failed: " + Throwables.getStackTraceAsString(e));
            }
        }
    }

    @Override
    public void close() {
        timers.shutdownNow();
        workers.shutdownNow();
    }
}
