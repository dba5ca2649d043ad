package dev.gracefuldrain;

import com.pulumi.exceptions.RunException;
import dev.gracefuldrain.config.GroupSearch;
import dev.gracefuldrain.spec.GroupRef;
import dev.gracefuldrain.spec.InvalidValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A fleet's environments: those that it was given, and those that its rules find. */
final class FleetMembers {
    private FleetMembers() {}

    static Map<String, GracefulDrainArgs> of(ResourceContext context, GracefulDrainFleetArgs args) {
        if (args.rules.isEmpty()) {
            return args.environments;
        }
        GroupSearch search = new GroupSearch(context.directory());
        args.environments.forEach((key, entry) -> search.reserve(key, target(context, key, entry)));
        Map<String, GracefulDrainArgs> all = new TreeMap<>(args.environments);
        List<String> problems = new ArrayList<>();
        for (Discovery rule : args.rules) {
            search.find(rule.selector).forEach((key, ref) -> {
                try {
                    all.put(key, GracefulDrainArgs.layered(new Target.Named(ref), args.defaults, rule.settings));
                } catch (InvalidValueException e) {
                    problems.add(key + ": " + e.getMessage());
                }
            });
        }
        problems.addAll(search.problems());
        if (!problems.isEmpty()) {
            throw new RunException(String.join("\n", problems));
        }
        return all;
    }

    /** From its second update on, a rule would find a group that this program makes, so even that name is awaited. */
    private static Optional<GroupRef> target(ResourceContext context, String key, GracefulDrainArgs entry) {
        if (entry.target instanceof Target.Pending pending) {
            return AwaitedInputs.valueOf(pending.name).map(name -> new GroupRef(name, pending.beanstalk));
        }
        return Optional.of(
                entry.target instanceof Target.Named named
                        ? named.ref
                        : GroupRef.ofGroup(context.layout().newGroup(entry.renamedFrom.orElse(key))));
    }
}
