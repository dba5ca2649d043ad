package dev.gracefuldrain.rehearsal.aws.autoscaling;

/**
 * A group's warm pool.
 *
 * @param state {@code Stopped}, {@code Running} or {@code Hibernated}
 * @param reuseOnScaleIn whether an instance goes back to the pool instead of being terminated
 */
public record WarmPool(String state, boolean reuseOnScaleIn) {
    public WarmPool {
        if (!state.matches("Stopped|Running|Hibernated")) {
            throw new IllegalArgumentException("a warm pool is Stopped, Running or Hibernated, not " + state);
        }
    }
}
