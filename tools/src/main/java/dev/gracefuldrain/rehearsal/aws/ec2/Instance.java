package dev.gracefuldrain.rehearsal.aws.ec2;

import com.google.common.base.Ascii;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.iam.Iam;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** An EC2 instance as AWS knows it. What runs on it is attached by whoever needs that. */
public final class Instance {
    /** How long a real shutdown leaves the agent to report a command that is just ending. */
    private static final Duration SHUTDOWN = Duration.ofSeconds(10);

    public enum State {
        RUNNING(16),
        SHUTTING_DOWN(32),
        TERMINATED(48),
        STOPPING(64),
        STOPPED(80);

        private final int code;

        State(int code) {
            this.code = code;
        }

        Fields describe() {
            return Fields.of("code", code).and("name", Ascii.toLowerCase(name()).replace('_', '-'));
        }
    }

    private final Account account;
    private final String id;
    private final Role role;
    private final Map<String, String> tags;
    private final Metadata metadata;
    private final List<Runnable> powerOffListeners = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<?>> reporting = new ArrayList<>();
    private State state = State.RUNNING;

    Instance(Account account, Iam iam, Api api, String id, Role role, Map<String, String> tags) {
        this.account = account;
        this.id = id;
        this.role = role;
        this.tags = new ConcurrentHashMap<>(tags);
        metadata = new Metadata(account, iam, api, id, role);
    }

    public String id() {
        return id;
    }

    public String arn() {
        return account.arn("ec2", "instance/" + id);
    }

    public Role role() {
        return role;
    }

    /** Live: a change to the map changes the instance. */
    public Map<String, String> tags() {
        return tags;
    }

    public Metadata metadata() {
        return metadata;
    }

    public State state() {
        synchronized (account) {
            return state;
        }
    }

    /** Whether its processes still run. */
    public boolean hasPower() {
        State now = state();
        return now != State.TERMINATED && now != State.STOPPED;
    }

    /** The listener ends what runs on the instance. It runs outside the account's lock, at each loss of power. */
    public void onPowerOff(Runnable listener) {
        powerOffListeners.add(listener);
    }

    /** Lets something that is about to end do so before an orderly shutdown cuts the power. */
    public void finishBeforeShutdown(CompletableFuture<?> ending) {
        synchronized (account) {
            reporting.removeIf(CompletableFuture::isDone);
            reporting.add(ending);
        }
    }

    /** An orderly shutdown. The result completes once the instance is terminated. */
    public CompletableFuture<Void> terminate() {
        return shutDown(State.SHUTTING_DOWN, State.TERMINATED);
    }

    /** An orderly shutdown. The result completes once the instance is stopped. */
    public CompletableFuture<Void> stop() {
        return shutDown(State.STOPPING, State.STOPPED);
    }

    /** Terminates it with no warning, and without telling Auto Scaling. Blocks until its processes have ended. */
    public void crash() {
        powerOff(State.TERMINATED);
    }

    public void start() {
        synchronized (account) {
            if (state != State.STOPPED && state != State.RUNNING) {
                throw new IllegalStateException(id + " cannot start while " + state);
            }
            state = State.RUNNING;
        }
    }

    /** Sends the spot warning, and shows it in instance metadata. Taking the instance is left to {@link #crash}. */
    public void warnOfSpotInterruption(Instant takenAt) {
        metadata.setSpotAction("terminate", takenAt);
        String resource = account.has(Quirk.SPOT_RESOURCE_NAMES_ZONE)
                ? "arn:" + account.partition() + ":ec2:" + account.zone() + ":instance/" + id
                : arn();
        account.publish(
                "aws.ec2",
                "EC2 Spot Instance Interruption Warning",
                List.of(resource),
                Json.object().put("instance-id", id).put("instance-action", "terminate"));
    }

    private CompletableFuture<Void> shutDown(State during, State after) {
        synchronized (account) {
            if (!hasPower()) {
                state = state == State.TERMINATED ? state : after;
                return CompletableFuture.completedFuture(null);
            }
            if (account.has(Quirk.INSTANCE_DIES_BEFORE_REPORT)) {
                state = after;
                return CompletableFuture.runAsync(() -> powerOff(after), account::inBackground);
            }
            state = during;
            return CompletableFuture.allOf(reporting.toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(null, SHUTDOWN.toMillis(), TimeUnit.MILLISECONDS)
                    .thenRunAsync(() -> powerOff(after), account::inBackground);
        }
    }

    private void powerOff(State after) {
        synchronized (account) {
            state = after;
        }
        powerOffListeners.forEach(Runnable::run);
        account.notice(Notice.Kind.POWERED_OFF, id, "instance " + Ascii.toLowerCase(after.name()));
    }
}
