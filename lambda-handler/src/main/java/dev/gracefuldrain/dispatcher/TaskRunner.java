package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.util.List;

/** Runs independent tasks side by side, and starts them in their order. */
interface TaskRunner {
    /** Returns when all have ended or the time is up, with the number that did not end. */
    int run(List<Runnable> tasks, Duration limit);
}
