package dev.gracefuldrain.engine;

/** What AWS or its provider would not do. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
        super(message);
    }
}
