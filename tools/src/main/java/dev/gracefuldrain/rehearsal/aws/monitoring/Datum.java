package dev.gracefuldrain.rehearsal.aws.monitoring;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * One value of a metric.
 *
 * @param source the log event that embedded it; an empty object for AWS's own metrics
 */
public record Datum(Metric metric, double value, JsonNode source) {}
