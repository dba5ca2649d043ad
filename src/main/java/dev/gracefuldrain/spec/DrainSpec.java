package dev.gracefuldrain.spec;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How one environment's instances drain. Equal specs give the same script.
 *
 * @param ignore extended regexes for the command lines, units and containers that {@code auto} leaves alone, and that
 *     never count as uncovered
 */
public record DrainSpec(
        List<DrainStep> steps,
        List<String> after,
        Timing timing,
        LifecycleActionResult result,
        boolean drainOnSpotInterruption,
        List<String> ignore) {
    public DrainSpec {
        steps = List.copyOf(steps);
        after = List.copyOf(after);
        ignore = List.copyOf(ignore);
        ignore.forEach(DrainSpec::checkIgnore);
        if (steps.isEmpty()) {
            throw new InvalidValueException(
                    "steps", "[]", "is empty: list what to drain, like [nginx], or remove it to use auto");
        }
        after.forEach(line -> Text.forScript("after", line));
        if (!after.isEmpty() && timing.afterTimeout().isZero()) {
            throw new InvalidValueException("afterTimeout", "0s", "leaves no time for after: use 1s or more");
        }
    }

    /** A spec that ignores nothing. */
    public DrainSpec(
            List<DrainStep> steps,
            List<String> after,
            Timing timing,
            LifecycleActionResult result,
            boolean drainOnSpotInterruption) {
        this(steps, after, timing, result, drainOnSpotInterruption, List.of());
    }

    /** These steps, with the defaults for all else. */
    public static DrainSpec of(DrainStep... steps) {
        Timing timing = Timing.of(Timing.DEFAULT_TIMEOUT, Optional.empty(), Duration.ZERO);
        return new DrainSpec(List.of(steps), List.of(), timing, LifecycleActionResult.CONTINUE, false);
    }

    /** Returns a copy of this spec with other steps. */
    public DrainSpec withSteps(List<DrainStep> others) {
        return new DrainSpec(others, after, timing, result, drainOnSpotInterruption, ignore);
    }

    /** Returns a copy of this spec with other time limits. */
    public DrainSpec withTiming(Timing other) {
        return new DrainSpec(steps, after, other, result, drainOnSpotInterruption, ignore);
    }

    /** Returns a copy of this spec with other {@code after} lines, and their limit. */
    public DrainSpec withAfter(List<String> lines, Duration limit) {
        Timing other = new Timing(timing.timeout(), timing.heartbeatTimeout(), limit);
        return new DrainSpec(steps, lines, other, result, drainOnSpotInterruption, ignore);
    }

    /** This spec with other {@code ignore} patterns. */
    public DrainSpec withIgnore(List<String> regexes) {
        return new DrainSpec(steps, after, timing, result, drainOnSpotInterruption, regexes);
    }

    private static void checkIgnore(String regex) {
        ExtendedRegex.check("ignore", Text.forScript("ignore", regex));
    }
}
