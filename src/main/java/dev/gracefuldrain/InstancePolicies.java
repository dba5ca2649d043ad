package dev.gracefuldrain;

import com.pulumi.core.Output;
import com.pulumi.resources.Resource;
import dev.gracefuldrain.GracefulDrainArgs.InstanceRole;
import dev.gracefuldrain.codegen.Policies;
import dev.gracefuldrain.codegen.RoleRights;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The instances' rights, merged for each role. With a policy for each environment, 30 would fill a role. */
final class InstancePolicies {
    /** The role is the user's, so half of its inline room is left to them. */
    private static final int INLINE_ROOM = RoleRights.INLINE_LIMIT / 2;

    private final Map<String, List<Resource>> granted = new TreeMap<>();

    InstancePolicies(ResourceContext context, List<ResolvedEnvironment> fleet) {
        Output<RoleRights> rights = context.rolePolicies().applyValue(Policies::instances);
        byRole(fleet).forEach((key, members) -> {
            Output<String> role = members.get(0).args().role.orElseThrow().name();
            granted.put(key, RolePolicies.grant(context, "instances/" + key, role, rights, split(context, members)));
        });
    }

    /** What has to exist before this environment's instances can drain. */
    List<Resource> neededBy(ResolvedEnvironment environment) {
        return environment.args().role.map(InstanceRole::key).map(granted::get).orElse(List.of());
    }

    static Map<String, List<ResolvedEnvironment>> byRole(List<ResolvedEnvironment> fleet) {
        return fleet.stream()
                .filter(e -> e.args().role.isPresent())
                .collect(Collectors.groupingBy(
                        e -> e.args().role.orElseThrow().key(), TreeMap::new, Collectors.toList()));
    }

    static List<List<ResolvedEnvironment>> split(ResourceContext context, List<ResolvedEnvironment> members) {
        return context.sizingPolicies().instances().split(members, ResolvedEnvironment::roomiest, INLINE_ROOM);
    }
}
