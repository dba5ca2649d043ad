package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Moment;

/** Follows a rehearsal live. Environments run side by side, so calls come from several threads. */
public interface RehearsalListener {
    RehearsalListener NONE = new RehearsalListener() {};

    default void saw(String key, Moment moment) {}

    default void finished(EnvironmentResult result) {}
}
