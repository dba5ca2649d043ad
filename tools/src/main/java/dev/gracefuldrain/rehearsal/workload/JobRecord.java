package dev.gracefuldrain.rehearsal.workload;

import java.time.Instant;
import java.util.Optional;

/**
 * What a job's own log says about it.
 *
 * @param startedAt of its first run
 * @param endedAt when its work ended, or was cut off
 * @param runs how many times it was started
 */
public record JobRecord(
        String id,
        JobState state,
        Instant offeredAt,
        Optional<Instant> startedAt,
        Optional<Instant> endedAt,
        int runs) {}
