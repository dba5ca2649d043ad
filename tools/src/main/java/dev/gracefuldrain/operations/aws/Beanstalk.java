package dev.gracefuldrain.operations.aws;

import static dev.gracefuldrain.query.QueryClient.all;
import static dev.gracefuldrain.query.QueryClient.text;

import com.google.common.primitives.Longs;
import dev.gracefuldrain.query.QueryClient;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import software.amazon.awssdk.protocols.query.unmarshall.XmlElement;

/** The reads of Elastic Beanstalk. */
public final class Beanstalk {
    /** An environment. It has been updated by its last deploy at the latest. */
    public record Description(
            String name, String application, boolean worker, String platform, Optional<Instant> updated) {}

    /** The options of an environment that bear on a drain. One that was never set has no value. */
    public record Options(Map<String, String> sqsd, Optional<String> deploymentPolicy) {}

    public record Event(Instant time, String message) {}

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
                                        text(each, "SolutionStackName"),
                                        Optional.of(text(each, "DateUpdated"))
                                                .filter(time -> !time.isEmpty())
                                                .map(Instant::parse)));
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

    /** Returns how long sqsd lets a job run, given its options. */
    public static Duration longestJob(Map<String, String> sqsd) {
        return Duration.ofSeconds(Optional.ofNullable(sqsd.get("InactivityTimeout"))
                .map(Longs::tryParse)
                .orElse(299L));
    }

    /** Returns the environment's events since then. A caller without the right gets none, and no error. */
    public Reading<List<Event>> events(Description environment, Instant since) {
        Map<String, String> query = Map.of(
                "EnvironmentName",
                environment.name(),
                "StartTime",
                since.truncatedTo(ChronoUnit.SECONDS).toString(),
                "MaxRecords",
                "1000");
        return Reading.of(
                "elasticbeanstalk:DescribeEvents",
                () -> client.pages("DescribeEvents", query, "DescribeEventsResult/NextToken").stream()
                        .flatMap(page -> all(page, "DescribeEventsResult/Events/member").stream())
                        .map(event -> new Event(Instant.parse(text(event, "EventDate")), text(event, "Message")))
                        .toList());
    }

    /** Returns the name of the queue that a worker takes its jobs from. */
    public Reading<String> queue(Description worker) {
        return Reading.of(
                "elasticbeanstalk:DescribeEnvironmentResources",
                () -> Reading.required(
                        "WorkerQueue",
                        all(
                                        client.call(
                                                "DescribeEnvironmentResources",
                                                Map.of("EnvironmentName", worker.name())),
                                        "DescribeEnvironmentResourcesResult/EnvironmentResources/Queues/member")
                                .stream()
                                .filter(queue -> text(queue, "Name").equals("WorkerQueue"))
                                .map(queue -> text(queue, "URL").replaceFirst(".*/", ""))
                                .findFirst()
                                .orElse(null)));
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
