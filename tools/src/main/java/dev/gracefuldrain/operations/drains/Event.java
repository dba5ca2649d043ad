package dev.gracefuldrain.operations.drains;

import java.time.Instant;

/** Something that happened to an instance. The source is {@code group}, {@code dispatcher}, {@code script} or {@code drill}. */
public record Event(Instant time, String source, String text) {}
