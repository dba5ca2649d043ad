package dev.gracefuldrain.rehearsal.stack;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.config.GroupDirectory;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What a run of the program left in a made-up account: all that a local AWS may be built from.
 *
 * @param groups the groups that were there before. Those that the stack creates are among the resources
 * @param outputs the stack's outputs
 * @param warnings what the program logged
 */
public record DeployedStack(
        String region,
        List<ExistingGroup> groups,
        List<RegisteredResource> resources,
        JsonNode outputs,
        List<String> warnings) {
    /** The made-up account's id. */
    public static final String ACCOUNT = "111122223333";

    public DeployedStack {
        groups = List.copyOf(groups);
        resources = List.copyOf(resources);
        warnings = List.copyOf(warnings);
    }

    /** The resources with this type token. */
    public List<RegisteredResource> ofType(String type) {
        return resources.stream().filter(r -> r.type().equals(type)).toList();
    }

    /** The groups that were there before, as discovery sees them. */
    public GroupDirectory directory() {
        return GroupDirectory.of(groups.stream().collect(Collectors.toMap(ExistingGroup::name, ExistingGroup::tags)));
    }

    /** This stack with other resources. */
    public DeployedStack withResources(List<RegisteredResource> others) {
        return new DeployedStack(region, groups, others, outputs, warnings);
    }
}
