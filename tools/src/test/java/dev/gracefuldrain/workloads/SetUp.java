package dev.gracefuldrain.workloads;

import dev.gracefuldrain.rehearsal.instance.RunningCommand;
import dev.gracefuldrain.testing.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A real program, started as its own documentation says, and the way to give it a job.
 *
 * @param workload its name in the catalog, unless only its supervisor shows it to be work
 * @param variant what sets it apart from the workload's other set-ups, or nothing
 * @param needs programs by name, and files by path
 * @param usualStopTimeout how long a job survives an ordinary stop: the program's own limit, or else systemd's
 */
public record SetUp(
        String workload,
        String variant,
        List<String> needs,
        Consumer<App> start,
        Intake intake,
        Duration usualStopTimeout) {
    private static final Duration SYSTEMD_STOP_TIMEOUT = Duration.ofSeconds(90);

    /** How a job reaches the program. */
    public sealed interface Intake {}

    /** With {@code runsTheJob} false, it only passes the request on. */
    record Port(int number, boolean runsTheJob) implements Intake {}

    /** A shell line to which the job's name is appended. */
    record Queue(String enqueue) implements Intake {}

    static SetUp server(String workload, int port, Consumer<App> start) {
        return new SetUp(workload, "", List.of(), start, new Port(port, true), SYSTEMD_STOP_TIMEOUT);
    }

    static SetUp frontEnd(String workload, Consumer<App> start) {
        return new SetUp(workload, "", List.of(), start, new Port(80, false), SYSTEMD_STOP_TIMEOUT);
    }

    static SetUp worker(String workload, Consumer<App> start, String enqueue) {
        return new SetUp(workload, "", List.of(), start, new Queue(enqueue), SYSTEMD_STOP_TIMEOUT);
    }

    SetUp variant(String name) {
        return new SetUp(workload, name, needs, start, intake, usualStopTimeout);
    }

    SetUp needs(String... programsAndFiles) {
        return new SetUp(workload, variant, List.of(programsAndFiles), start, intake, usualStopTimeout);
    }

    SetUp stopsWithin(int seconds) {
        return new SetUp(workload, variant, needs, start, intake, Duration.ofSeconds(seconds));
    }

    /** Starts the program and gives it a job. Returns once that has started, with its caller if it is a request. */
    Optional<RunningCommand> startBusy(App app, String job) {
        needs.forEach(Programs::require);
        start.accept(app);
        if (intake instanceof Port port) {
            app.awaitPort(port.number());
            return Optional.of(app.request(port.number(), job));
        }
        offer(app, job);
        app.awaitStart(job);
        return Optional.empty();
    }

    /** Gives a server one more request, whose caller hangs up. Returns false for a program that is no server. */
    boolean abandonRequest(App app, String job) {
        if (intake instanceof Port port && port.runsTheJob()) {
            app.request(port.number(), job).killGroup();
            return true;
        }
        return false;
    }

    /** Puts a job in the queue, if there is one. */
    void offer(App app, String job) {
        if (intake instanceof Queue queue) {
            app.run(queue.enqueue() + " " + job);
        }
    }

    @Override
    public String toString() {
        return variant.isEmpty() ? workload : workload + ", " + variant;
    }
}
