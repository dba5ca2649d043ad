package dev.gracefuldrain.shapes;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One way to run a worker and to name it in a step: a cell of the matrix. */
public record Shape(Launcher launcher, Supervisor supervisor, Kind kind, Step step, Load load) {
    /** How a worker does its jobs. See job-worker.py. */
    enum Kind {
        PLAIN,
        POOL,
        JOB_IN_CHILD,
        WORKS_ON,
        NO_HANDLER
    }

    /** How the step finds the worker. */
    enum Step {
        MATCH,
        LAUNCHER_PID,
        WORKER_PID,
        UNIT
    }

    enum Load {
        BUSY,
        IDLE
    }

    /** Twice as many as there are pairs of a launcher and a supervisor. */
    public static final int IN_THE_BENCHMARK = 216;

    private static final long SEED = 1;
    private static final int CANDIDATES = 400;

    /** Every shape, in an order whose first ones hold as many different values, pairs and triples as can be found. */
    public static Stream<Shape> all() {
        List<Shape> left = Lists.<Enum<?>>cartesianProduct(
                        List.of(Launcher.values()),
                        List.of(Supervisor.values()),
                        List.of(Kind.values()),
                        List.of(Step.values()),
                        List.of(Load.values()))
                .stream()
                .map(values -> new Shape(
                        (Launcher) values.get(0),
                        (Supervisor) values.get(1),
                        (Kind) values.get(2),
                        (Step) values.get(3),
                        (Load) values.get(4)))
                .collect(Collectors.toCollection(ArrayList::new));
        Random random = new Random(SEED);
        Set<Set<Enum<?>>> covered = new HashSet<>();
        return Stream.generate(() -> takeTheMostNovel(left, covered, random)).limit(left.size());
    }

    private static Shape takeTheMostNovel(List<Shape> left, Set<Set<Enum<?>>> covered, Random random) {
        Collections.shuffle(left, random);
        Shape best = left.stream()
                .limit(CANDIDATES)
                .map(shape -> Map.entry(shape, shape.novelty(covered)))
                .max(Comparator.comparing(Map.Entry::getValue))
                .orElseThrow()
                .getKey();
        left.remove(best);
        covered.addAll(Sets.powerSet(best.values()));
        return best;
    }

    /** One new value counts for more than any number of new pairs, and one pair for more than the triples. */
    private long novelty(Set<Set<Enum<?>>> covered) {
        long score = 0;
        for (int size = 1; size <= 3; size++) {
            score = 16 * score
                    + combinations(size).stream()
                            .filter(each -> !covered.contains(each))
                            .count();
        }
        return score;
    }

    Set<Set<Enum<?>>> combinations(int size) {
        return Sets.combinations(values(), size);
    }

    private Set<Enum<?>> values() {
        return new LinkedHashSet<>(List.of(launcher, supervisor, kind, step, load));
    }

    public boolean isBusy() {
        return load == Load.BUSY;
    }

    boolean needsSystemd() {
        return supervisor.isSystemd() || step == Step.UNIT;
    }

    /** Starts the worker with its bystanders, and returns the worker's pid. A busy one runs the job named "job". */
    long start(Application app) {
        Map<String, String> programs = new HashMap<>();
        programs.put(Supervisor.MAIN, launcher.around(app, app.worker(word(kind))));
        // A step that names a unit names all that the unit holds.
        if (supervisor.runsSeveralPrograms() && step != Step.UNIT) {
            programs.put("other", app.python("bystander.py"));
        }
        app.start(app.python("bystander.py"));
        if (step == Step.UNIT) {
            supervisor.startAsUnit(app, programs);
        } else {
            supervisor.start(app, programs);
        }
        app.records.awaitPids("bystanders", programs.size());
        long worker = app.records.awaitPids("workers", 1).get(0);
        app.records.awaitPids("forks", kind == Kind.POOL ? 2 : 0);
        if (isBusy()) {
            app.records.start("job");
        }
        return worker;
    }

    String stepIn(Application app) {
        return switch (step) {
            case MATCH -> "{type: process, match: job-worker}";
            case LAUNCHER_PID -> "{type: process, pidFile: " + app.file(Supervisor.MAIN + ".pid") + "}";
            case WORKER_PID -> "{type: process, pidFile: " + app.file("worker.pid") + "}";
            case UNIT -> "{type: systemd, unit: " + Supervisor.UNIT + "}";
        };
    }

    String plainStop(Application app) {
        return (step == Step.UNIT ? Supervisor.SYSTEMD_SIMPLE : supervisor).stopLine(app);
    }

    static String word(Enum<?> value) {
        return Ascii.toLowerCase(value.name()).replace('_', '-');
    }

    @Override
    public String toString() {
        return values().stream().map(Shape::word).collect(Collectors.joining(" "));
    }
}
