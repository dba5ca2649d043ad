package dev.gracefuldrain.rehearsal.workload;

import static java.util.Objects.requireNonNull;

import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.MissingProgramException;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sets up in an instance what a drain's steps would find there. It all ends with the instance. */
public final class Workloads {
    private final List<DrainStep> steps;
    private final Map<DrainStep, Workload> byStep;
    private final List<Workload> all;

    Workloads(List<DrainStep> steps, Map<DrainStep, Workload> byStep, List<Workload> all) {
        this.steps = List.copyOf(steps);
        this.byStep = Map.copyOf(byStep);
        this.all = List.copyOf(all);
    }

    public static Workloads start(LocalInstance instance, List<? extends DrainStep> steps) {
        return start(instance, steps, Supervision.BARE);
    }

    public static Workloads start(LocalInstance instance, List<? extends DrainStep> steps, Supervision supervision) {
        return start(instance, steps, supervision, SqsdModel.defaults());
    }

    /**
     * Starts the programs, and returns once they are ready for work.
     *
     * @throws MissingProgramException if one is not installed
     * @throws InvalidValueException if no command line can be made up for a step's {@code match}
     */
    public static Workloads start(
            LocalInstance instance, List<? extends DrainStep> steps, Supervision supervision, SqsdModel sqsd) {
        steps.stream().flatMap(WorkloadLayout::programs).forEach(Program::require);
        return new WorkloadLayout(new WorkloadHome(instance), List.copyOf(steps), supervision, sqsd).start();
    }

    /** The first program that these steps need and this machine lacks. */
    public static Optional<MissingProgramException> missingProgram(List<? extends DrainStep> steps) {
        try {
            steps.stream().flatMap(WorkloadLayout::programs).forEach(Program::require);
            return Optional.empty();
        } catch (MissingProgramException e) {
            return Optional.of(e);
        }
    }

    /** Whether the instance for these steps has to boot systemd. */
    public static boolean needSystemd(List<? extends DrainStep> steps) {
        return steps.stream().flatMap(WorkloadLayout::programs).anyMatch(Program.SYSTEMD::equals);
    }

    /** The steps, with the lines of each {@code command} step swapped for ones that drain its stand-in. */
    public static List<DrainStep> standInSteps(List<? extends DrainStep> steps) {
        return steps.stream()
                .map(step -> step instanceof CommandStep command
                        ? Worker.standInFor(command, WorkloadLayout.handle(steps.indexOf(step)))
                        : (DrainStep) step)
                .toList();
    }

    /** {@link #standInSteps(List)} of the steps that these workloads were started for. */
    public List<DrainStep> standInSteps() {
        return standInSteps(steps);
    }

    /** Each workload whose jobs a drain waits for, once: nginx and the application behind it count as one. */
    public List<Workload> all() {
        return all;
    }

    /** What the step at this position drains. */
    public Workload get(int stepIndex) {
        return requireNonNull(byStep.get(steps.get(stepIndex)));
    }
}
