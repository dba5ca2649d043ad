package dev.gracefuldrain.rehearsal.aws.autoscaling;

import dev.gracefuldrain.rehearsal.aws.account.Account;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.iam.Role;
import dev.gracefuldrain.rehearsal.aws.wire.AwsError;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** An Auto Scaling group. It launches and terminates only when told to. */
public final class Group {
    private static final int MOST_HOOKS = 50;

    private final Account account;
    private final Ec2 ec2;
    private final String name;
    private final String arn;
    private final Map<String, String> tags;
    private final Map<String, Hook> hooks = new LinkedHashMap<>();
    private final Map<Instance, String> states = new LinkedHashMap<>();
    private final Deque<Termination> activities = new ArrayDeque<>();
    private final Map<String, Object> settings = new ConcurrentHashMap<>();
    private final Instant created = Instant.now();
    private volatile Optional<WarmPool> warmPool = Optional.empty();
    private volatile boolean retainsOnAbandon;

    Group(Account account, Ec2 ec2, String name, Map<String, String> tags) {
        this.account = account;
        this.ec2 = ec2;
        this.name = name;
        this.tags = new ConcurrentHashMap<>(tags);
        arn = account.arn("autoscaling", "autoScalingGroup:" + UUID.randomUUID() + ":autoScalingGroupName/" + name);
    }

    public String name() {
        return name;
    }

    public String arn() {
        return arn;
    }

    /** Live: a change to the map changes the group. */
    public Map<String, String> tags() {
        return tags;
    }

    /** Live: further fields of the group's description, like {@code MinSize}. They change nothing else. */
    public Map<String, Object> settings() {
        return settings;
    }

    public Optional<WarmPool> warmPool() {
        return warmPool;
    }

    public void setWarmPool(WarmPool pool) {
        warmPool = Optional.of(pool);
    }

    public boolean retainsOnAbandon() {
        return retainsOnAbandon;
    }

    /** Sets the lifecycle policy under which ABANDON keeps an instance. */
    public void retainOnAbandon() {
        retainsOnAbandon = true;
    }

    public List<Hook> hooks() {
        synchronized (account) {
            return List.copyOf(hooks.values());
        }
    }

    public Optional<Hook> hook(String hookName) {
        synchronized (account) {
            return Optional.ofNullable(hooks.get(hookName));
        }
    }

    public void putHook(Hook hook) {
        synchronized (account) {
            if (hooks.size() == MOST_HOOKS && !hooks.containsKey(hook.name())) {
                throw new AwsError("LimitExceeded", "You may not have more than " + MOST_HOOKS + " lifecycle hooks");
            }
            hooks.put(hook.name(), hook);
        }
    }

    /** Also releases whatever the hook holds. */
    public void deleteHook(String hookName) {
        synchronized (account) {
            hooks.remove(hookName);
            activities.forEach(each -> each.endAll(hook -> hook.name().equals(hookName), Release.Cause.HOOK_DELETED));
        }
    }

    /** A new instance, in service at once, with the group's tags. */
    public Instance launch(Role role) {
        Instance instance = ec2.launch(role, tags);
        instance.tags().put("aws:autoscaling:groupName", name);
        putInService(instance);
        return instance;
    }

    /** Starts an instance that waits in the warm pool. */
    public void putInService(Instance instance) {
        instance.start();
        instance.metadata().setTargetLifecycleState("InService");
        setState(instance, "InService");
    }

    /** With the warm pool's. */
    public List<Instance> instances() {
        synchronized (account) {
            return List.copyOf(states.keySet());
        }
    }

    /** Like {@code InService}, or {@code Terminated} once the instance has left the group. */
    public String state(Instance instance) {
        synchronized (account) {
            return states.getOrDefault(instance, "Terminated");
        }
    }

    /** Shows a state, such as {@code Standby}, with none of its effects. */
    public void setState(Instance instance, String state) {
        synchronized (account) {
            states.put(instance, state);
        }
    }

    /** Takes an instance out of service: into the warm pool if that reuses instances, else for good. */
    public Termination scaleIn(Instance instance) {
        return leave(
                instance,
                warmPool.filter(pool -> pool.reuseOnScaleIn() && instance.hasPower())
                        .map(Departure::into)
                        .orElse(Departure.TERMINATION));
    }

    /** Terminates an instance, whether it is in service or in the warm pool. */
    public Termination terminate(Instance instance) {
        return leave(instance, Departure.TERMINATION);
    }

    /** As an instance refresh does. The termination hooks run, and the instance then boots again and stays in the group. */
    public Termination replaceRootVolume(Instance instance) {
        synchronized (account) {
            return begin(instance, Departure.NEW_ROOT_VOLUME, true);
        }
    }

    /** Newest first. */
    public List<Termination> activities() {
        synchronized (account) {
            return List.copyOf(activities);
        }
    }

    private Termination leave(Instance instance, Departure fromService) {
        synchronized (account) {
            String state = state(instance);
            boolean retained = state.equals("Terminating:Retained");
            boolean fromPool = state.matches("Warmed:(Stopped|Running|Hibernated)");
            if (!state.equals("InService") && !fromPool && !retained) {
                throw new AwsError("ValidationError", "The instance " + instance.id() + " is " + state + ".");
            }
            return begin(instance, fromPool ? Departure.FROM_POOL : fromService, !retained);
        }
    }

    private Termination begin(Instance instance, Departure departure, boolean withHooks) {
        Termination termination = new Termination(account, this, instance, departure);
        activities.addFirst(termination);
        termination.begin(hooks.values().stream()
                .filter(hook -> hook.transition().equals(Hook.TERMINATING) && withHooks)
                .toList());
        return termination;
    }

    void remove(Instance instance) {
        states.remove(instance);
    }

    Instant created() {
        return created;
    }

    /** A forced delete runs no hook, and drops the actions that are open. */
    void forceDelete() {
        hooks.clear();
        activities.forEach(each -> each.endAll(hook -> true, Release.Cause.GROUP_DELETED));
        instances().stream()
                .filter(instance -> !state(instance).endsWith(":Proceed"))
                .forEach(instance -> new Termination(account, this, instance, Departure.TERMINATION).begin(List.of()));
    }
}
