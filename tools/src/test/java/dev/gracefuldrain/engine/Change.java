package dev.gracefuldrain.engine;

import java.util.List;

/**
 * One thing that the provider did to the account.
 *
 * @param after all that existed once it was done
 */
record Change(Action action, Thing thing, List<Thing> after) {
    enum Action {
        CREATE,
        UPDATE,
        DELETE
    }

    boolean isTo(Kind kind) {
        return thing.kind() == kind;
    }

    /** Like {@code DELETE HOOK jobs/hook}. */
    @Override
    public String toString() {
        return action + " " + thing;
    }
}
