package dev.gracefuldrain.dispatcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gracefuldrain.contract.CommandMode;
import dev.gracefuldrain.contract.CommandRun;
import dev.gracefuldrain.contract.Outcome;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A slice of {@link Simulation}, and proof that it catches a broken dispatcher. */
class SimulationTest {
    private static final int SEEDS = 40;

    @Test
    void everyPromiseHoldsUnderAnyFaults() {
        Set<String> outcomes = new HashSet<>();
        for (long seed = 0; seed < SEEDS; seed++) {
            Cloud cloud = Simulation.build(seed);
            assertThat(Simulation.run(seed, cloud)).isEmpty();
            cloud.terminations.forEach(termination -> outcomes.addAll(termination.outcomes));
        }
        assertThat(outcomes).as("the slice reaches every outcome").hasSize(Outcome.values().length);
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        assertThat(story(3)).isNotEmpty().isEqualTo(story(3));
    }

    /** Each of its commands reports at once, so a count of sweeps that began again at a report would never pass two. */
    @Test
    void catchesADispatcherThatKeepsSendingToAFinishedInstance() {
        Story story = Story.withEvents(Story.timeout(600));
        Plan plan = Plan.busyFor(0);
        plan.mayCallAutoScaling = false;
        story.terminate(plan);
        deciding((facts, action) -> action instanceof Action.Release
                                && story.cloud.timeline.now() < Story.HOLD + 4 * Timeline.MINUTE
                        ? new Action.Send(CommandMode.DRAIN, facts.drain().deadline(facts.now()))
                        : action)
                .accept(story.cloud.lambda);

        assertThat(story.cloud.run()).containsExactly("i-0 was " + PromiseChecks.LATE);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void catchesADispatcherThat(String fault, String promise, Consumer<ModelLambda> breakIt) {
        Optional<String> caught = LongStream.range(0, SEEDS)
                .mapToObj(seed -> {
                    Cloud cloud = Simulation.build(seed);
                    breakIt.accept(cloud.lambda);
                    return Simulation.run(seed, cloud);
                })
                .flatMap(List::stream)
                .filter(broken -> broken.contains(promise))
                .findFirst();

        assertThat(caught)
                .as(fault)
                .hasValueSatisfying(broken -> assertThat(broken).startsWith("seed "));
    }

    static Stream<Arguments> catchesADispatcherThat() {
        return Stream.of(
                fault("has no sweep, and holds instances", PromiseChecks.LATE, lambda -> lambda.sweeps = false),
                fault("has no sweep, and loses work", PromiseChecks.EARLY, lambda -> lambda.sweeps = false),
                fault("repairs no hook", PromiseChecks.UNHOOKED, answering("putHook", real -> true)),
                fault(
                        "trusts events without a heartbeat",
                        PromiseChecks.TOUCHED,
                        answering("heartbeat", real -> real.get() != null)),
                fault("sends no heartbeat of its own", PromiseChecks.EXPIRED, answering("heartbeat", real -> true)),
                fault("never asks EC2", PromiseChecks.LATE, answering("dead", real -> Set.of())),
                fault(
                        "ignores the deregistration delay",
                        PromiseChecks.EARLY,
                        answering("deregistrationDelay", real -> Duration.ZERO)),
                fault(
                        "counts an earlier hold's commands",
                        PromiseChecks.EARLY,
                        answering("activities", real -> new AutoScaling.Activities(List.of(), Optional.empty()))),
                fault(
                        "restarts the deadline",
                        PromiseChecks.MOVED,
                        deciding((facts, action) -> action instanceof Action.Send send && facts instanceof Facts.Held
                                ? new Action.Send(
                                        send.mode(),
                                        facts.now()
                                                .plus(facts.drain()
                                                        .environment()
                                                        .timeout()))
                                : action)),
                fault(
                        "never sends again",
                        PromiseChecks.NEGLECTED,
                        deciding((facts, action) ->
                                action instanceof Action.Send && !facts.drain().isEmpty()
                                        ? new Action.Wait("broken")
                                        : action)),
                fault(
                        "releases when a script dies",
                        PromiseChecks.EARLY,
                        deciding((facts, action) ->
                                action instanceof Action.Send && facts.drain().any(CommandRun::over)
                                        ? new Action.Release(new Ending(Outcome.STEP_FAILED, "broken"))
                                        : action)),
                fault(
                        "never gives up on an unreachable instance",
                        PromiseChecks.OVERDUE,
                        deciding((facts, action) -> action instanceof Action.Release release
                                        && release.ending().outcome() == Outcome.UNREACHABLE
                                ? new Action.Wait("broken")
                                : action)),
                fault(
                        "calls every end clean",
                        PromiseChecks.WRONG,
                        deciding((facts, action) -> action instanceof Action.Release
                                ? new Action.Release(new Ending(Outcome.DRAINED, "broken"))
                                : action)),
                fault(
                        "does not record a drain that released itself",
                        PromiseChecks.UNRECORDED,
                        deciding((facts, action) -> action instanceof Action.Report && !(facts instanceof Facts.Past)
                                ? new Action.Ignore("broken")
                                : action)),
                fault(
                        "does not read SSM's history",
                        PromiseChecks.UNRECORDED + ", though SSM has it",
                        deciding((facts, action) ->
                                facts instanceof Facts.Past ? new Action.Ignore("broken") : action)));
    }

    private static Arguments fault(String name, String promise, Consumer<ModelLambda> breakIt) {
        return Arguments.of(name, promise, breakIt);
    }

    private static Consumer<ModelLambda> deciding(BiFunction<Facts, Action, Action> change) {
        return lambda -> lambda.table = facts -> change.apply(facts, DecisionTable.decide(facts));
    }

    /** Replaces one call's answer, as a dispatcher that got it wrong would see it. */
    private static Consumer<ModelLambda> answering(String call, Function<Supplier<Object>, Object> answer) {
        return lambda -> lambda.tamperWithAws = aws -> {
            Object tampered = Proxy.newProxyInstance(
                    Aws.class.getClassLoader(), ModelAws.class.getInterfaces(), (proxy, method, arguments) -> {
                        Supplier<Object> real = () -> {
                            try {
                                return method.invoke(aws.autoScaling(), arguments);
                            } catch (InvocationTargetException e) {
                                if (e.getCause() instanceof Error stopped) {
                                    throw stopped;
                                }
                                throw (RuntimeException) e.getCause();
                            } catch (IllegalAccessException e) {
                                throw new IllegalStateException(e);
                            }
                        };
                        return method.getName().equals(call) ? answer.apply(real) : real.get();
                    });
            return new Aws(
                    (AutoScaling) tampered, (RunCommand) tampered, (Ec2) tampered, (LoadBalancers) tampered, (Notifier)
                            tampered);
        };
    }

    private static List<String> story(long seed) {
        Cloud cloud = Simulation.build(seed);
        cloud.run();
        return cloud.lambda.lines().stream()
                .map(line ->
                        Json.text(line, "time") + " " + Json.text(line, "event") + " " + Json.text(line, "instance"))
                .toList();
    }
}
