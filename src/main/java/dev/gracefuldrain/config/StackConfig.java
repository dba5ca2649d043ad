package dev.gracefuldrain.config;

import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Quotas;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A stack's whole config, checked.
 *
 * @param environments the explicit entries, by key; {@link #resolve} adds those that are discovered
 * @param raisedQuotas by their keys under {@code quotas}
 */
public record StackConfig(
        Placement placement,
        List<Environment> environments,
        List<DiscoveryRule> discover,
        Map<String, String> tags,
        Optional<String> permissionsBoundary,
        Optional<String> rolePath,
        Optional<Integer> logRetentionDays,
        Optional<String> alarmTopic,
        Optional<String> kmsKey,
        Map<String, Integer> raisedQuotas) {
    /** The name of the program's fleet. It is in users' state and in AWS's names, and must not change. */
    public static final String FLEET = "fleet";

    public StackConfig {
        environments = List.copyOf(environments);
        discover = List.copyOf(discover);
        tags = Map.copyOf(tags);
        raisedQuotas = Map.copyOf(raisedQuotas);
    }

    /** Throws a {@link ConfigException} that lists every mistake. */
    public static StackConfig parse(RawConfig raw) {
        return new ConfigReader(raw).read();
    }

    /** What this stack's resources are called in AWS. */
    public Layout layout(String stack) {
        return new Layout(RawConfig.PROJECT, stack, FLEET, placement);
    }

    public Quotas quotas(Quotas defaults) {
        return new Quotas(
                raisedQuotas.getOrDefault("rules", defaults.rules()),
                raisedQuotas.getOrDefault("documents", defaults.documents()),
                raisedQuotas.getOrDefault("policiesPerRole", defaults.policiesPerRole()),
                raisedQuotas.getOrDefault("groups", defaults.groups()));
    }

    /** Every environment of this stack of the stack-file program, by key. */
    public List<Environment> resolve(String stack, GroupDirectory directory) {
        return resolve(layout(stack), directory);
    }

    /** Every environment, by key: the explicit entries, and what the rules find. */
    public List<Environment> resolve(Layout layout, GroupDirectory directory) {
        Map<String, Environment> all = new TreeMap<>();
        GroupSearch search = new GroupSearch(directory);
        for (Environment entry : environments) {
            all.put(entry.key(), entry);
            search.reserve(
                    entry.key(), entry.existing().or(() -> Optional.of(GroupRef.ofGroup(layout.newGroup(entry.id())))));
        }
        for (DiscoveryRule rule : discover) {
            search.find(rule.selector())
                    .forEach((key, ref) -> all.put(
                            key,
                            new Environment(
                                    key, Optional.empty(), Optional.of(ref), Optional.empty(), rule.settings())));
        }
        if (!search.problems().isEmpty()) {
            throw new ConfigException(search.problems());
        }
        return List.copyOf(all.values());
    }
}
