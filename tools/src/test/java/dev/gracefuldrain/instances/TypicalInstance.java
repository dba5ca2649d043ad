package dev.gracefuldrain.instances;

import dev.gracefuldrain.instances.Machine.Platform;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One kind of instance that teams run, and what a drain with the default config may say of it. */
public final class TypicalInstance {
    private static final Set<String> DRAINED = Set.of("drained");

    final Platform platform;
    final Consumer<Machine> start;
    final List<Load> loads;
    private final String name;
    Set<String> whenBusy = DRAINED;
    Set<String> whenIdle = DRAINED;

    /** How long a job goes on once the drain waits. Each supervisor's own stop here kills sooner. */
    Duration jobLength = Duration.ofSeconds(3);

    /** How long the instance lives on after its release. A worker that is left or replaced takes a job in that time. */
    Duration afterlife = Duration.ofMillis(1500);

    private Optional<String> whyUnseen = Optional.empty();

    private TypicalInstance(String name, Platform platform, Consumer<Machine> start, Load... loads) {
        this.name = name;
        this.platform = platform;
        this.start = start;
        this.loads = List.of(loads);
    }

    static TypicalInstance ec2(String name, Consumer<Machine> start, Load... loads) {
        return new TypicalInstance("ec2: " + name, Platform.EC2, start, loads);
    }

    static TypicalInstance beanstalk(String name, Consumer<Machine> start, Load... loads) {
        return new TypicalInstance("beanstalk: " + name, Platform.BEANSTALK, start, loads);
    }

    TypicalInstance busy(String... outcomes) {
        whenBusy = Set.of(outcomes);
        return this;
    }

    TypicalInstance idle(String... outcomes) {
        whenIdle = Set.of(outcomes);
        return this;
    }

    TypicalInstance busyOrIdle(String... outcomes) {
        return busy(outcomes).idle(outcomes);
    }

    TypicalInstance withJobsOf(int seconds) {
        jobLength = Duration.ofSeconds(seconds);
        return this;
    }

    TypicalInstance replacesAWorkerWithin(int seconds) {
        afterlife = Duration.ofSeconds(seconds);
        return this;
    }

    TypicalInstance cannotBeJudged(String why) {
        whyUnseen = Optional.of(why);
        return this;
    }

    /** Why nothing outside its programs shows what a drain should do, if that is so. */
    public Optional<String> whyUnseen() {
        return whyUnseen;
    }

    @Override
    public String toString() {
        return name;
    }
}
