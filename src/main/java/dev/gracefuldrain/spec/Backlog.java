package dev.gracefuldrain.spec;

import java.util.Map;

/** A CloudWatch metric of waiting work, published each minute, and the levels at which a group grows and shrinks. */
public record Backlog(
        String namespace, String metric, Map<String, String> dimensions, double scaleOutAbove, double scaleInBelow) {
    private static final int MOST_DIMENSIONS = 30;

    public Backlog {
        dimensions = Map.copyOf(dimensions);
        Text.matching(
                "namespace", namespace, "[ -9;-~][ -~]{0,254}", "is not a namespace: use 1 to 255 ASCII characters");
        Text.matching("metric", metric, "[ -~]{1,255}", "is not a metric's name: use 1 to 255 ASCII characters");
        if (dimensions.size() > MOST_DIMENSIONS) {
            throw new InvalidValueException(
                    "dimensions", Integer.toString(dimensions.size()), "are too many: a metric has at most 30");
        }
        if (!(scaleInBelow <= scaleOutAbove)) {
            throw new InvalidValueException(
                    "scaleInBelow",
                    Double.toString(scaleInBelow),
                    "would shrink the group while it grows: keep it at or below scaleOutAbove");
        }
    }
}
