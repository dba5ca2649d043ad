package dev.gracefuldrain.program;

import com.google.common.base.Ascii;
import com.pulumi.Context;
import com.pulumi.core.Output;
import dev.gracefuldrain.DrainResources;
import dev.gracefuldrain.GracefulDrainComponent;
import dev.gracefuldrain.GracefulDrainFleet;
import dev.gracefuldrain.config.Environment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What {@code pulumi stack output} shows. */
final class StackOutputs {
    private StackOutputs() {}

    static void export(Context context, GracefulDrainFleet fleet, List<Environment> environments) {
        Map<String, Output<?>> deployed = new TreeMap<>();
        Map<String, Output<String>> runAfterRemoval = new TreeMap<>();
        List<String> skipped = new ArrayList<>();
        for (Environment environment : environments) {
            GracefulDrainComponent component = fleet.environments().get(environment.key());
            if (component == null) {
                skipped.add(environment.key());
            } else {
                DrainResources resources = component.resources().orElseThrow();
                deployed.put(environment.key(), describe(environment, resources));
                // By id, since a renamed key keeps its hook and must not look like a removal.
                resources.runAfterRemoval().ifPresent(line -> runAfterRemoval.put(environment.id(), line));
            }
        }
        context.export("environments", Output.of(deployed));
        // Pulumi runs no program to destroy a stack, but it does print each output that goes away.
        context.export("runAfterRemoval", Output.of(runAfterRemoval));
        context.export("skipped", Output.of(skipped));
        fleet.dashboard().ifPresent(dashboard -> context.export("dashboard", dashboard.dashboardName()));
        fleet.environments().values().stream()
                .findFirst()
                .flatMap(GracefulDrainComponent::resources)
                .ifPresent(any -> {
                    context.export("alarmTopic", any.alarmTopic());
                    context.export("deadLetterQueue", any.deadLetterQueue().url());
                    context.export("scriptLogGroup", any.scriptLogGroup().name());
                });
    }

    private static Output<Map<String, Object>> describe(Environment environment, DrainResources resources) {
        Map<String, Object> entry = new TreeMap<>();
        entry.put("mode", Ascii.toLowerCase(environment.settings().mode().name()));
        entry.put("group", resources.groupName());
        resources.hook().ifPresent(hook -> entry.put("hook", hook.name()));
        entry.put("document", resources.document().name());
        entry.put("function", resources.function().name());
        entry.put("role", resources.role().name());
        entry.put("rule", resources.rule().name());
        entry.put("logGroup", resources.logGroup().name());
        environment
                .settings()
                .role()
                .ifPresentOrElse(
                        role -> entry.put("instanceRole", role),
                        () -> entry.put("instancePolicy", resources.instancePolicy()));
        return environment.settings().secret() ? Output.ofSecret(entry) : Output.of(entry);
    }
}
