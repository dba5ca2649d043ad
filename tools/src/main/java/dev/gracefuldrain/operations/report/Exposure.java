package dev.gracefuldrain.operations.report;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * An estimate of the work that the period's stops would cut off, with today's set-up.
 *
 * @param terminations those that nothing protects
 * @param restarts one for each instance in each deploy in place
 * @param work the pieces of work in flight at those stops
 */
public record Exposure(long terminations, long restarts, double work, Basis basis) {
    public static final String METHOD =
            "Exposure is an estimate: the instance stops that nothing protects (terminations, and one"
                    + " for each instance in a deploy in place), times the work in flight at each. That work is from a worker tier's queue"
                    + " at that hour, or else from our own drains, or else is assumed to be 1, which ~ marks.";

    /** Where the work in flight on an instance is known from. */
    public enum Basis {
        QUEUE,
        DRAINS,
        ASSUMED;

        @Override
        public String toString() {
            return Ascii.toLowerCase(name());
        }
    }

    /**
     * Returns nothing if the stops are not all known.
     *
     * @param isProtected whether a termination is one that a drain would see through
     * @param hasDeployHooks whether the team has said that its deploys need no care
     */
    static Optional<Exposure> of(
            History history,
            Predicate<History.Change> isProtected,
            boolean hasDeployHooks,
            Optional<Double> workPerDrain) {
        return history.terminations().map(terminations -> {
            List<Instant> ends = terminations.stream()
                    .filter(each -> !each.cause().equals(Optional.of(Cause.ALREADY_GONE)) && !isProtected.test(each))
                    .map(History.Change::time)
                    .toList();
            List<Instant> deploys =
                    history.deploys().filter(all -> !hasDeployHooks).orElse(List.of());
            ToDoubleFunction<Instant> perInstance = time ->
                    history.workPerInstanceAt(time).or(() -> workPerDrain).orElse(1.0);
            double work = ends.stream().mapToDouble(perInstance).sum()
                    + deploys.stream()
                            .mapToDouble(time -> perInstance.applyAsDouble(time) * history.instancesAt(time))
                            .sum();
            return new Exposure(
                    ends.size(),
                    deploys.stream().mapToLong(history::instancesAt).sum(),
                    Math.round(work * 10) / 10.0,
                    history.inFlight().isPresent()
                            ? Basis.QUEUE
                            : workPerDrain.isPresent() ? Basis.DRAINS : Basis.ASSUMED);
        });
    }

    public long stops() {
        return terminations + restarts;
    }
}
