package dev.gracefuldrain.dispatcher;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** DescribeInstances, without the SDK's 27 MB EC2 module. */
final class Ec2Api implements Ec2 {
    private static final int MOST_FILTER_VALUES = 200;
    private static final Set<String> DEAD = Set.of("shutting-down", "terminated", "stopping", "stopped");

    private final QueryApi api;

    Ec2Api(Connection connection) {
        api = new QueryApi(connection, "ec2", "2016-11-15");
    }

    @Override
    public Set<String> dead(Set<String> instances) {
        Set<String> dead = new HashSet<>(instances);
        for (List<String> batch : Batches.of(List.copyOf(instances), MOST_FILTER_VALUES)) {
            // With a filter, an id that EC2 has forgotten is left out. As an InstanceId it would fail the whole call.
            Map<String, String> parameters = new LinkedHashMap<>(Map.of("Filter.1.Name", "instance-id"));
            for (int i = 0; i < batch.size(); i++) {
                parameters.put("Filter.1.Value." + (i + 1), batch.get(i));
            }
            Optional<String> next;
            do {
                XmlElement page = api.call("DescribeInstances", parameters);
                alive(page).forEach(dead::remove);
                next = QueryApi.text(page, "nextToken");
                next.ifPresent(token -> parameters.put("NextToken", token));
            } while (next.isPresent());
        }
        return dead;
    }

    private static Stream<String> alive(XmlElement page) {
        // Absence means death, so a reply that was cut short must not pass for an empty one.
        if (page.getOptionalElementByName("reservationSet").isEmpty()) {
            throw new AwsFailure(AwsFailure.Kind.PASSING, "ec2:DescribeInstances: the reply has no reservationSet");
        }
        return QueryApi.at(page, "reservationSet", "item", "instancesSet", "item")
                .filter(instance -> QueryApi.text(instance, "instanceState", "name")
                        .filter(DEAD::contains)
                        .isEmpty())
                .flatMap(instance -> QueryApi.text(instance, "instanceId").stream());
    }
}
