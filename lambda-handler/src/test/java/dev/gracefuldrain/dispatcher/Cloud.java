package dev.gracefuldrain.dispatcher;

import static dev.gracefuldrain.dispatcher.Timeline.MINUTE;
import static dev.gracefuldrain.dispatcher.Timeline.SECOND;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.ToLongFunction;

/** A model of one account, with the real dispatcher in it. It shares no rule or limit with the dispatcher's code. */
final class Cloud {
    final Timeline timeline = new Timeline();
    final Random random;
    final FaultRates rates;
    final PromiseChecks promises = new PromiseChecks(this);
    final ModelLambda lambda;

    final Map<String, ModelGroup> groups = new LinkedHashMap<>();
    final Map<String, ModelInstance> instances = new LinkedHashMap<>();
    final Map<String, ModelCommand> commands = new LinkedHashMap<>();
    final List<Termination> terminations = new ArrayList<>();
    final List<String> published = new ArrayList<>();
    final Map<String, Integer> calls = new HashMap<>();
    /** The attempts that were not throttled. */
    final Map<String, Integer> answered = new HashMap<>();

    final Map<String, Integer> faults = new HashMap<>();

    /** How stale each call's reads are, on top of the random faults. */
    ToLongFunction<String> lag = action -> 0;

    /** SSM promises no order. */
    boolean listsNewestFirst = true;

    /** This many empty pages come before each page of commands. */
    int emptyPages;

    /** Every call is throttled until then. */
    long throttledUntil;

    long documentsRenamedAt = Timeline.NEVER;

    private Settings settings;
    private final List<Environment> environments = new ArrayList<>();
    private final Map<String, Long> nextFreeSlot = new HashMap<>();
    private int expected;
    private boolean open = true;

    Cloud(Random random, FaultRates rates) {
        this.random = random;
        this.rates = rates;
        this.lambda = new ModelLambda(this);
    }

    static Cloud calm() {
        return new Cloud(new Random(1), FaultRates.NONE);
    }

    Settings settings() {
        if (settings == null) {
            settings = new Settings(
                    "scope", Optional.empty(), Optional.of("topic"), Optional.of("scripts"), environments, Map.of());
        }
        return settings;
    }

    /** A shared document is named for its content, so an upgrade or a changed step renames it. */
    void renameDocuments() {
        environments.replaceAll(old -> Environments.with(old, old.document() + "-new", old.spot(), old.scriptLogs()));
        settings = null;
        documentsRenamedAt = timeline.now();
    }

    ModelGroup deploy(Environment environment) {
        environments.add(environment);
        settings = null;
        ModelGroup group = addGroup(environment.group(), environment);
        group.hooks.put(environment.hook(), environment.heartbeatTimeout());
        return group;
    }

    /** A group with no hook, as Beanstalk makes them. */
    ModelGroup addGroup(String name, Environment environment) {
        ModelGroup group = new ModelGroup(name, environment);
        groups.put(name, group);
        return group;
    }

    ModelInstance launch(ModelGroup group) {
        ModelInstance instance = new ModelInstance("i-" + instances.size(), group, timeline);
        instances.put(instance.id, instance);
        group.instances.add(instance);
        return instance;
    }

    /** @param delay until the hook holds the instance */
    Termination terminate(ModelInstance instance, Plan plan, long delay) {
        Termination termination = new Termination(this, instance, plan, timeline.now() + delay);
        terminations.add(termination);
        return termination;
    }

    /** Counts terminations that have yet to be made. */
    void expect(int more) {
        expected += more;
    }

    /** Runs until every instance has gone and the last late event is in. Returns the broken promises. */
    List<String> run() {
        timeline.advanceUntil(() -> expected == 0 && terminations.stream().allMatch(termination -> termination.over));
        timeline.advance(6 * MINUTE);
        open = false;
        timeline.advanceUntil(
                () -> lambda.inFlight == 0 && commands.values().stream().noneMatch(ModelCommand::open));
        return promises.finish();
    }

    boolean open() {
        return open;
    }

    boolean chance(double probability, String fault) {
        boolean happens = random.nextDouble() < probability;
        if (happens) {
            faults.merge(fault, 1, Integer::sum);
        }
        return happens;
    }

    /** Each service has a bucket that holds two seconds' worth of calls. */
    boolean admits(String action) {
        if (rates.callsPerSecond() == 0) {
            return timeline.now() >= throttledUntil;
        }
        String service = action.substring(0, action.indexOf(':'));
        long slot = Math.max(nextFreeSlot.getOrDefault(service, 0L), timeline.now() - 2 * SECOND);
        if (slot > timeline.now()) {
            faults.merge("throttled attempts", 1, Integer::sum);
            return false;
        }
        nextFreeSlot.put(service, slot + SECOND / rates.callsPerSecond());
        return true;
    }
}
