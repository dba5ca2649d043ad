package dev.gracefuldrain.spec;

/** Sends TSTP to each Sidekiq process, and waits until it is stopping with no busy thread. */
@StepDescription(
        type = "sidekiq",
        example = "sidekiq",
        quiet = "TSTP",
        idle = "each title shows 0 busy and `stopping`",
        atDeadline = "TERM, so that it requeues")
public record SidekiqStep(boolean optional) implements DrainStep {
    @Override
    public SidekiqStep asOptional() {
        return new SidekiqStep(true);
    }
}
