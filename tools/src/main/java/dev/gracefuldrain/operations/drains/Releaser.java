package dev.gracefuldrain.operations.drains;

import com.google.common.base.Ascii;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.operations.aws.Aws;
import dev.gracefuldrain.operations.aws.Failure;
import dev.gracefuldrain.operations.aws.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import software.amazon.awssdk.services.autoscaling.AutoScalingClient;

/** Ends a hold now, whatever work is left. */
public record Releaser(Aws aws) {
    /** What became of one instance. */
    public enum Result {
        RELEASED,
        /** It went by itself, or another tool's hook holds it. */
        NOT_HELD,
        FAILED;

        @Override
        public String toString() {
            return Ascii.toLowerCase(name()).replace('_', '-');
        }
    }

    /** The problems say why it failed, or what went wrong on the way. */
    public record Release(String environment, String instance, Result result, List<String> problems) {}

    /** Says what a release would cut off, as far as the script's log shows that. */
    public List<String> workLeft(Hold hold) {
        Optional<CommandRun> running = hold.command().filter(CommandRun::running);
        if (running.isEmpty()) {
            return List.of(
                    hold.command().filter(CommandRun::over).isPresent()
                            ? "its script has ended"
                            : "its work is unknown: no script is known to run there");
        }
        Reading<List<String>> lines = new DrainLogs(aws)
                .scriptLines(hold.entry(), running.get().command().id(), hold.instance());
        List<String> waits = ScriptOutput.waitingFor(lines.known().orElse(List.of()));
        return waits.isEmpty()
                ? List.of("its work is unknown: "
                        + lines.failure().map(Failure::problem).orElse("its script's log shows none yet"))
                : waits.stream().map(wait -> "would be lost: " + wait).toList();
    }

    public Release release(Hold hold) {
        List<String> problems = new ArrayList<>();
        Consumer<Failure> note = failure -> problems.add(failure.toString());
        Result result = release(hold, note);
        return new Release(
                hold.entry().key(),
                hold.instance(),
                result,
                problems.stream().distinct().toList());
    }

    private Result release(Hold hold, Consumer<Failure> note) {
        AutoScalingClient client = aws.autoScaling();
        String hook = hold.entry().hook();
        // Only a heartbeat can tell our hold from another tool's, and no script may be killed unless the hold is ours.
        Optional<Boolean> ours = onAction(
                "autoscaling:RecordLifecycleActionHeartbeat",
                () -> client.recordLifecycleActionHeartbeat(request -> request.autoScalingGroupName(hold.group())
                        .lifecycleHookName(hook)
                        .instanceId(hold.instance())),
                note);
        if (!ours.orElse(false)) {
            return ours.isPresent() ? Result.NOT_HELD : Result.FAILED;
        }
        // The commands are listed again, because the operator may have paused at the question.
        // The dispatcher records a cancelled command as skipped.
        for (CommandRun run : new Holds(aws, note).refresh(hold).known()) {
            if (!run.over()) {
                Reading.of(
                                "ssm:CancelCommand",
                                () -> aws.ssm()
                                        .cancelCommand(request -> request.commandId(
                                                        run.command().id())
                                                .instanceIds(hold.instance())))
                        .failure()
                        .ifPresent(note);
            }
        }
        // If the action is gone by now, the dispatcher has seen the cancellation and completed it first.
        Optional<Boolean> completed = onAction(
                "autoscaling:CompleteLifecycleAction",
                () -> client.completeLifecycleAction(request -> request.autoScalingGroupName(hold.group())
                        .lifecycleHookName(hook)
                        .instanceId(hold.instance())
                        .lifecycleActionResult(hold.entry().spec().result().name())),
                note);
        return completed.isPresent() ? Result.RELEASED : Result.FAILED;
    }

    /** Whether there was an open action to call this on. Empty if the call failed otherwise. */
    private static Optional<Boolean> onAction(String action, Supplier<Object> call, Consumer<Failure> note) {
        Reading<Object> answer = Reading.of(action, call);
        boolean noAction = answer.failure()
                .filter(failure -> failure.detail().startsWith("ValidationError: No active Lifecycle Action found"))
                .isPresent();
        return noAction ? Optional.of(false) : answer.orReport(note).map(done -> true);
    }
}
