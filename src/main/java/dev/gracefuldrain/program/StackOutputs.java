package dev.gracefuldrain.program;

import com.google.common.base.Ascii;
import com.pulumi.core.Output;
import dev.gracefuldrain.DrainResources;
import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.config.Environment;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@code pulumi stack output} shows, and what the Pulumi package's components return. */
public final class StackOutputs {
    private StackOutputs() {}

    public static Map<String, Output<?>> of(
            GracefulDrainFleet fleet, List<Environment> environments, OutputSource source) {
        Map<String, Output<?>> outputs = new TreeMap<>();
        Map<String, Output<?>> deployed = new TreeMap<>();
        Map<String, Output<String>> runAfterRemoval = new TreeMap<>();
        for (Environment environment : environments) {
            GracefulDrainComponent component = fleet.environments().get(environment.key());
            if (component != null) {
                DrainResources resources = component.resources().orElseThrow();
                deployed.put(environment.key(), hiddenIfSecret(environment, own(environment, resources, source)));
                // By id, since a renamed key keeps its hook and must not look like a removal.
                resources.runAfterRemoval().ifPresent(line -> runAfterRemoval.put(environment.id(), line));
                shared(resources).forEach(outputs::putIfAbsent);
            }
        }
        outputs.put("environments", Output.of(deployed));
        // Pulumi runs no program to destroy a stack, but it does print each output that goes away.
        outputs.put("runAfterRemoval", Output.of(runAfterRemoval));
        outputs.put("skipped", Output.of(fleet.skipped()));
        fleet.dashboard().ifPresent(dashboard -> outputs.put("dashboard", dashboard.dashboardName()));
        return outputs;
    }

    /** A component that stands alone has none while it is off or skipped. */
    public static Map<String, Output<?>> of(
            GracefulDrainComponent component, Environment environment, OutputSource source) {
        Map<String, Output<?>> outputs = new TreeMap<>();
        component.resources().ifPresent(resources -> {
            own(environment, resources, source)
                    .forEach((name, output) ->
                            outputs.put(name, environment.settings().secret() ? output.asSecret() : output));
            outputs.putAll(shared(resources));
            resources.runAfterRemoval().ifPresent(line -> outputs.put("runAfterRemoval", line));
        });
        return outputs;
    }

    private static Map<String, Output<?>> shared(DrainResources resources) {
        return Map.of(
                "alarmTopic", resources.alarmTopic(),
                "deadLetterQueue", resources.deadLetterQueue().url(),
                "scriptLogGroup", resources.scriptLogGroup().name());
    }

    private static Map<String, Output<?>> own(Environment environment, DrainResources resources, OutputSource source) {
        Map<String, Output<?>> entry = new TreeMap<>();
        entry.put(
                "mode",
                Output.of(Ascii.toLowerCase(environment.settings().mode().name())));
        entry.put("group", resources.groupName());
        resources.hook().ifPresent(hook -> entry.put("hook", hook.name()));
        entry.put("document", resources.document().name());
        resources.quietDocument().ifPresent(document -> entry.put("quietDocument", document.name()));
        entry.put("function", resources.function().name());
        entry.put("role", resources.role().name());
        entry.put("rule", resources.rule().name());
        entry.put("logGroup", resources.logGroup().name());
        environment
                .settings()
                .role()
                .ifPresentOrElse(
                        role -> entry.put("instanceRole", source.findOrPlain("attachPolicyToRole", role)),
                        () -> entry.put("instancePolicy", resources.instancePolicy()));
        return entry;
    }

    private static Output<?> hiddenIfSecret(Environment environment, Map<String, Output<?>> entry) {
        return environment.settings().secret() ? Output.ofSecret(entry) : Output.of(entry);
    }
}
