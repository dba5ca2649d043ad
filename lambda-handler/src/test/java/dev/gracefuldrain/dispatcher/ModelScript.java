package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import java.util.ArrayList;
import java.util.List;

/** Run Command and the drain script on one instance, written from the script's contract. */
final class ModelScript {
    private static final long START_LIMIT = 2 * MINUTE;

    /** The agent was seen to start a script this late where it could not reach CloudWatch Logs. */
    private static final long LOG_STALL = 364 * SECOND;

    final List<ModelCommand> commands = new ArrayList<>();

    /** The earliest that a script which passed its guard was given. */
    long deadline = NEVER;

    long quietAt = NEVER;
    long lastRanAt;

    /** The exit code of the finished drain, or -1. */
    int result = -1;

    /** When the instance died, unless it lived to the end of its termination. */
    long diedAt = NEVER;

    private final Termination termination;
    private final Cloud cloud;
    private final Timeline timeline;
    private final Plan plan;
    private int starts;

    ModelScript(Termination termination) {
        this.termination = termination;
        this.cloud = termination.cloud;
        this.timeline = cloud.timeline;
        this.plan = termination.plan;
    }

    boolean running() {
        return commands.stream().anyMatch(command -> command.running);
    }

    boolean heartbeating() {
        return running() && timeline.now() >= quietAt && plan.mayCallAutoScaling && !plan.hangs;
    }

    boolean workLeft() {
        return timeline.now() < termination.holdStart + plan.work;
    }

    void accept(ModelCommand command) {
        commands.add(command);
        if (plan.inProgressWhileOffline && !termination.agentOnline()) {
            command.status.set(new CommandRun(command.listed, CommandRun.State.RUNNING, true, -1, ""));
        }
        long delivery = Math.max(timeline.now(), termination.holdStart + plan.agentBack)
                + cloud.random.nextLong(100, 3 * SECOND);
        if (termination.instance.alive.get() && delivery < timeline.now() + START_LIMIT) {
            timeline.at(delivery, () -> start(command));
        } else {
            // SSM admits it only when the step's own limit has passed too.
            long stepLimit = termination
                            .environment()
                            .timeout()
                            .plus(termination.environment().grace())
                            .toMillis()
                    + 2 * MINUTE;
            timeline.after(START_LIMIT + stepLimit, () -> report(command, CommandRun.State.ENDED, false, -1));
        }
    }

    void cancel() {
        commands.forEach(command -> report(command, CommandRun.State.CANCELLED, command.running, 137));
    }

    void powerOff() {
        for (ModelCommand command : commands) {
            // Whether SSM remembers that such a command had started is not documented.
            boolean shownAsStarted = command.delivered && cloud.random.nextBoolean();
            command.running = false;
            timeline.after(
                    cloud.random.nextLong(10 * SECOND, 10 * MINUTE),
                    () -> report(command, CommandRun.State.ENDED, shownAsStarted, -1));
        }
    }

    private void start(ModelCommand command) {
        if (!command.open() || !termination.instance.alive.get() || termination.over) {
            return;
        }
        command.running = true;
        command.delivered = true;
        command.status.set(new CommandRun(command.listed, CommandRun.State.RUNNING, true, -1, ""));
        if (termination.stalls()) {
            timeline.after(LOG_STALL, () -> runScript(command));
        } else {
            runScript(command);
        }
    }

    private void runScript(ModelCommand command) {
        if (!command.running) {
            return;
        }
        boolean witness = command.listed.mode() == CommandMode.SPOT ? termination.warned : termination.held;
        if (!witness) {
            exit(command, 13);
        } else if (++starts <= plan.witnessless) {
            exit(command, 14);
        } else {
            quietAt = Math.min(quietAt, timeline.now());
            deadline =
                    Math.min(deadline, Timeline.time(command.listed.deadline().orElseThrow()));
            if (starts - plan.witnessless <= plan.killed) {
                timeline.after(cloud.random.nextLong(SECOND, 40 * SECOND), () -> exit(command, 137));
            } else if (!plan.hangs) {
                long workEnd = termination.holdStart + plan.work;
                long lastCall = Math.max(deadline, timeline.now())
                        + cloud.random.nextLong(
                                termination.environment().grace().toMillis());
                boolean inTime = workEnd <= Math.max(deadline, timeline.now());
                timeline.at(
                        result >= 0 ? 0 : inTime ? workEnd : lastCall,
                        () -> finish(command, inTime ? plan.exitCode : 10));
            }
        }
    }

    private void finish(ModelCommand finisher, int exitCode) {
        if (!finisher.running) {
            return;
        }
        lastRanAt = timeline.now();
        result = result < 0 ? exitCode : result;
        List<ModelCommand> joined =
                commands.stream().filter(command -> command.running).toList();
        boolean completes = joined.stream().anyMatch(command -> command.listed.mode() == CommandMode.DRAIN);
        if ((result == 0 || result == 19) && plan.mayCallAutoScaling && termination.held && completes) {
            termination.release(Termination.Releaser.SCRIPT);
            if (plan.reportLost) {
                joined.forEach(command -> command.running = false);
                return;
            }
        }
        // The agent reports only when it has uploaded the output.
        long upload = termination.environment().scriptLogs() ? cloud.random.nextLong(3 * SECOND, 5 * SECOND) : 0;
        timeline.after(upload, () -> {
            joined.forEach(command -> exit(command, result));
            cloud.promises.done(termination);
        });
    }

    private void exit(ModelCommand command, int exitCode) {
        if (command.running) {
            lastRanAt = timeline.now();
            report(command, CommandRun.State.ENDED, true, exitCode);
        }
    }

    private void report(ModelCommand command, CommandRun.State state, boolean started, int exitCode) {
        if (!command.open()) {
            return;
        }
        command.running = false;
        command.status.set(new CommandRun(command.listed, state, started, exitCode, ""));

        boolean tellsTheEnd = exitCode == 0 || exitCode == 19 || state == CommandRun.State.CANCELLED;
        cloud.lambda.emit(
                Events.commandEnded(
                        command.listed.id(),
                        command.document,
                        termination.instance.id,
                        command.statusAsOf(timeline.now()),
                        timeline.instant()),
                () -> termination.endSeen |= tellsTheEnd && termination.equals(termination.instance.termination));
    }
}
