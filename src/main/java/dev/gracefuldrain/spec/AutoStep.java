package dev.gracefuldrain.spec;

/** Finds the work on the instance, and drains all that no other step names. */
@StepDescription(
        type = "auto",
        example = "auto",
        quiet = "each [workload's](workloads.md) safe signal, in a safe order",
        idle = "each workload is",
        atDeadline = "as that workload's own step")
public record AutoStep(boolean optional) implements DrainStep {
    @Override
    public AutoStep asOptional() {
        return new AutoStep(true);
    }
}
