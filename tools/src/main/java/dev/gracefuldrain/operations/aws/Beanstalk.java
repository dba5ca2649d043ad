package dev.gracefuldrain.operations.aws;

import static dev.gracefuldrain.query.QueryClient.all;
import static dev.gracefuldrain.query.QueryClient.text;

import dev.gracefuldrain.query.QueryClient;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** The two reads of Elastic Beanstalk. */
public final class Beanstalk {
    public record Description(String name, String application, boolean worker, String platform) {}

    /** The options of an environment that bear on a drain. One that was never set has no value. */
    public record Options(Map<String, String> sqsd, Optional<String> deploymentPolicy) {}

    private final QueryClient client;

    Beanstalk(Clients clients) {
        client = clients.query("elasticbeanstalk", "Elastic Beanstalk", "2010-12-01", "elasticbeanstalk", "beanstalk");
    }

    /** The live environments that run on instances, by name. */
    public Reading<Map<String, Description>> environments() {
        return Reading.of("elasticbeanstalk:DescribeEnvironments", () -> {
            Map<String, Description> found = new TreeMap<>();
            for (XmlElement page : client.pages(
                    "DescribeEnvironments",
                    Map.of("IncludeDeleted", "false"),
                    "DescribeEnvironmentsResult/NextToken")) {
                for (XmlElement each : all(page, "DescribeEnvironmentsResult/Environments/member")) {
                    String name = text(each, "EnvironmentName");
                    String tier = text(each, "Tier/Name");
                    if (!text(each, "Status").startsWith("Terminat") && tier.matches("Worker|WebServer")) {
                        found.put(
                                name,
                                new Description(
                                        name,
                                        text(each, "ApplicationName"),
                                        tier.equals("Worker"),
                                        text(each, "SolutionStackName")));
                    }
                }
            }
            return found;
        });
    }

    public Reading<Options> options(Description environment) {
        return Reading.of("elasticbeanstalk:DescribeConfigurationSettings", () -> {
            XmlElement reply = client.call(
                    "DescribeConfigurationSettings",
                    Map.of("ApplicationName", environment.application(), "EnvironmentName", environment.name()));
            // During an update there is also a draft, which the instances do not run yet.
            XmlElement settings = Reading.required(
                    "ConfigurationSettings",
                    all(reply, "DescribeConfigurationSettingsResult/ConfigurationSettings/member").stream()
                            .filter(each -> !text(each, "DeploymentStatus").matches("pending|failed"))
                            .findFirst()
                            .orElse(null));
            return new Options(
                    values(settings, "aws:elasticbeanstalk:sqsd"),
                    Optional.ofNullable(
                            values(settings, "aws:elasticbeanstalk:command").get("DeploymentPolicy")));
        });
    }

    private static Map<String, String> values(XmlElement settings, String namespace) {
        return all(settings, "OptionSettings/member").stream()
                .filter(option -> text(option, "Namespace").equals(namespace))
                .filter(option -> !text(option, "Value").isEmpty())
                .collect(Collectors.toMap(
                        option -> text(option, "OptionName"),
                        option -> text(option, "Value"),
                        (first, later) -> first));
    }
}
