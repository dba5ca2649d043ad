package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.NEVER;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.LoggedOutcome;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import software.amazon.awssdk.protocols.jsoncore.JsonNode;

/** Holds the dispatcher to its promises, from what really happened in the model. */
final class PromiseChecks {
    static final String EARLY = "released with work before its deadline";
    static final String TOUCHED = "sent a command, though our hook never held it";
    static final String LATE = "held for more than two sweeps after it was done";
    static final String NEGLECTED = "held with no script running";
    static final String OVERDUE = "held past the hook's margin";
    static final String EXPIRED = "released by the hook's timeout";
    static final String UNHOOKED = "terminated with no hook";
    static final String MOVED = "given a later deadline";
    static final String WRONG = "given the wrong outcome";
    static final String UNRECORDED = "released with no outcome on record";

    static final String MISCOUNTED = "not shown once for each termination on record";
    static final String DEAD_LETTER = "an event became a dead letter, though the function had not crashed";

    private static final Map<Integer, String> EXIT_CODES = Map.of(
            0,
            "drained",
            10,
            "timed-out",
            11,
            "step-failed",
            12,
            "nothing-found",
            17,
            "cut-short",
            18,
            "uncovered",
            19,
            "unverified");

    private final Cloud cloud;
    private final List<LoggedOutcome> lines = new ArrayList<>();
    private final Set<String> broken = new LinkedHashSet<>();
    private final Map<Termination, Integer> doneAtSweep = new HashMap<>();

    PromiseChecks(Cloud cloud) {
        this.cloud = cloud;
    }

    void check(boolean kept, String promise) {
        if (!kept) {
            broken.add(promise);
        }
    }

    void held(Termination termination) {
        boolean reported = termination.script.result >= 0
                && termination.script.commands.stream()
                        .anyMatch(command -> command.status.get().outcome().isPresent());
        if (!termination.instance.alive.get() || termination.keepsProcesses() || reported) {
            done(termination);
        }
    }

    void unhooked(Termination termination) {
        check(termination, !termination.environment().repair(), UNHOOKED);
    }

    /** Nothing is left to wait for. */
    void done(Termination termination) {
        if (termination.held) {
            doneAtSweep.putIfAbsent(termination, cloud.lambda.sweepsBegun);
        }
    }

    /** The script's own guard would save the instance, but the dispatcher must not lean on it. */
    void sending(ModelInstance instance, CommandMode mode, Instant deadline) {
        Termination termination = instance.termination;
        boolean justified = termination != null
                && !termination.keepsProcesses()
                && (mode == CommandMode.SPOT
                        ? termination.warned && termination.environment().spot()
                        : termination.everHeld);
        check(justified, instance.id + " was " + TOUCHED);
        if (justified && termination.held) {
            List<ModelCommand> earlier = termination.script.commands;
            // Within a stale read of the first command, a second may start a clock of its own. The earlier one holds.
            if (!earlier.isEmpty()
                    && now() - Timeline.time(earlier.get(0).listed.requested()) > 2 * MINUTE) {
                long latest = Timeline.time(earlier.get(0).listed.deadline().orElseThrow());
                check(termination, Timeline.time(deadline) <= latest + MINUTE, MOVED);
            }
        }
    }

    void tick() {
        for (Termination termination : cloud.terminations) {
            if (!termination.held) {
                continue;
            }
            Plan plan = termination.plan;
            Environment environment = termination.environment();
            Integer done = doneAtSweep.get(termination);
            check(termination, done == null || cloud.lambda.sweepsBegun - done <= 2, LATE);
            long margin = environment.timeout().plus(environment.grace()).toMillis() + 15 * MINUTE;
            check(termination, now() <= termination.holdStart + margin, OVERDUE);
            long idleSince =
                    Math.max(termination.holdStart + Math.max(0, plan.agentBack), termination.script.lastRanAt);
            boolean hopeless = plan.killed + plan.witnessless > 3;
            check(termination, hopeless || termination.script.running() || now() - idleSince < 5 * MINUTE, NEGLECTED);
        }
    }

    void released(Termination termination) {
        check(termination, termination.releaser != Termination.Releaser.HOOK_TIMEOUT, EXPIRED);
        if (termination.releaser == Termination.Releaser.DISPATCHER) {
            check(termination, !termination.outcomes.isEmpty(), UNRECORDED);
        }
        boolean reachable = termination.instance.alive.get() && termination.plan.agentBack < NEVER;
        if (reachable && termination.releaser != Termination.Releaser.OPERATOR && !termination.keepsProcesses()) {
            check(termination, !termination.script.workLeft() || now() >= deadline(termination), EARLY);
        }
    }

    void logged(JsonNode line) {
        String event = Json.text(line, "event").orElseThrow();
        if (event.equals("outcome")) {
            Termination termination = Json.text(line, "commandId")
                    .map(id -> cloud.commands.get(id).termination)
                    .orElseGet(() ->
                            cloud.instances.get(Json.text(line, "instance").orElseThrow()).termination);
            Function<String, String> text =
                    name -> line.field(name).orElseThrow().text();
            lines.add(new LoggedOutcome(
                    Instant.parse(text.apply("time")),
                    text.apply("environment"),
                    text.apply("instance"),
                    text.apply("outcome"),
                    Json.text(line, "began").map(Instant::parse),
                    Long.parseLong(text.apply("seconds")),
                    "",
                    Json.text(line, "commandId"),
                    line.field("source").isPresent()));
            (line.field("source").isPresent() ? termination.fromHistory : termination.outcomes)
                    .add(Json.text(line, "outcome").orElseThrow());
        }
        // Nothing in the model is a lasting fault, so this alarm has only two excuses.
        String message = Json.text(line, "message").orElse("");
        boolean excused =
                message.contains("not published") || (message.contains("no scaling activity") && justHeld(line));
        check(!event.equals("error") || excused, "false alarm: " + message);
    }

    private boolean justHeld(JsonNode line) {
        return now() - cloud.instances.get(Json.text(line, "instance").orElseThrow()).termination.holdStart < MINUTE;
    }

    List<String> finish() {
        for (Termination termination : cloud.terminations) {
            Set<String> right = rightOutcomes(termination);
            check(
                    termination,
                    right.containsAll(termination.outcomes),
                    WRONG + ": " + termination.outcomes + " for " + right);
            check(
                    termination,
                    right.containsAll(termination.fromHistory),
                    WRONG + " from history: " + termination.fromHistory + " for " + right);

            boolean reported = termination.script.commands.stream()
                    .anyMatch(command ->
                            EXIT_CODES.containsKey(command.status.get().exitCode())
                                    || command.status.get().state() == CommandRun.State.CANCELLED);
            check(
                    termination,
                    !reported || termination.recorded() || termination.renamedBeforeItsRecord(),
                    UNRECORDED + ", though SSM has it");
            check(termination, !termination.endSeen || !termination.outcomes.isEmpty(), UNRECORDED);
        }
        Map<String, Long> shown = LoggedOutcome.oneForEachTermination(lines).stream()
                .collect(Collectors.groupingBy(LoggedOutcome::instance, Collectors.counting()));
        cloud.terminations.stream()
                .filter(Termination::recorded)
                .collect(Collectors.groupingBy(termination -> termination.instance.id))
                .forEach((id, all) -> check(
                        shown.get(id) == all.size() || (shown.get(id) == 1 && beganTogether(all)),
                        id + " was " + MISCOUNTED));
        return List.copyOf(broken);
    }

    /** The history cannot tell two holds whose commands are under two minutes apart from one hold with two commands. */
    private static boolean beganTogether(List<Termination> all) {
        List<ModelCommand> first = all.get(0).script.commands;
        List<ModelCommand> second = all.get(1).script.commands;
        return !first.isEmpty()
                && !second.isEmpty()
                && Timeline.time(second.get(0).listed.requested())
                                - Timeline.time(
                                        first.get(first.size() - 1).listed.requested())
                        < 2 * MINUTE;
    }

    private Set<String> rightOutcomes(Termination termination) {
        ModelScript script = termination.script;
        Plan plan = termination.plan;
        Set<String> right = new TreeSet<>();
        if (!termination.everHeld) {
            return right;
        }
        if (termination.releaser == Termination.Releaser.OPERATOR || termination.keepsProcesses()) {
            right.add("skipped");
            // An operator can release an instance that only waits for a second command, after the first has reported.
            script.commands.stream()
                    .map(command -> command.status.get().exitCode())
                    .filter(EXIT_CODES::containsKey)
                    .forEach(code -> right.add(EXIT_CODES.get(code)));
        } else if (script.result >= 0) {
            boolean lost = plan.reportLost && termination.releaser == Termination.Releaser.SCRIPT;
            right.add(lost ? "unconfirmed" : EXIT_CODES.get(script.result));
            if (lost && termination.warned) {
                right.add(EXIT_CODES.get(script.result)); // Its spot command may have reported before.
            }
        } else if (plan.agentBack == NEVER) {
            // An agent that was heard from just before the command may have started it.
            right.add(plan.inProgressWhileOffline && plan.silentFor < 6 * MINUTE ? "timed-out" : "unreachable");
        } else if (plan.hangs) {
            right.add("timed-out");
        } else if (plan.killed + plan.witnessless > 0) {
            right.add("step-failed");
        }
        boolean reportedInTime =
                script.result >= 0 && script.diedAt - script.lastRanAt > 20 * SECOND && script.lastRanAt > 0;
        if (script.diedAt < NEVER && !reportedInTime) {
            // SSM cannot always say whether a command began, and a stale read may hide its last moments.
            right.add("gone");
            if (!script.commands.isEmpty()) {
                right.add("unconfirmed");
            }
        }
        return right;
    }

    /** The timeout counts from the first command, less the moment that it takes to send, and a spot warning cuts it short. */
    private long deadline(Termination termination) {
        if (termination.script.commands.isEmpty()) {
            return NEVER;
        }
        long first = Timeline.time(termination.script.commands.get(0).listed.requested());
        long deadline = first + termination.environment().timeout().toMillis() - 30 * SECOND;
        return termination.warned && termination.environment().spot()
                ? Math.min(deadline, termination.holdStart + termination.plan.spotWarning + MINUTE)
                : deadline;
    }

    private void check(Termination termination, boolean kept, String promise) {
        check(kept, termination.instance.id + " was " + promise);
    }

    private long now() {
        return cloud.timeline.now();
    }
}
