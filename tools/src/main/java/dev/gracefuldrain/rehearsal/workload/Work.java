package dev.gracefuldrain.rehearsal.workload;

import java.time.Duration;

/** How long a job takes. {@link Job#finish} ends any job early. */
public record Work(Duration length) {
    public static Work lasting(Duration length) {
        return new Work(length);
    }

    /** A job that outlasts any drain unless it is told to finish. */
    public static Work untilTold() {
        return new Work(Duration.ofDays(365));
    }
}
