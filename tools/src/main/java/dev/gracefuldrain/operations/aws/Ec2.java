package dev.gracefuldrain.operations.aws;

import static dev.gracefuldrain.query.QueryClient.all;
import static dev.gracefuldrain.query.QueryClient.text;

import dev.gracefuldrain.query.QueryClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** The two reads of EC2. */
public final class Ec2 {

    /** An instance, with the name of its instance profile. */
    public record Machine(
            String id, Optional<String> profile, Map<String, String> tags, boolean spot, boolean windows) {}

    private final QueryClient client;

    Ec2(Clients clients) {
        client = clients.query("ec2", "Ec2", "2016-11-15", "ec2");
    }

    /** Returns the instances by id, and leaves out those that EC2 has forgotten. */
    public Reading<Map<String, Machine>> machines(List<String> ids) {
        return Reading.of(
                "ec2:DescribeInstances",
                () -> client.describeInstances(ids).stream()
                        .map(Ec2::machine)
                        .collect(Collectors.toMap(Machine::id, machine -> machine, (first, later) -> later)));
    }

    /** The name or the ARN of a launch template's instance profile. Empty if it has none. */
    public Reading<String> profileOfTemplate(String id, String version) {
        return Reading.of("ec2:DescribeLaunchTemplateVersions", () -> {
            XmlElement reply = client.call(
                    "DescribeLaunchTemplateVersions",
                    Map.of("LaunchTemplateId", id, "LaunchTemplateVersion.1", version));
            String profile = "launchTemplateVersionSet/item/launchTemplateData/iamInstanceProfile/";
            String name = text(reply, profile + "name");
            return name.isEmpty() ? text(reply, profile + "arn") : name;
        });
    }

    private static Machine machine(XmlElement instance) {
        String profile = text(instance, "iamInstanceProfile/arn");
        return new Machine(
                text(instance, "instanceId"),
                Optional.of(profile.substring(profile.lastIndexOf('/') + 1)).filter(name -> !name.isEmpty()),
                all(instance, "tagSet/item").stream()
                        .collect(Collectors.toMap(tag -> text(tag, "key"), tag -> text(tag, "value"))),
                text(instance, "instanceLifecycle").equals("spot"),
                text(instance, "platform").matches("[Ww]indows"));
    }
}
