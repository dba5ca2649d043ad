package dev.gracefuldrain.contract;

import java.time.Instant;
import java.util.Optional;

/**
 * A drain command as SSM lists it. These records are the only memory that a drain has.
 *
 * @param deadline when waiting for work ends; absent if a person sent the command
 */
public record DrainCommand(
        String id, String hook, String group, CommandMode mode, Instant requested, Optional<Instant> deadline) {}
