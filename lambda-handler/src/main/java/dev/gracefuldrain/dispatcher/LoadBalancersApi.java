package dev.gracefuldrain.dispatcher;

import dev.gracefuldrain.query.QueryClient;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** Reads the deregistration delay of target groups and of classic load balancers. */
final class LoadBalancersApi implements LoadBalancers {
    private final QueryClient current;
    private final QueryClient classic;

    LoadBalancersApi(Connection connection) {
        current = connection.query("elasticloadbalancing", "2015-12-01");
        classic = connection.query("elasticloadbalancing", "2012-06-01");
    }

    @Override
    public Duration deregistrationDelay(Group group) {
        return Stream.concat(
                        group.targetGroups().stream().flatMap(this::ofTargetGroup),
                        group.classicLoadBalancers().stream().flatMap(this::ofClassic))
                .filter(seconds -> !seconds.isEmpty())
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private Stream<String> ofTargetGroup(String arn) {
        XmlElement reply = Calls.query(current, "DescribeTargetGroupAttributes", Map.of("TargetGroupArn", arn));
        return QueryClient.all(reply, "DescribeTargetGroupAttributesResult/Attributes/member").stream()
                .filter(attribute -> QueryClient.text(attribute, "Key").equals("deregistration_delay.timeout_seconds"))
                .map(attribute -> QueryClient.text(attribute, "Value"));
    }

    private Stream<String> ofClassic(String name) {
        XmlElement reply = Calls.query(classic, "DescribeLoadBalancerAttributes", Map.of("LoadBalancerName", name));
        return QueryClient.all(reply, "DescribeLoadBalancerAttributesResult/LoadBalancerAttributes/ConnectionDraining")
                .stream()
                .filter(draining -> QueryClient.text(draining, "Enabled").equals("true"))
                .map(draining -> QueryClient.text(draining, "Timeout"));
    }
}
