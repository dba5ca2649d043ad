package dev.gracefuldrain.config;

import dev.gracefuldrain.codegen.Layout;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.Placement;
import dev.gracefuldrain.spec.Quotas;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

    /** Every environment, by key. An explicit entry wins over any rule, and an earlier rule over a later one. */
    public List<Environment> resolve(String stack, GroupDirectory directory) {
        Map<String, Environment> all = new TreeMap<>();
        Set<GroupRef> taken = new HashSet<>();
        for (Environment entry : environments) {
            all.put(entry.key(), entry);
            taken.add(entry.existing()
                    .orElseGet(() -> GroupRef.ofGroup(layout(stack).newGroup(entry.id()))));
        }
        List<String> problems = new ArrayList<>();
        for (DiscoveryRule rule : discover) {
            Map<String, GroupRef> found = new TreeMap<>(directory.withTags(rule.tags()));
            // An entry may name a Beanstalk environment's group directly.
            found.forEach((group, ref) -> {
                if (taken.contains(GroupRef.ofGroup(group))) {
                    taken.add(ref);
                }
            });
            for (GroupRef ref : found.values()) {
                String key = Environment.keyFor(ref);
                Environment entry =
                        new Environment(key, Optional.empty(), Optional.of(ref), Optional.empty(), rule.settings());
                if (rule.takes(ref) && taken.add(ref) && all.putIfAbsent(key, entry) != null) {
                    problems.add(
                            "discover: found " + ref.kind() + " " + key
                                    + ", but that key is taken by another target: exclude it, or give it an entry under another key");
                }
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigException(problems);
        }
        return List.copyOf(all.values());
    }
}
