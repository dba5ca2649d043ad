package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An Auto Scaling group in the model. */
final class ModelGroup {
    final String name;
    final Environment environment;
    final List<ModelInstance> instances = new ArrayList<>();
    final List<ModelActivity> activities = new ArrayList<>();
    final Map<String, Duration> hooks = new HashMap<>();

    /** Null for none. */
    String warmPoolState;

    long deregistrationDelay;

    /** How long another tool's hook holds each instance. */
    long otherHook;

    boolean deleted;

    ModelGroup(String name, Environment environment) {
        this.name = name;
        this.environment = environment;
    }

    boolean hooked() {
        return hooks.containsKey(environment.hook());
    }

    static final class ModelActivity {
        final String instance;
        final long start;
        long end = Timeline.NEVER;

        ModelActivity(String instance, long start) {
            this.instance = instance;
            this.start = start;
        }
    }
}
