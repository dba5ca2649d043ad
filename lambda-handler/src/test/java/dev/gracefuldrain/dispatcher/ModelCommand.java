package dev.gracefuldrain.dispatcher;

/** A command in the model. */
final class ModelCommand {
    final Command listed;
    final Termination termination;
    final History<Run> status;

    /** The process is there, which SSM may go on saying after it has gone. */
    boolean running;

    /** It reached the instance, which SSM may suggest when it never did. */
    boolean delivered;

    ModelCommand(Command listed, Termination termination, Timeline timeline) {
        this.listed = listed;
        this.termination = termination;
        this.status = new History<>(timeline, Run.pending(listed));
    }

    boolean open() {
        return status.get().state() == Run.State.PENDING || status.get().state() == Run.State.RUNNING;
    }
}
