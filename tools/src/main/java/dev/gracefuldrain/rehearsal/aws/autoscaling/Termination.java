package dev.gracefuldrain.rehearsal.aws.autoscaling;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.account.Notice;
import dev.gracefuldrain.rehearsal.aws.account.Quirk;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** One instance's way out of service, through its group's hooks: a scaling activity. */
public final class Termination {
    private final Account account;
    private final Group group;
    private final Instance instance;
    private final Departure departure;
    private final String activityId = UUID.randomUUID().toString();
    private final Deque<Hook> waiting = new ArrayDeque<>();
    private final List<LifecycleAction> open = new ArrayList<>();
    private final CompletableFuture<Release> released = new CompletableFuture<>();
    private final CompletableFuture<Void> finished = new CompletableFuture<>();
    private Instant started = Instant.now();
    private Optional<Instant> ended = Optional.empty();

    Termination(Account account, Group group, Instance instance, Departure departure) {
        this.account = account;
        this.group = group;
        this.instance = instance;
        this.departure = departure;
    }

    public Instance instance() {
        return instance;
    }

    /** Completes, under the account's lock, when the last hook lets go. */
    public CompletableFuture<Release> released() {
        return released;
    }

    /** Completes when the instance has reached its destination, which a retained one never does. */
    public CompletableFuture<Void> finished() {
        return finished;
    }

    public boolean isHeld() {
        synchronized (account) {
            return !open.isEmpty();
        }
    }

    /** Moves the activity's start and the hooks' timers into the past, as if this much time had gone by. */
    public void age(Duration by) {
        synchronized (account) {
            started = started.minus(by);
            ended = ended.map(time -> time.minus(by));
            open.forEach(action -> action.age(by));
            expire();
        }
    }

    void begin(List<Hook> hooks) {
        instance.metadata().setTargetLifecycleState(departure.target());
        waiting.addAll(hooks);
        if (hooks.isEmpty()) {
            proceed(Release.now(Release.Cause.NO_HOOK, "CONTINUE", ""));
            return;
        }
        group.setState(instance, departure.phase() + ":Wait");
        account.notice(Notice.Kind.HELD, instance.id(), "held by the lifecycle hook (" + departure.phase() + ":Wait)");
        openNext();
    }

    List<LifecycleAction> openActions() {
        return List.copyOf(open);
    }

    void end(LifecycleAction action, Release release) {
        if (!open.remove(action)) {
            return;
        }
        if (release.result().equals("ABANDON")) {
            open.clear();
            waiting.clear();
        }
        openNext();
        if (open.isEmpty()) {
            proceed(release);
        }
    }

    void endAll(Predicate<Hook> of, Release.Cause cause) {
        waiting.removeIf(of);
        for (LifecycleAction action : openActions()) {
            if (of.test(action.hook())) {
                end(action, Release.now(cause, "CONTINUE", ""));
            }
        }
    }

    void expire() {
        openActions().forEach(action -> action.expiry().ifPresent(release -> end(action, release)));
    }

    /** The scaling activity, as the API shows it. */
    Fields describe() {
        String held =
                account.has(Quirk.MODELLED_ACTIVITY_STATUS) ? "MidLifecycleAction" : "MidTerminatingLifecycleAction";
        return Fields.of("ActivityId", activityId)
                .and("AutoScalingGroupName", group.name())
                .and("AutoScalingGroupARN", group.arn())
                .and("Description", departure.description() + " " + instance.id())
                .and(
                        "Cause",
                        "At " + started.truncatedTo(ChronoUnit.SECONDS) + " instance " + instance.id()
                                + " was selected for termination.")
                .and("StartTime", started)
                .and("EndTime", ended)
                .and("StatusCode", ended.isPresent() ? "Successful" : isHeld() ? held : "InProgress")
                .and("Progress", ended.isPresent() ? 100 : 60);
    }

    private void openNext() {
        while (!waiting.isEmpty() && (open.isEmpty() || !account.has(Quirk.HOOKS_RUN_IN_TURN))) {
            LifecycleAction action = new LifecycleAction(waiting.remove());
            open.add(action);
            announce(action);
        }
    }

    private void announce(LifecycleAction action) {
        ObjectNode detail = Json.object()
                .put("LifecycleActionToken", action.token())
                .put("AutoScalingGroupName", group.name())
                .put("LifecycleHookName", action.hook().name())
                .put("EC2InstanceId", instance.id())
                .put("LifecycleTransition", Hook.TERMINATING);
        action.hook().metadata().ifPresent(text -> detail.put("NotificationMetadata", text));
        boolean replacesRootVolume = departure.equals(Departure.NEW_ROOT_VOLUME);
        if (replacesRootVolume || group.warmPool().isPresent() || !account.has(Quirk.EVENTS_OMIT_ORIGIN)) {
            detail.put("Origin", departure.origin()).put("Destination", departure.destination());
        }
        if (replacesRootVolume) {
            detail.put("Action", "ReplaceRootVolume");
        }
        account.publish("aws.autoscaling", "EC2 Instance-terminate Lifecycle Action", List.of(group.arn()), detail);
    }

    private void proceed(Release release) {
        account.notice(Notice.Kind.RELEASED, instance.id(), release.describe());
        if (release.result().equals("ABANDON") && group.retainsOnAbandon()) {
            group.setState(instance, "Terminating:Retained");
        } else {
            group.setState(instance, departure.phase() + ":Proceed");
            // Of the pools, only a Stopped one ends an instance's processes.
            CompletableFuture<Void> leaving =
                    switch (departure.target()) {
                        case "Warmed:Running", "Warmed:Hibernated" -> CompletableFuture.completedFuture(null);
                        case "Warmed:Stopped", "InService" -> instance.stop();
                        default -> instance.terminate();
                    };
            var unused = leaving.thenRun(this::arrive);
        }
        released.complete(release);
    }

    private void arrive() {
        synchronized (account) {
            ended = Optional.of(Instant.now());
            switch (departure.destination()) {
                case "AutoScalingGroup" -> group.putInService(instance);
                case "WarmPool" -> group.setState(instance, departure.target());
                default -> group.remove(instance);
            }
            finished.complete(null);
        }
    }
}
