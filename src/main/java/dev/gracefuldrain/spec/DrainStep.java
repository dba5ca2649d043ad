package dev.gracefuldrain.spec;

import java.util.Optional;
import java.util.OptionalInt;

/**
 * One kind of work to quiet and wait for. Make steps with the factories here.
 */
public sealed interface DrainStep
        permits AutoStep,
                NginxStep,
                SidekiqStep,
                ProcessStep,
                SystemdStep,
                DockerStep,
                PortStep,
                BeanstalkWorkerStep,
                CommandStep {
    /** The step's {@code type} in stack config. */
    default String type() {
        return StepType.of(this).name();
    }

    /** Whether the step succeeds when nothing is running. */
    boolean optional();

    /** Returns a copy of this step that succeeds when nothing is running. */
    DrainStep asOptional();

    /** All the work on the instance that is recognised, and that no other step names. */
    static AutoStep auto() {
        return new AutoStep(false);
    }

    /** Every nginx master on the instance. */
    static NginxStep nginx() {
        return new NginxStep(Optional.empty(), false);
    }

    /** The nginx master that a pid file names. */
    static NginxStep nginx(String pidFile) {
        return new NginxStep(Optional.of(pidFile), false);
    }

    /** Every Sidekiq process on the instance. */
    static SidekiqStep sidekiq() {
        return new SidekiqStep(false);
    }

    /** The process that a pid file names, stopped with TERM. */
    static ProcessStep processByPidFile(String pidFile) {
        return new ProcessStep(Optional.of(pidFile), Optional.empty(), Signal.TERM, false);
    }

    /** The processes whose command line matches a POSIX extended regex, stopped with TERM. */
    static ProcessStep processMatching(String regex) {
        return new ProcessStep(Optional.empty(), Optional.of(regex), Signal.TERM, false);
    }

    /** A systemd unit, or the units of a template or a pattern, stopped with TERM and neither restarted nor killed. */
    static SystemdStep systemd(String unit) {
        return new SystemdStep(unit, Signal.TERM, false);
    }

    /** Every Docker container, until the step is narrowed. */
    static DockerStep docker() {
        return new DockerStep(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), false);
    }

    /** The requests open on a TCP port. */
    static PortStep port(int port) {
        return new PortStep(port, false);
    }

    /** A Beanstalk worker whose application port is found from nginx. */
    static BeanstalkWorkerStep beanstalkWorker() {
        return new BeanstalkWorkerStep(OptionalInt.empty(), false);
    }

    /** A Beanstalk worker whose application listens on this port. */
    static BeanstalkWorkerStep beanstalkWorker(int port) {
        return new BeanstalkWorkerStep(OptionalInt.of(port), false);
    }

    /** Two shell lines: {@code quiet} runs once, then {@code idle} until it exits 0. */
    static CommandStep command(String quiet, String idle) {
        return new CommandStep(Optional.of(quiet), Optional.of(idle), false);
    }
}
