package dev.gracefuldrain.spec;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How one environment's instances drain. Equal specs give the same script. */
public record DrainSpec(
        List<DrainStep> steps,
        List<String> after,
        Timing timing,
        LifecycleActionResult result,
        boolean drainOnSpotInterruption) {
    public DrainSpec {
        steps = List.copyOf(steps);
        after = List.copyOf(after);
        if (steps.isEmpty()) {
            throw new InvalidValueException("steps", "[]", "is empty: list what to drain, like [nginx]");
        }
        after.forEach(line -> Text.forScript("after", line));
        if (!after.isEmpty() && timing.afterTimeout().isZero()) {
            throw new InvalidValueException("afterTimeout", "0s", "leaves no time for after: use 1s or more");
        }
    }

    /** These steps, with the defaults for all else. */
    public static DrainSpec of(DrainStep... steps) {
        Timing timing = Timing.of(Timing.DEFAULT_TIMEOUT, Optional.empty(), Duration.ZERO);
        return new DrainSpec(List.of(steps), List.of(), timing, LifecycleActionResult.CONTINUE, false);
    }

    /** Returns a copy of this spec with other time limits. */
    public DrainSpec withTiming(Timing other) {
        return new DrainSpec(steps, after, other, result, drainOnSpotInterruption);
    }

    /** Returns a copy of this spec with other {@code after} lines, and their limit. */
    public DrainSpec withAfter(List<String> lines, Duration limit) {
        Timing other = new Timing(timing.timeout(), timing.heartbeatTimeout(), limit);
        return new DrainSpec(steps, lines, other, result, drainOnSpotInterruption);
    }
}
