package dev.gracefuldrain.dispatcher;

import java.util.ArrayList;
import java.util.List;

/** An instance in the model. */
final class ModelInstance {
    static final String ABSENT = "";

    final String id;
    final ModelGroup group;
    final History<String> state;
    final History<Boolean> alive;
    final List<ModelCommand> commands = new ArrayList<>();

    /** The latest, or null while it has had none. */
    Termination termination;

    /** Since when another tool has run a command on it each minute. */
    long otherCommandsSince = Timeline.NEVER;

    ModelInstance(String id, ModelGroup group, Timeline timeline) {
        this.id = id;
        this.group = group;
        this.state = new History<>(timeline, "InService");
        this.alive = new History<>(timeline, true);
    }

    boolean held() {
        return termination != null && termination.held;
    }
}
