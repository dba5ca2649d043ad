package dev.gracefuldrain.rehearsal.aws.ssm;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gracefuldrain.rehearsal.aws.account.Json;
import dev.gracefuldrain.rehearsal.aws.ec2.Ec2;
import dev.gracefuldrain.rehearsal.aws.ec2.Instance;
import dev.gracefuldrain.rehearsal.aws.wire.Api;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Request;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import java.util.List;
import java.util.stream.Stream;

/** DescribeInstanceInformation, which leaves out instances that are stopped, terminated or not registered. */
record AgentApi(Ec2 ec2, Ssm ssm) {
    void addTo(Api api) {
        api.add(Service.SSM, "DescribeInstanceInformation", this::describe);
    }

    private Fields describe(Request request) {
        Stream<Instance> found = ec2.instances().stream();
        for (JsonNode filter : request.items("Filters")) {
            List<String> ids = Json.texts(filter.path("Values"));
            if (!filter.path("Key").asText().equals("InstanceIds") || ids.isEmpty() || ids.size() > 100) {
                throw request.invalid("The local AWS filters only by 1 to 100 InstanceIds");
            }
            found = found.filter(instance -> ids.contains(instance.id()));
        }
        return request.page(
                "InstanceInformationList",
                found.filter(instance ->
                                instance.hasPower() && ssm.agent(instance).state() != Agent.State.UNREGISTERED)
                        .toList(),
                request.number("MaxResults", 5, 50).orElse(10),
                instance -> Fields.of("InstanceId", instance.id())
                        .and(
                                "PingStatus",
                                ssm.agent(instance).state() == Agent.State.ONLINE ? "Online" : "ConnectionLost")
                        .and("LastPingDateTime", ssm.agent(instance).lastPing())
                        .and("PlatformType", "Linux"));
    }
}
