package dev.gracefuldrain.rehearsal;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Release;
import dev.gracefuldrain.rehearsal.aws.autoscaling.Termination;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.ssm.Agent;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The instance of one scenario: its records in the local AWS, and the local machine that runs its workloads. */
final class RehearsedInstance implements AutoCloseable {
    private final LocalAws aws;
    private final InstanceOptions options;
    private @Nullable Instance ec2;
    private @Nullable LocalInstance machine;
    private @Nullable Termination termination;

    RehearsedInstance(LocalAws aws, InstanceOptions options) {
        this.aws = aws;
        this.options = options;
    }

    Instance ec2() {
        return Objects.requireNonNull(ec2);
    }

    Agent agent() {
        return aws.ssm().agent(ec2());
    }

    Termination termination() {
        return Objects.requireNonNull(termination);
    }

    /** How the latest termination was released, once it has been. */
    Optional<Release> release() {
        return Optional.ofNullable(termination)
                .map(Termination::released)
                .filter(CompletableFuture::isDone)
                .map(CompletableFuture::join);
    }

    LocalInstance boot(Instance launched) {
        ec2 = launched;
        machine = LocalInstance.start(options.reaching(agent().ports()));
        agent().runOn(machine);
        return machine;
    }

    LocalInstance reboot() {
        LocalInstance stopped = Objects.requireNonNull(machine);
        stopped.restart();
        return stopped;
    }

    void leave(Function<Instance, Termination> how) {
        termination = how.apply(ec2());
    }

    /** An instance that is still held dies, so that a shared dispatcher stops sending it commands. */
    @Override
    public void close() {
        if (ec2 != null) {
            if (ec2.hasPower()) {
                ec2.crash();
            }
            ec2.metadata().close();
        }
        if (machine != null) {
            machine.close();
        }
    }
}
