package dev.gracefuldrain.operations;

/**
 * A Pulumi stack that has resources of ours.
 *
 * @param name what it is called in reports: its id, if AWS does not have its name
 * @param id how its resources' names begin
 */
public record Stack(String name, String id) {}
