package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.DrainCommand;

/** A command in the model. */
final class ModelCommand {
    final DrainCommand listed;
    final String document;
    final Termination termination;
    final History<CommandRun> status;

    /** The process is there, which SSM may go on saying after it has gone. */
    boolean running;

    /** It reached the instance, which SSM may suggest when it never did. */
    boolean delivered;

    ModelCommand(DrainCommand listed, String document, Termination termination, Timeline timeline) {
        this.listed = listed;
        this.document = document;
        this.termination = termination;
        this.status = new History<>(timeline, CommandRun.pending(listed));
    }

    /** SSM's word for where the command stood at that time. */
    String statusAsOf(long time) {
        CommandRun run = status.asOf(time);
        return switch (run.state()) {
            case PENDING -> "Pending";
            case RUNNING -> "InProgress";
            case CANCELLED -> "Cancelled";
            case ENDED -> run.exitCode() == 0 ? "Success" : "Failed";
        };
    }

    boolean open() {
        return status.get().state() == CommandRun.State.PENDING || status.get().state() == CommandRun.State.RUNNING;
    }
}
