package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Auto Scaling's and EC2's side of one termination, and what really happened in it. */
final class Termination {
    enum Releaser {
        SCRIPT,
        DISPATCHER,
        OPERATOR,
        HOOK_TIMEOUT
    }

    final Cloud cloud;
    final ModelInstance instance;
    final Plan plan;
    final ModelScript script;
    final long holdStart;

    /** The outcomes that the dispatcher logged as they happened, in order. */
    final List<String> outcomes = new ArrayList<>();

    /** The outcomes that sweeps copied from SSM's history, in order. */
    final List<String> fromHistory = new ArrayList<>();

    boolean held;
    boolean everHeld;
    boolean warned;
    boolean over;
    long releasedAt = NEVER;
    Releaser releaser;

    /** The dispatcher has handled an event that told of the end. */
    boolean endSeen;

    private final Timeline timeline;
    private ModelGroup.ModelActivity activity;
    private long lastHeartbeat;

    Termination(Cloud cloud, ModelInstance instance, Plan plan, long holdStart) {
        this.cloud = cloud;
        this.timeline = cloud.timeline;
        this.instance = instance;
        this.plan = plan;
        this.holdStart = holdStart;
        this.script = new ModelScript(this);
        instance.termination = this;
        timeline.at(holdStart - instance.group.deregistrationDelay - SECOND, this::begin);
        timeline.at(holdStart, this::hold);
        timeline.at(holdStart + plan.dies, this::die);
        timeline.at(holdStart + plan.spotWarning, this::warn);
        timeline.at(holdStart + plan.operatorReleases, this::releaseByHand);
    }

    Environment environment() {
        return instance.group.environment;
    }

    boolean keepsProcesses() {
        return plan.toWarmPool && !instance.group.warmPoolState.equals("Stopped");
    }

    boolean agentOnline() {
        return instance.alive.get() && timeline.now() >= holdStart + plan.agentBack;
    }

    String event() {
        Map<String, String> detail = plan.replacesRootVolume
                ? Map.of("Destination", "AutoScalingGroup", "Action", "ReplaceRootVolume")
                : Map.of("Destination", plan.toWarmPool ? "WarmPool" : "EC2");
        return Events.lifecycle(
                environment().hook(), instance.group.name, instance.id, detail, Timeline.instant(holdStart));
    }

    boolean stalls() {
        return plan.logsUnreachable && environment().scriptLogs();
    }

    /** A sweep looks for a document's present name, and needs a few minutes after an instance has left. */
    boolean renamedBeforeItsRecord() {
        return cloud.documentsRenamedAt < activity.end + 15 * MINUTE
                && script.commands.stream()
                        .anyMatch(
                                command -> command.document.equals(environment().document()));
    }

    boolean recorded() {
        return !outcomes.isEmpty() || !fromHistory.isEmpty();
    }

    void heartbeat() {
        lastHeartbeat = timeline.now();
    }

    void release(Releaser by) {
        held = false;
        releaser = by;
        releasedAt = timeline.now();
        cloud.promises.released(this);
        proceed();
    }

    private void begin() {
        activity = new ModelGroup.ModelActivity(instance.id, timeline.now());
        if (!plan.noActivity) {
            instance.group.activities.add(activity);
        }
        instance.state.set(state());
    }

    private String state() {
        return plan.replacesRootVolume ? "ReplacingRootVolume" : plan.toWarmPool ? "Warmed:Pending" : "Terminating";
    }

    private void hold() {
        instance.state.set(state() + ":Wait");
        if (instance.group.otherHook > 0) {
            cloud.lambda.emit(Events.lifecycle("another-tool", instance.group.name, instance.id, "EC2"), () -> {});
        }
        if (!instance.group.hooked()) {
            cloud.promises.unhooked(this);
            proceed();
            return;
        }
        held = true;
        everHeld = true;
        heartbeat();
        cloud.lambda.emit(event(), () -> {});
        cloud.promises.held(this);
        watchTheHook();
    }

    private void watchTheHook() {
        if (!held) {
            return;
        }
        if (script.heartbeating()) {
            heartbeat();
        }
        long timeout = instance.group.hooks.get(environment().hook()).toMillis();
        if (timeline.now() >= Math.min(lastHeartbeat + timeout, holdStart + 100 * timeout)) {
            release(Releaser.HOOK_TIMEOUT);
        } else {
            timeline.after(10 * SECOND, this::watchTheHook);
        }
    }

    private void proceed() {
        timeline.at(holdStart + instance.group.otherHook, () -> {
            instance.state.set(state() + ":Proceed");
            timeline.after(cloud.random.nextLong(5 * SECOND, 40 * SECOND), this::leave);
        });
    }

    private void leave() {
        if (!keepsProcesses()) {
            powerOff();
        }
        activity.end = timeline.now();
        instance.state.set(
                plan.replacesRootVolume
                        ? "RootVolumeReplaced"
                        : plan.toWarmPool ? "Warmed:" + instance.group.warmPoolState : ModelInstance.ABSENT);
        over = true;
        if (plan.next != null) {
            cloud.expect(1);
            timeline.after(MINUTE, this::reuse);
        }
    }

    private void reuse() {
        ModelGroup.ModelActivity launch = new ModelGroup.ModelActivity(instance.id, timeline.now());
        launch.end = timeline.now() + 20 * SECOND;
        if (plan.toWarmPool) {
            instance.group.activities.add(launch);
        }
        instance.alive.set(true);
        instance.state.set("InService");
        cloud.expect(-1);
        cloud.terminate(
                instance, plan.next, cloud.random.nextLong(MINUTE, 5 * MINUTE) + instance.group.deregistrationDelay);
    }

    private void warn() {
        warned = true;
        cloud.lambda.emit(Events.spotWarning(instance.id, timeline.instant()), () -> {});
        timeline.after(2 * MINUTE, this::die);
    }

    private void die() {
        if (!over && instance.alive.get()) {
            script.diedAt = timeline.now();
            powerOff();
            cloud.promises.done(this);
        }
    }

    private void powerOff() {
        instance.alive.set(false);
        script.powerOff();
    }

    private void releaseByHand() {
        if (held && script.running()) {
            script.cancel();
            release(Releaser.OPERATOR);
        }
    }
}
