package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.query.QueryClient;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** {@link Ec2} on the Query client. */
final class Ec2Api implements Ec2 {
    private static final Set<String> DEAD = Set.of("shutting-down", "terminated", "stopping", "stopped");

    private final QueryClient client;

    Ec2Api(Connection connection) {
        client = connection.query("ec2", "2016-11-15");
    }

    @Override
    public Set<String> dead(Set<String> instances) {
        Set<String> dead = new HashSet<>(instances);
        Calls.make("ec2:DescribeInstances", () -> client.describeInstances(List.copyOf(instances))).stream()
                .filter(instance -> !DEAD.contains(QueryClient.text(instance, "instanceState/name")))
                .forEach(alive -> dead.remove(QueryClient.text(alive, "instanceId")));
        return dead;
    }
}
