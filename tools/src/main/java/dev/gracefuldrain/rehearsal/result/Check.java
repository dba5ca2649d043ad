package dev.gracefuldrain.rehearsal.result;

/** One thing that was promised, and what was seen of it. */
public record Check(boolean passed, String text) {}
