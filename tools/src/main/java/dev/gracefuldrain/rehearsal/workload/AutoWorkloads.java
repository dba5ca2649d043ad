package dev.gracefuldrain.rehearsal.workload;

import dev.gracefuldrain.spec.AutoStep;
import dev.gracefuldrain.spec.BeanstalkWorkerStep;
import dev.gracefuldrain.spec.DrainSpec;
import dev.gracefuldrain.spec.DrainStep;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Chooses what an {@code auto} step is given to find, as the steps that would name the same programs. */
public final class AutoWorkloads {
    /** Its stand-in behaves as Celery does, so the catalog's treatment of that title suits it. */
    private static final DrainStep LIKE_CELERY = DrainStep.processMatching("^celery -A rehearsal worker$");

    private AutoWorkloads() {}

    /** The spec's steps with no {@code auto} among them. Every other step keeps its position. */
    public static List<DrainStep> inPlaceOfAuto(DrainSpec spec) {
        List<DrainStep> steps = new ArrayList<>(spec.steps());
        if (steps.stream().anyMatch(AutoStep.class::isInstance)) {
            List<DrainStep> found = toFind(spec);
            steps.replaceAll(step -> step instanceof AutoStep ? found.get(0) : step);
            steps.addAll(found.subList(1, found.size()));
        }
        return steps;
    }

    /** Says what stands for the user's work, for an entry that has {@code auto}. */
    public static String note(DrainSpec spec) {
        List<DrainStep> found = toFind(spec);
        return (found.contains(LIKE_CELERY)
                        ? "auto is given a stand-in for Celery, since it has no nginx or Sidekiq to find here"
                        : "auto is given what is installed here: "
                                + String.join(
                                        " and ",
                                        found.stream().map(DrainStep::type).toList()))
                + ". doctor --probe shows what it finds on your instances";
    }

    /** The real programs that are installed, and that neither another step nor {@code ignore} keeps from it. */
    private static List<DrainStep> toFind(DrainSpec spec) {
        List<DrainStep> installed = Stream.<DrainStep>of(DrainStep.sidekiq(), DrainStep.nginx())
                .filter(step -> WorkloadLayout.programs(step)
                        .allMatch(program -> program.find().isPresent()))
                .filter(step -> spec.steps().stream().noneMatch(other -> drainsTheSame(other, step)))
                .filter(step -> spec.ignore().stream().noneMatch(regex -> regex.contains(step.type())))
                .toList();
        return installed.isEmpty() ? List.of(LIKE_CELERY) : installed;
    }

    private static boolean drainsTheSame(DrainStep written, DrainStep found) {
        return written.type().equals(found.type())
                || (written instanceof BeanstalkWorkerStep && found.equals(DrainStep.nginx()));
    }
}
