package dev.gracefuldrain.operations;

/** Is told how far a long piece of work has come. Calls come one at a time. */
@FunctionalInterface
public interface Progress {
    void advanced(String what, int done, int total);
}
