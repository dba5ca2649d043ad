package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.rehearsal.instance.LocalInstance;
import dev.gracefuldrain.rehearsal.instance.MissingProgramException;
import dev.gracefuldrain.rehearsal.instance.Program;
import dev.gracefuldrain.spec.CommandStep;
import dev.gracefuldrain.spec.DrainStep;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.List;

/**
 * What a drain's steps would find in an instance. It all ends with the instance.
 *
 * @param byStep what each step drains, in the order of the steps
 * @param all each workload whose jobs a drain waits for, once: nginx and the application behind it count as one
 */
public record Workloads(List<Workload> byStep, List<Workload> all) {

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
        requirePrograms(steps);
        return new WorkloadLayout(new WorkloadHome(instance), List.copyOf(steps), supervision, sqsd).start();
    }

    /** Throws {@link MissingProgramException} for the first program that these steps need and this machine lacks. */
    public static void requirePrograms(List<? extends DrainStep> steps) {
        steps.stream().flatMap(WorkloadLayout::programs).forEach(Program::require);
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

    /** What the step at this position drains. */
    public Workload get(int stepIndex) {
        return byStep.get(stepIndex);
    }
}
