package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.Optional;

/** The latest scaling activity that names an instance. It is open for as long as a hook holds the instance. */
record Activity(Instant start, Optional<Instant> end) {
    boolean open() {
        return end.isEmpty();
    }
}
