package dev.gracefuldrain.rehearsal.aws.monitoring;

import java.util.Map;

/** What tells one CloudWatch metric from another. An alarm sees a value only if all three parts are equal. */
public record Metric(String namespace, String name, Map<String, String> dimensions) {
    public Metric {
        dimensions = Map.copyOf(dimensions);
    }
}
