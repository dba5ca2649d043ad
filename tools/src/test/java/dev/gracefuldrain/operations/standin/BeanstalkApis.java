package dev.gracefuldrain.operations.standin;

import dev.gracefuldrain.rehearsal.aws.LocalAws;
import dev.gracefuldrain.rehearsal.aws.wire.Fields;
import dev.gracefuldrain.rehearsal.aws.wire.Protocol;
import dev.gracefuldrain.rehearsal.aws.wire.Service;
import dev.gracefuldrain.spec.GroupRef;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Beanstalk's reads. There is an environment for each name that a group is tagged with. */
public final class BeanstalkApis {
    private static final Service BEANSTALK = new Service("elasticbeanstalk", Protocol.QUERY, "2010-12-01");
    private static final int PAGE = 400;

    /** The sqsd options that each worker has set. Any other environment is a web server. */
    public final Map<String, Map<String, String>> workers = new ConcurrentHashMap<>();

    /** By environment. One that is not listed has the policy Immutable. */
    public final Map<String, String> deploymentPolicies = new ConcurrentHashMap<>();

    /** By environment. One that is not listed runs plain Amazon Linux. */
    public final Map<String, String> platforms = new ConcurrentHashMap<>();

    /** By environment, newest first. One that has none was last updated a year ago. */
    public final Map<String, List<Event>> events = new ConcurrentHashMap<>();

    /** Beanstalk answers a caller who lacks the right to read events with none, and no error. */
    public volatile boolean hidesEvents;

    public record Event(Instant time, String message) {}

    public BeanstalkApis(LocalAws aws) {
        aws.api().add(BEANSTALK, "DescribeEvents", request -> {
            Instant start = Instant.parse(request.text("StartTime"));
            return request.page(
                    "Events",
                    events.getOrDefault(request.text("EnvironmentName"), List.of()).stream()
                            .filter(event -> !hidesEvents && !event.time().isBefore(start))
                            .toList(),
                    request.number("MaxRecords", 1, 1000).orElse(1000),
                    event -> Fields.of("EventDate", event.time()).and("Message", event.message()));
        });
        aws.api().add(BEANSTALK, "DescribeEnvironmentResources", request -> {
            String url = "https://sqs.eu-west-1.amazonaws.com/111122223333/" + request.text("EnvironmentName");
            return Fields.of(
                    "EnvironmentResources",
                    Fields.of(
                            "Queues",
                            List.of(
                                    Fields.of("Name", "WorkerDeadLetterQueue").and("URL", url + "-dead"),
                                    Fields.of("Name", "WorkerQueue").and("URL", url + "-queue"))));
        });
        aws.api()
                .add(
                        BEANSTALK,
                        "DescribeEnvironments",
                        request -> request.page(
                                "Environments",
                                aws.autoScaling().groups().stream()
                                        .map(group -> group.tags().get(GroupRef.BEANSTALK_TAG))
                                        .filter(Objects::nonNull)
                                        .distinct()
                                        .toList(),
                                PAGE,
                                this::describe));
        aws.api().add(BEANSTALK, "DescribeConfigurationSettings", request -> {
            request.text("ApplicationName", "the shop & more");
            List<Fields> options = new ArrayList<>(
                    List.of(option("aws:elb:policies", "InactivityTimeout").and("Value", 99999)));
            String environment = request.text("EnvironmentName");
            options.add(option("aws:elasticbeanstalk:command", "DeploymentPolicy")
                    .and("Value", deploymentPolicies.getOrDefault(environment, "Immutable")));
            Map<String, String> set = workers.getOrDefault(environment, Map.of());
            for (String name :
                    List.of("MaxRetries", "ErrorVisibilityTimeout", "InactivityTimeout", "VisibilityTimeout")) {
                options.add(option("aws:elasticbeanstalk:sqsd", name).and("Value", Optional.ofNullable(set.get(name))));
            }
            return Fields.of(
                    "ConfigurationSettings",
                    List.of(Fields.of("DeploymentStatus", "deployed").and("OptionSettings", options)));
        });
    }

    private Fields describe(String name) {
        return Fields.of("EnvironmentName", name)
                .and("ApplicationName", "the shop & more")
                .and("Status", "Ready")
                .and(
                        "DateUpdated",
                        events.getOrDefault(name, List.of()).stream()
                                .map(Event::time)
                                .findFirst()
                                .orElseGet(() -> Instant.now().minus(Duration.ofDays(365))))
                .and("SolutionStackName", platforms.getOrDefault(name, "64bit Amazon Linux 2023"))
                .and("Tier", Fields.of("Name", workers.containsKey(name) ? "Worker" : "WebServer"));
    }

    private static Fields option(String namespace, String name) {
        return Fields.of("Namespace", namespace).and("OptionName", name);
    }
}
