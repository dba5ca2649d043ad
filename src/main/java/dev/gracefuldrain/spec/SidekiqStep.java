package dev.gracefuldrain.spec;

/** Sends TSTP to each Sidekiq process, and waits until it is stopping with no busy thread. */
public record SidekiqStep(boolean optional) implements DrainStep {
    @Override
    public String type() {
        return "sidekiq";
    }

    @Override
    public SidekiqStep asOptional() {
        return new SidekiqStep(true);
    }
}
