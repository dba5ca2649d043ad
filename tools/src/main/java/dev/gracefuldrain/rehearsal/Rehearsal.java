package dev.gracefuldrain.rehearsal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.gracefuldrain.rehearsal.aws.DeploymentException;
import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.lambda.LambdaFunction;
import dev.gracefuldrain.rehearsal.instance.InstanceOptions;
import dev.gracefuldrain.rehearsal.result.EnvironmentResult;
import dev.gracefuldrain.rehearsal.result.Results;
import dev.gracefuldrain.rehearsal.result.Verdict;
import dev.gracefuldrain.rehearsal.stack.DeployedStack;
import dev.gracefuldrain.rehearsal.workload.Workloads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rehearses a deployed stack's environments, a few at a time, each on an instance of its own. */
public final class Rehearsal {
    private final LocalAws aws;
    private final DeployedStack stack;
    private final Options options;
    private final RehearsalListener listener;
    private final UsablePython python;

    private Rehearsal(LocalAws aws, DeployedStack stack, Options options, RehearsalListener listener) {
        this.aws = aws;
        this.stack = stack;
        this.options = options;
        this.listener = listener;
        python = new UsablePython(InstanceOptions.defaults().withIsolation(options.isolation()));
    }

    /**
     * Builds a local AWS from the stack's resources alone, and rehearses in it. The documents run as they are, with any
     * shell lines that they hold: see {@link RehearsedEnvironment#adaptedTo}.
     *
     * @throws IsolationUnavailableException if this machine cannot keep the instances apart from itself
     */
    public static Results run(
            DeployedStack stack, List<RehearsedEnvironment> subjects, Options options, RehearsalListener listener) {
        boolean undrained = options.scenario() == Scenario.WITHOUT_DRAIN;
        Results results;
        try (LocalAws aws = LocalAws.start(undrained ? onlyGroups(stack) : stack)) {
            results = new Rehearsal(aws, stack, options, listener).all(subjects);
        } catch (DeploymentException e) {
            List<EnvironmentResult> refused = subjects.stream()
                    .map(subject ->
                            EnvironmentResult.notRun(subject.key(), Verdict.FAILED, String.valueOf(e.getMessage())))
                    .toList();
            refused.forEach(listener::finished);
            return new Results(options.scenario().label(), refused);
        }
        return options.compare() && !undrained ? compare(results, stack, subjects, options) : results;
    }

    /** Rehearses in an account that holds the stack already, and perhaps others. */
    public static Results run(
            LocalAws aws,
            DeployedStack stack,
            List<RehearsedEnvironment> subjects,
            Options options,
            RehearsalListener listener) {
        Rehearsal rehearsal = new Rehearsal(aws, stack, options, listener);
        try {
            return rehearsal.all(subjects);
        } finally {
            rehearsal.ownFunctions().values().forEach(LambdaFunction::resume);
        }
    }

    private static DeployedStack onlyGroups(DeployedStack stack) {
        return stack.withResources(stack.ofType("aws:autoscaling/group:Group"));
    }

    private static Results compare(
            Results drained, DeployedStack stack, List<RehearsedEnvironment> subjects, Options options) {
        Options without = new Options(Scenario.WITHOUT_DRAIN, options.isolation(), options.parallel(), false);
        List<EnvironmentResult> undrained =
                run(stack, subjects, without, RehearsalListener.NONE).environments();
        return new Results(
                drained.scenario(),
                IntStream.range(0, subjects.size())
                        .mapToObj(i -> undrained.get(i).verdict() == Verdict.SKIPPED
                                ? drained.environments().get(i)
                                : drained.environments().get(i).comparedWith(undrained.get(i)))
                        .toList());
    }

    private Results all(List<RehearsedEnvironment> subjects) {
        // A spot warning goes to every function, and each takes a JVM, so a function runs only in its own turn.
        Map<String, LambdaFunction> own = ownFunctions();
        own.values().forEach(LambdaFunction::pause);
        return new Results(options.scenario().label(), sideBySide(subjects, options.parallel(), subject -> {
            Optional<LambdaFunction> function = Optional.ofNullable(own.get(subject.key()));
            function.ifPresent(LambdaFunction::resume);
            EnvironmentResult result = one(subject);
            function.ifPresent(LambdaFunction::pause);
            listener.finished(result);
            return result;
        }));
    }

    static <T> List<EnvironmentResult> sideBySide(
            List<T> subjects, int parallel, Function<T, EnvironmentResult> rehearse) {
        ExecutorService threads = Executors.newFixedThreadPool(parallel);
        try {
            List<Future<EnvironmentResult>> results = subjects.stream()
                    .map(subject -> threads.submit(() -> rehearse.apply(subject)))
                    .toList();
            return results.stream().map(Rehearsal::join).toList();
        } finally {
            threads.shutdownNow();
            Uninterruptibles.awaitTerminationUninterruptibly(threads);
        }
    }

    /** By environment, the functions that serve no other. */
    private Map<String, LambdaFunction> ownFunctions() {
        Map<String, List<String>> served = stack.outputs().path("environments").properties().stream()
                .collect(Collectors.groupingBy(
                        entry -> entry.getValue().path("function").asText(),
                        Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
        Map<String, LambdaFunction> own = new HashMap<>();
        served.forEach((name, keys) -> aws.lambda()
                .find(name)
                .filter(function -> keys.size() == 1)
                .ifPresent(function -> own.put(keys.get(0), function)));
        return own;
    }

    private EnvironmentResult one(RehearsedEnvironment subject) {
        String key = subject.key();
        Optional<DeployedNames> names = DeployedNames.of(stack, key);
        if (names.isEmpty()) {
            return EnvironmentResult.notRun(key, Verdict.SKIPPED, "the stack gives it no lifecycle hook");
        }
        if (aws.autoScaling().find(names.get().group()).isEmpty()) {
            return EnvironmentResult.notRun(
                    key, Verdict.FAILED, "its group " + names.get().group() + " does not exist");
        }
        try (ScenarioRunner runner = new ScenarioRunner(
                aws, subject, names.get(), options.isolation(), moment -> listener.saw(key, moment))) {
            return runner.result(runScenario(runner));
        }
    }

    private Optional<ScenarioStopped> runScenario(ScenarioRunner runner) {
        try {
            return ScenarioStopped.explaining(() -> {
                python.require();
                Workloads.requirePrograms(runner.spec().steps());
                options.scenario().runWith(runner);
                return Optional.empty();
            });
        } catch (ScenarioStopped stop) {
            return Optional.of(stop);
        }
    }

    private static EnvironmentResult join(Future<EnvironmentResult> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            Throwables.throwIfUnchecked(Objects.requireNonNullElse(e.getCause(), e));
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the rehearsal was interrupted");
        }
    }
}
