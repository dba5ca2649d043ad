package dev.gracefuldrain.dispatcher;

import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** Reads the deregistration delay of target groups and of classic load balancers. */
final class LoadBalancersApi implements LoadBalancers {
    private final QueryApi current;
    private final QueryApi classic;

    LoadBalancersApi(Connection connection) {
        current = new QueryApi(connection, "elasticloadbalancing", "2015-12-01");
        classic = new QueryApi(connection, "elasticloadbalancing", "2012-06-01");
    }

    @Override
    public Duration deregistrationDelay(Group group) {
        return Stream.concat(
                        group.targetGroups().stream().flatMap(this::ofTargetGroup),
                        group.classicLoadBalancers().stream().flatMap(this::ofClassic))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private Stream<String> ofTargetGroup(String arn) {
        XmlElement reply = current.call("DescribeTargetGroupAttributes", Map.of("TargetGroupArn", arn));
        return QueryApi.at(reply, "DescribeTargetGroupAttributesResult", "Attributes", "member")
                .filter(attribute ->
                        QueryApi.text(attribute, "Key").equals(Optional.of("deregistration_delay.timeout_seconds")))
                .flatMap(attribute -> QueryApi.text(attribute, "Value").stream());
    }

    private Stream<String> ofClassic(String name) {
        XmlElement reply = classic.call("DescribeLoadBalancerAttributes", Map.of("LoadBalancerName", name));
        return QueryApi.at(
                        reply, "DescribeLoadBalancerAttributesResult", "LoadBalancerAttributes", "ConnectionDraining")
                .filter(draining -> QueryApi.text(draining, "Enabled").equals(Optional.of("true")))
                .flatMap(draining -> QueryApi.text(draining, "Timeout").stream());
    }
}
