package dev.gracefuldrain.spec;

import java.util.OptionalInt;

/** Keeps sqsd from taking more messages, and waits until the running jobs have ended and their messages are deleted. */
@StepDescription(
        type = "beanstalkWorker",
        example = "beanstalkWorker",
        quiet = "sqsd pauses; nginx quits",
        idle = "jobs have ended and their messages are deleted",
        atDeadline = "sqsd deletes what has finished")
public record BeanstalkWorkerStep(OptionalInt port, boolean optional) implements DrainStep {
    public BeanstalkWorkerStep {
        port.ifPresent(PortStep::check);
    }

    @Override
    public BeanstalkWorkerStep asOptional() {
        return new BeanstalkWorkerStep(port, true);
    }
}
