package dev.gracefuldrain.dispatcher;

import java.time.Instant;
import java.util.Optional;

/**
 * A drain command as SSM lists it. These records are the dispatcher's only memory.
 *
 * @param deadline when waiting for work ends; absent if a person sent the command
 */
record Command(String id, String hook, String group, Mode mode, Instant requested, Optional<Instant> deadline) {}
